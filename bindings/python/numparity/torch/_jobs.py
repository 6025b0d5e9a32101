"""One run of a user's function, in whichever process it takes place."""

import io
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

import torch
from torch import Tensor

from .._errors import NoVerdict
from ._closure import Function, reachable, restored
from ._draws import Draw, Draws
from ._lift import Lifting, lift
from ._operations import eagerly
from ._perturb import Perturbation
from ._settings import Settings, starting_from
from ._trace import Call, Recorder
from ._values import Values, values_of


@dataclass(frozen=True)
class Job:
    settings: Settings
    seed: int
    lifted: bool = False
    traced: bool = False
    perturbation: int | None = None  # its seed
    step: float | None = None  # of the perturbation
    reseed_from: int | None = None  # the first draw that is to give other values
    # Makes a lifted run start from the plain run's values: it draws in these dtypes.
    plain_draws: tuple[torch.dtype, ...] | None = None


@dataclass
class Outcome:
    values: Values
    lifting: Lifting = field(default_factory=Lifting)
    draws: list[Draw] = field(default_factory=list)
    draw_dtypes: tuple[torch.dtype, ...] = ()
    compute: torch.dtype | None = None  # known in a perturbed run
    calls: list[Call] = field(default_factory=list)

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


def execute(function: Function, job: Job) -> Outcome:
    objects = reachable(function)
    perturbation = Perturbation(job.perturbation or 0, job.step)
    draws, lifting = Draws(job.plain_draws or (), job.reseed_from), Lifting()
    recorder = Recorder(with_inputs=True)
    with ExitStack() as stack:
        stack.enter_context(restored(objects))
        stack.enter_context(starting_from(job.settings, job.seed))
        # A mode that is entered earlier sees the operations as the later ones have changed them.
        if job.perturbation is not None:
            stack.enter_context(eagerly())
            stack.enter_context(perturbation)
        if job.perturbation is not None or job.lifted:
            stack.enter_context(draws)
        if job.lifted:
            trained = [each for each in objects if isinstance(each, Tensor) and each.requires_grad]
            lifting = stack.enter_context(lift(trained, rounds_inputs=job.plain_draws is not None))
        if job.traced:
            stack.enter_context(recorder.recording())
        returned = function()
        values, calls = values_of(returned), recorder.named_calls(returned)
    drawn = list(draws.distinct), tuple(draws.dtypes)
    return Outcome(values, lifting, *drawn, perturbation.compute, calls)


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
