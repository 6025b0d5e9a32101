"""Brings pytest's report of a test and the test's comparisons into agreement."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

import pytest

from .._flags import in_python
from .._library import lib
from .._result import Result
from ._fixture import Record

Json = dict[str, Any]


def entry_without_verdict(name: str, kind: str, message: str) -> Json:
    return {"name": name, "status": "error", "error_kind": kind, "message": message}


def _mismatched(result: Result) -> bool:
    return bool(lib.parity_result_exit_status(result._handle) == 1)


def _text(result: Result, verbose: bool) -> str:
    """A report that leaves tensors out says that --verbose lists them, and pytest has that flag."""
    is_cut = verbose and "--verbose" in str(result)
    return in_python(result._render("verbose")) if is_cut else str(result)


def _show_mismatches(report: pytest.TestReport, results: Sequence[Result], verbose: bool) -> None:
    unread = [result for result in results if _mismatched(result) and not result._was_read]
    if unread and report.passed:
        report.outcome = "failed"
        advice = "The test never looked at this result. Assert it: `assert result`."
        report.longrepr = "\n\n".join([*(_text(result, verbose) for result in unread), advice])
    elif report.failed:
        # pytest shortens the result in `assert result` to one line.
        shown = " ".join(word for word in report.longreprtext.split() if word != "E")
        for text in (_text(result, verbose) for result in results if _mismatched(result)):
            if " ".join(text.split()) not in shown:
                _append(report, text)


def _append(report: pytest.TestReport, text: str) -> None:
    """To the failure itself, where --junitxml finds it too."""
    if hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("numparity", text)  # type: ignore[union-attr]
    else:
        report.sections.append(("numparity", text))


def _document(record: Record, report: pytest.TestReport) -> Json:
    if record.result is None:
        return {"tests": [{"name": record.test, "status": "skip", "message": record.stored}]}
    document: Json = json.loads(record.result._render("json"))
    (test,) = document["tests"]
    test["repeat"] = f"pytest {shlex.quote(report.nodeid)}"
    if test["status"] != "pass" and not report.failed:
        # Otherwise `numparity tune` would propose a tolerance for a planted bug.
        reason = getattr(report, "wasxfail", None) or "the test expects it"
        test |= {"status": "pass" if test["status"] == "fail" else "skip"}
        test |= {"expected_failure": reason}
    return document


def _other_outcome(report: pytest.TestReport, documents: Sequence[Json]) -> Json | None:
    """A test that ended early must not pass in our reports, by its earlier comparisons alone."""
    statuses = {test["status"] for document in documents for test in document["tests"]}
    name = f"{report.nodeid} ({report.when})" if documents or report.when == "teardown" else None
    if report.failed and not statuses & {"fail", "error"}:
        crash = getattr(report.longrepr, "reprcrash", None)
        message = crash.message if crash else report.longreprtext
        return entry_without_verdict(name or report.nodeid, "test", message)
    if report.skipped and not documents:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
        return {"name": name or report.nodeid, "status": "skip", "message": reason}
    return None


def add_comparisons(
    report: pytest.TestReport, records: Sequence[Record], as_json: bool, verbose: bool
) -> None:
    """xdist sends a report's attributes along, if they are plain values."""
    results = [record.result for record in records if record.result is not None]
    _show_mismatches(report, results, verbose)
    report.numparity_stored = [record.stored for record in records if record.stored]  # type: ignore[attr-defined]
    if as_json:
        documents = [_document(record, report) for record in records]
        if other := _other_outcome(report, documents):
            documents.append({"tests": [other]})
        report.numparity_json = json.dumps(documents)  # type: ignore[attr-defined]
