"""The names that the package was released with, and the baselines that its fixture stored."""

import dataclasses
import inspect
import json
import shutil
from pathlib import Path

import numparity.pytest_plugin
import numparity.torch
from test_pytest_plugin import run  # noqa: F401

pytest_plugins = ["pytester"]

V2 = Path(__file__).parents[3] / "tests/data/released/v2"
NAMES = json.loads((V2 / "python.json").read_text())


def parameters(value):
    """As ["a", "b=1", "*", "c=None"]; empty for what is not called."""
    if not (inspect.isfunction(value) or value in (numparity.Shard, numparity.Sharded)):
        return []
    found = inspect.signature(value).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in found])
    return [word for word in str(bare)[1:-1].split(", ") if word]


def public_names():
    for module in (numparity, numparity.torch, numparity.pytest_plugin):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield path, parameters(value)
            if inspect.isclass(value):
                fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
                for member, each in ({field.name: None for field in fields} | vars(value)).items():
                    if not member.startswith("_"):
                        yield f"{path}.{member}", parameters(each)


def test_every_call_that_worked_still_does():
    now = dict(public_names())
    for name, released in NAMES.items():
        positional = released[: released.index("*")] if "*" in released else released
        positional = [word for word in positional if not word.startswith("**")]
        assert now[name][: len(positional)] == positional, name
        assert set(released) <= set(now[name]), name
        assert all("=" in new or "*" in new for new in set(now[name]) - set(released)), name


def test_the_fixture_finds_its_stored_baselines(run, pytester):  # noqa: F811
    shutil.copytree(V2 / "pytest", pytester.path, dirs_exist_ok=True)
    flags = ["--parity-fact=build=fast", "--parity-json=r.json", "--parity-html=r.html"]
    run(None, *flags, "--parity-policy=parity/policy.yaml").assert_outcomes(passed=2)
    run(None, "--parity-update-golden").assert_outcomes(passed=2)
