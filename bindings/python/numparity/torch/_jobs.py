"""One run of a user's function, in whichever process it takes place."""

import io
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from .._errors import NoVerdict
from ._closure import Function, reachable, restored
from ._draws import Draw, Draws
from ._lift import Lifting, lift
from ._operations import eagerly
from ._perturb import Perturbation
from ._settings import Settings, starting_from
from ._trace import Call, Recorder
from ._values import Values, leaves, may_hold_gradients, values_of
from ._weights import Weights


class Dtypes(NamedTuple):
    """Of the values that a run starts from."""

    draws: tuple[torch.dtype, ...] = ()
    weights: tuple[torch.dtype, ...] = ()


@dataclass(frozen=True)
class Job:
    settings: Settings
    seed: int
    lifted: bool = False
    traced: bool = False
    perturbation: int | None = None  # its seed
    step: float | None = None  # of the perturbation
    reseed_from: int | None = None  # the first draw that is to give other values
    starts_from: Dtypes | None = None  # makes a lifted run start from a plain run's values


@dataclass
class Outcome:
    values: Values
    lifting: Lifting = field(default_factory=Lifting)
    draws: list[Draw] = field(default_factory=list)
    dtypes: Dtypes = Dtypes()
    compute: torch.dtype | None = None  # known in a perturbed run
    calls: list[Call] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)  # a sample of those that it started from
    narrow: list[str] = field(default_factory=list)  # results that lifting did not reach
    omits_gradients: bool = False  # known in a lifted run

    def to_bytes(self) -> bytes:
        torch.save(self, stream := io.BytesIO())
        return stream.getvalue()

    @staticmethod
    def from_bytes(data: bytes) -> "Outcome":
        outcome: Outcome = torch.load(io.BytesIO(data), weights_only=False)
        return outcome


class RunFailed(NoVerdict):
    """The function raised or its rank ended. The message's first line says which."""


Runner = Callable[[Job], list[Outcome]]  # gives each rank's outcome, or raises RunFailed


def _narrow_results(returned: object) -> list[str]:
    """Tensors and arrays of NumPy alike."""
    with torch._C.DisableTorchFunction():
        dtypes = {
            name: str(getattr(value, "dtype", ""))
            for name, value in leaves(returned)
            if not isinstance(value, torch.nn.Module)
        }
    return [
        name or "result" for name, dtype in dtypes.items() if dtype.endswith(("float16", "float32"))
    ]


def execute(function: Function, job: Job) -> Outcome:
    objects = reachable(function)
    perturbation = Perturbation(job.perturbation or 0, job.step)
    start = job.starts_from or Dtypes()
    draws, weights = Draws(start.draws, job.reseed_from), Weights(start.weights)
    recorder, lifting = Recorder(with_inputs=True), Lifting()
    with ExitStack() as stack:
        stack.enter_context(restored(objects))
        stack.enter_context(starting_from(job.settings, job.seed))
        # A mode that is entered earlier sees the operations as the later ones have changed them.
        if job.perturbation is not None:
            stack.enter_context(eagerly())
            stack.enter_context(perturbation)
        if job.perturbation is not None or job.lifted:
            stack.enter_context(draws)
            stack.enter_context(weights.watching())
        if job.lifted:
            lifting = stack.enter_context(lift(objects, rounds_inputs=job.starts_from is not None))
        if job.traced:
            stack.enter_context(recorder.recording())
        returned = function()
        narrow = _narrow_results(returned)  # before copying them widens them
        values, calls = values_of(returned), recorder.named_calls(returned)
        omits = lifting._ran_backward and not may_hold_gradients(returned, values)
    dtypes = Dtypes(tuple(draws.dtypes), tuple(weights.dtypes))
    drawn, compute = list(draws.distinct), perturbation.compute
    return Outcome(values, lifting, drawn, dtypes, compute, calls, weights.sample, narrow, omits)


def summary(error: BaseException) -> str:
    line = str(error).strip().partition("\n")[0]
    return line if isinstance(error, NoVerdict) else f"{type(error).__name__}: {line}".strip(": ")


def in_this_process(function: Function, side: str) -> Runner:
    def run(job: Job) -> list[Outcome]:
        try:
            return [execute(function, job)]
        except Exception as error:
            raise RunFailed(f"the {side} failed: {summary(error)}") from error

    return run
