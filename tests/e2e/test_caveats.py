"""What a verdict does not cover shows in every report, and so does an element that fails."""

import re

import numpy as np
import pytest
from stored_results import case, comparison, store, tensor


def every_report(numparity, *line, status):
    done = numparity.reported(*line, "--html", "html", "--markdown", "markdown", status=status)
    texts = {name: (done.folder / name).read_text() for name in ("junit.xml", "html", "markdown")}
    plain, _, data = texts.pop("html").partition('<script type="application/json"')
    return texts | {"terminal": done.stdout, "page without scripts": plain, "page": data}


def ignored(name, reason):
    return {"name": name, "status": "skip", "rule": {"kind": "ignore", "reason": reason}}


@pytest.mark.parametrize("make", [comparison, lambda *a, **k: case("dp=2", *a, **k)])
@pytest.mark.parametrize(("status", "code"), [("pass", 0), ("fail", 1), ("error", 2), ("skip", 2)])
def test_every_report_shows_every_caveat(numparity, tmp_path, make, status, code):
    hollow = {"name": "hollow", "status": "pass", "shape": [0]}
    tensors = [tensor("y"), ignored("rng", "dropout"), ignored("step", "a counter"), hollow]
    warnings, notes = ([f"{word} {i}" for i in range(5)] for word in ("doubt", "trimmed"))
    test = make(tensors, status=status, warnings=warnings, notes=notes, unchecked="never seen")
    store(tmp_path / "stored", test, warnings=["about them all"])
    wanted = [*warnings, *notes, "never seen", "about them all"]
    wanted += ["rng: dropout", "step: a counter", "hollow: no elements"]
    for name, text in every_report(numparity, "report", "stored", status=code).items():
        assert [words for words in wanted if words not in text] == [], name


def test_what_does_not_fit_is_counted(numparity, tmp_path):
    tensors = [tensor("y"), *(ignored(f"t{i}", "why") for i in range(500))]
    store(tmp_path / "stored", comparison(tensors, warnings=[f"doubt {i}." for i in range(500)]))
    for name, text in every_report(numparity, "report", "stored", status=0).items():
        shown = len(re.findall(r"doubt \d+\.", text))
        assert f"{500 - shown} more; --json lists them" in text, name
        assert re.search(r"t0, t1, .* and 49\d more: why", text), name
    assert "doubt 499." in numparity("report", "stored", "--verbose", status=0).stdout


def test_integers_do_not_set_the_detectable_scale(numparity, tmp_path):
    count = tensor("iterations", 0, dtype="i64", detectable_scale=0.11)
    store(tmp_path / "stored", comparison([tensor("x", detectable_scale=0.001), count]))
    assert "scale error of 0.1%\n" in numparity("report", "stored", status=0).stdout


def test_a_failure_shows_an_element_that_fails(numparity, tmp_path):
    np.save(tmp_path / "a.npy", [[1000.0, 1e9], [1e9, 1e9]])
    np.save(tmp_path / "b.npy", [[1000.002, 1e9], [1e9, 1e9 + 1]])
    reports = every_report(numparity, "compare", "a.npy", "b.npy", "--rtol", 1e-6, status=1)
    for name, text in reports.items():
        assert re.search(r"outside.* at \[0, 0\] \(baseline 1000, candidate 1000.002\)", text), name
