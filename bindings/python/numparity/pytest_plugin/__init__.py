"""The `parity` fixture and the --parity flags. pytest loads this once numparity is installed."""

import os
from collections.abc import Generator
from pathlib import Path
from types import TracebackType
from typing import Any

import pytest

from .._compare import judge
from .._errors import PACKAGE_FOLDER, NoVerdict, ParityWarning
from ._fixture import Parity, Settings
from ._outcome import add_comparisons
from ._reports import Reports

__all__ = ["Parity"]

_SETTINGS = pytest.StashKey[Settings]()
_FIXTURE = pytest.StashKey[Parity]()
_REPORTS = ("json", "html")
_USUAL_POLICY = "parity/policy.yaml"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("numparity").addoption
    add("--parity-policy", metavar="FILE", help="the policy that the parity fixture judges by")
    add("--parity-json", metavar="FILE", help="write the comparisons as JSON, for numparity tune")
    add("--parity-html", metavar="FILE", help="write the comparisons as one page with charts")
    add("--parity-update-golden", action="store_true", help="store what assert_golden is given")
    add("--parity-fact", metavar="KEY=VALUE", action="append", help="a fact of your own")
    parser.addini("parity_policy", f"the policy file (default: {_USUAL_POLICY}, if it exists)")
    parser.addini("parity_golden_dir", "the folder of stored baselines", default="parity/golden")


def _path_option(config: pytest.Config, flag: str) -> Path | None:
    """Absolute, since tests may change the working folder."""
    given = config.getoption(flag)
    return Path(config.invocation_params.dir, os.path.expanduser(given)) if given else None


def _stated_policy(config: pytest.Config) -> Path | None:
    in_ini = config.getini("parity_policy")
    return _path_option(config, "--parity-policy") or (config.rootpath / in_ini if in_ini else None)


def _stated_facts(config: pytest.Config) -> dict[str, object]:
    pairs = [fact.partition("=") for fact in config.getoption("--parity-fact") or ()]
    return {f"facts.{key}": value for key, _, value in pairs}


def pytest_configure(config: pytest.Config) -> None:
    usual = config.rootpath / _USUAL_POLICY
    config.stash[_SETTINGS] = Settings(
        policy_file=_stated_policy(config) or (usual if usual.is_file() else None),
        golden_dir=config.rootpath / config.getini("parity_golden_dir"),
        update_golden=config.getoption("--parity-update-golden"),
        facts=_stated_facts(config),
    )


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if hasattr(config, "workerinput"):  # xdist's workers send their results to the controller
        return
    paths = {kind: _path_option(config, f"--parity-{kind}") for kind in _REPORTS}
    reports = Reports({kind: path for kind, path in paths.items() if path})
    try:
        if reports.paths:
            reports.mark_not_run()
            config.pluginmanager.register(reports)
        if policy := _stated_policy(config):
            judge(0, 0, policy_file=policy)  # raises only if the policy cannot be read
        if facts := _stated_facts(config):
            judge(0, 0, hardware=facts)
    except NoVerdict as error:
        raise pytest.UsageError(f"numparity: {error}") from None


def pytest_report_header(config: pytest.Config) -> list[str]:
    policy = config.stash[_SETTINGS].policy_file
    return [f"numparity policy: {policy}"] if policy else []


@pytest.fixture
def parity(request: pytest.FixtureRequest) -> Parity:
    """assert_close, compare and assert_golden, under the project's policy file."""
    made = request.node.stash[_FIXTURE] = Parity(
        request.node.nodeid, request.config.stash[_SETTINGS]
    )
    return made


def _is_ours(entry: TracebackType) -> bool:
    return entry.tb_frame.f_code.co_filename.startswith(PACKAGE_FOLDER)


def _hide_own_frames(raised: pytest.ExceptionInfo[BaseException]) -> None:
    """Any other exception from within the package is a bug in it, and keeps its frames."""
    if not isinstance(raised.value, AssertionError | NoVerdict | ParityWarning):
        return
    entry: TracebackType | None = raised.tb
    while entry:
        while entry.tb_next and _is_ours(entry.tb_next):
            entry.tb_next = entry.tb_next.tb_next
        entry = entry.tb_next
    raised.traceback = type(raised.traceback)(raised.tb)


# The outermost wrapper, so that it sees the outcome after xfail has changed it.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    if call.excinfo and not item.config.getoption("fulltrace", False):
        _hide_own_frames(call.excinfo)
    report = (yield).get_result()
    fixture = item.stash.get(_FIXTURE, None)
    if call.when == "setup" and report.passed:
        return  # the test may yet look at what its fixtures have compared
    if fixture or "parity" in getattr(item, "fixturenames", ()):
        as_json = any(item.config.getoption(f"--parity-{kind}") for kind in _REPORTS)
        records = fixture._take_records() if fixture else []
        add_comparisons(report, records, as_json, verbose=item.config.getoption("verbose") > 0)


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    for reports in terminalreporter.stats.values():
        for report in reports:
            for line in getattr(report, "numparity_stored", ()):
                terminalreporter.write_line(f"numparity {line}")
