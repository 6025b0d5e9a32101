"""The pytest plug-in, as a project's tests use it."""

import json
import subprocess
from importlib.metadata import entry_points
from xml.etree import ElementTree

import numparity
import numpy  # noqa: F401 (pytester unloads what only its own run has loaded)
import pytest
import torch
from numparity._library import COMMAND

pytest_plugins = ["pytester"]

PLUGIN = [] if entry_points(group="pytest11", name="numparity") else ["-pnumparity.pytest_plugin"]
HEADER = """
import os, numparity, numpy as np, pytest
X = np.linspace(1, 2, 500, dtype="f4")
NOISY = X * (1 + 1e-4 * np.random.default_rng(0).standard_normal(500, dtype="f4"))
"""
OVERRIDE = """
version: 1
rules:
  - norm: {bound: 1e-6}
overrides:
  - when: %s
    norm: {bound: 1e-3}
    reason: the test's
"""


@pytest.fixture
def run(pytester):
    def run_tests(source, *flags):
        if source:
            pytester.makepyfile(test_it=HEADER + source)
        return pytester.runpytest(*PLUGIN, "-p", "no:cacheprovider", *flags)

    return run_tests


def results(pytester):
    tests = json.loads((pytester.path / "out.json").read_text())["tests"]
    return {test["name"].removeprefix("test_it.py::"): test for test in tests}


def statuses(pytester):
    return {name: test["status"] for name, test in results(pytester).items()}


def test_a_failure_is_one_screen_without_our_frames(run, pytester):
    source = """
def test_fixture(parity): parity.assert_close(2 * X, X)
def test_plain(): numparity.assert_close(2 * X, X)
def test_result(parity): assert parity.compare(X, 2 * X)
def test_unread(parity): parity.compare(X, 2 * X)
def test_no_verdict(parity): parity.compare(X, object())
"""
    done = run(source, "--junitxml=out.xml")
    done.assert_outcomes(failed=5)
    assert numparity.__path__[0] not in done.stdout.str()
    failures = [f.text for f in ElementTree.parse(pytester.path / "out.xml").iter("failure")]
    assert [text.count("Likely:") for text in failures] == [1, 1, 1, 1, 0]
    assert "never looked" in failures[3] and "object is no array" in failures[4]


def test_a_rule_may_be_a_bare_name(run):
    source = """
def test_one(parity): assert parity.compare(X, X + 1, rule="logits")
def test_list(parity): assert not parity.compare(X, X + 1, rule=["logits", "bitwise"])
"""
    run(source).assert_outcomes(passed=2)


def test_verbose_lists_the_tensors_that_a_report_leaves_out(run):
    source = """
def test_many(parity):
    parity.assert_close({f"t{i}": 2 * X for i in range(9)}, {f"t{i}": X for i in range(9)})
"""
    short, long = run(source).stdout.str(), run(None, "--verbose").stdout.str()
    assert "listed by --verbose" in short and " t8 " not in short and " t8 " in long


def test_a_weak_pass_is_a_warning(run):
    source = """
def test_close(parity): parity.assert_close(X * 0, X * 1e-7)
def test_compare(parity): assert parity.compare(X * 1e-7, X * 0)
"""
    done = run(source)
    done.assert_outcomes(passed=2, warnings=2)
    done.stdout.fnmatch_lines(["*test_it.py:*: ParityWarning: *zero*"])
    run(None, "-W", "error::numparity.ParityWarning").assert_outcomes(failed=2)


OUTCOMES = """
def test_two(parity):
    parity.assert_close(X + 0, X)
    parity.assert_close(2 * X, X)
@pytest.fixture
def doubled(parity): return parity.compare(X, 2 * X)
def test_meant(doubled): assert doubled.kind == "scale"
@pytest.mark.xfail(reason="known")
def test_known(parity): parity.assert_close(2 * X, X)
def test_raises(parity):
    parity.assert_close(X + 0, X)
    raise KeyError("later")
def test_skips(parity): pytest.skip("no GPU")
def test_unrelated(): assert False
"""


@pytest.mark.parametrize("flags", [[], ["-n2"]], ids=["alone", "xdist"])
def test_the_reports_hold_every_comparison(run, pytester, flags):
    done = run(OUTCOMES, "--parity-json=out.json", "--parity-html=out.html", *flags)
    done.assert_outcomes(passed=1, failed=3, xfailed=1, skipped=1)
    assert statuses(pytester) == {
        "test_two": "pass",
        "test_two#2": "fail",
        "test_meant": "pass",
        "test_known": "pass",
        "test_raises": "pass",
        "test_raises (call)": "error",
        "test_skips": "skip",
    }
    assert results(pytester)["test_known"]["expected_failure"] == "known"
    assert "test_two#2" in (pytester.path / "out.html").read_text()


@pytest.mark.parametrize(
    ("ending", "flags"),
    [
        ("pytest.exit('enough')", []),
        ("os._exit(0)", []),
        ("os._exit(0)", ["-n1"]),
        ("1 / 0", ["-x"]),
    ],
)
def test_a_run_that_ends_early_is_no_pass(run, pytester, ending, flags):
    good = "def test_good(parity): parity.assert_close(X + 0, X)\n"
    run(good, "--parity-json=out.json")
    assert statuses(pytester) == {"test_good": "pass"}
    pytester.makepyfile(test_it=f"{HEADER}{good}def test_ends(): {ending}\ndef test_last(): pass")
    pytester.runpytest_subprocess(*PLUGIN, "--parity-json=out.json", *flags)
    assert "error" in statuses(pytester).values()


def test_bad_flags_stop_the_run(run, pytester):
    pytester.makefile(".txt", notes="mine")
    pytester.makefile(".yaml", wrong="norm: {bond: 1}")
    for flag, words in [
        ("--parity-json=notes.txt", "numparity: --parity-json "),
        ("--parity-json=notes.txt/out.json", "Not a directory"),
        ("--parity-json=a\0b", "null byte"),
        ("--parity-policy=missing.yaml", "missing.yaml"),
        ("--parity-policy=wrong.yaml", "did you mean 'bound'"),
    ]:
        done = run("def test_nothing(): pass", flag)
        assert done.ret == pytest.ExitCode.USAGE_ERROR and words in done.stderr.str()
    assert (pytester.path / "notes.txt").read_text() == "mine"


def test_a_report_that_cannot_be_written_is_no_internal_error(run):
    source = "def test_it(): os.remove('out.json'); os.mkdir('out.json')"
    done = run(source, "--parity-json=out.json")
    assert done.ret == pytest.ExitCode.USAGE_ERROR and "Is a directory" in done.stdout.str()


NOISY_TESTS = """
def test_default(parity): parity.assert_close(NOISY, X)
def test_stated(parity): parity.assert_close(NOISY, X, rtol=1e-6, atol=0)
def test_rules(parity): assert parity.compare(X, NOISY, rule=["bitwise: {}", {"ulp": {"max": 1}}])
"""


def test_overrides_follow_pytorchs_settings(run, pytester):
    version = torch.__version__.rpartition(".")[0]
    pytester.mkdir("parity").joinpath("policy.yaml").write_text(
        OVERRIDE % f"{{tf32: on, torch: '>={version}'}}"
    )
    run(NOISY_TESTS).assert_outcomes(failed=3)
    torch.backends.cuda.matmul.allow_tf32 = True
    try:
        run(None).assert_outcomes(passed=3)
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def test_overrides_follow_pytorchs_gpu(run, pytester, monkeypatch):
    pytester.makefile(".yaml", own=OVERRIDE % "{gpu: '*H100*', sm: '>=9', cuda: '12'}")
    pytester.makeini("[pytest]\nparity_policy = own.yaml")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (9, 0))
    monkeypatch.setattr(torch.version, "cuda", "12.8")
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "NVIDIA A100")
    run(NOISY_TESTS).assert_outcomes(failed=3)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "NVIDIA H100")
    run(None).assert_outcomes(passed=3)


def test_tune_loosens_only_the_test_that_failed(run, pytester):
    source = """
ROUNDED, RULE = np.nextafter(X, X + np.sign(NOISY - X)), "norm: {bound: 5e-8}"
@pytest.mark.parametrize("size", [500])
def test_noisy(parity, size): assert parity.compare({"y": X}, {"y": ROUNDED}, rule=RULE)
def test_other(parity):
    candidate = ROUNDED if os.path.exists("broken") else X + 0
    assert parity.compare({"y": X}, {"y": candidate}, rule=RULE)
"""
    pytester.makefile(".yaml", policy="version: 1\n")
    flags = ["--parity-policy=policy.yaml", "--parity-json=out.json"]
    run(source, *flags).assert_outcomes(failed=1, passed=1)
    tune = [COMMAND, "tune", "out.json", "--policy=policy.yaml", "--reason=noise", "--write"]
    subprocess.run(tune, check=True)
    run(None, *flags).assert_outcomes(passed=2)
    (pytester.path / "broken").touch()
    run(None, *flags).assert_outcomes(failed=1, passed=1)


GOLDEN = """
@pytest.mark.parametrize("case", ["../a"])
def test_stored(parity, case):
    value = {"y": X * np.float32(os.environ["FACTOR"]), "steps": 3, "by": "me"}
    parity.assert_golden(value, hardware={"gpu": os.environ["GPU"]})
    parity.assert_golden(X, "input")
"""


def test_stored_baselines(run, pytester, monkeypatch):
    def golden(factor, gpu, *flags):
        monkeypatch.setenv("FACTOR", factor)
        monkeypatch.setenv("GPU", gpu)
        done = run(GOLDEN, *flags)
        return done.ret, done.stdout.str()

    def stored():
        files = (pytester.path / "parity/golden/test_it.py").glob("*/*.safetensors")
        return {path.name: path.read_bytes() for path in files}

    status, printed = golden("1", "A")
    assert status == 1 and "record one with --parity-update-golden" in printed
    assert golden("1", "A", "--parity-update-golden")[0] == 0
    first = stored()
    assert list(first) == ["default.safetensors"]
    assert golden("1", "A")[0] == golden("1", "B")[0] == 0
    status, printed = golden("2", "B")
    assert status == 1 and "2.000 × the baseline" in printed

    status, printed = golden("nan", "A", "--parity-update-golden")
    assert status == 1 and "nothing was stored" in printed and stored() == first

    printed = golden("2", "B", "--parity-update-golden")[1]
    assert "1 of 2 tensors changed: y" in printed and "more than rounding" in printed
    assert len(stored()) == 2 and stored().items() > first.items()
    assert [golden("2", "B")[0], golden("1", "A")[0], golden("2", "A")[0]] == [0, 0, 1]
    golden("2", "A", "--parity-update-golden")
    assert len(stored()) == 2 and golden("2", "A")[0] == 0

    fast = "--parity-fact=build=fast"
    golden("3", "A", fast, "--parity-update-golden")
    assert [golden("3", "A", fast)[0], golden("2", "A")[0]] == [0, 0]
    assert golden("2", "A", "--parity-fact=build")[0] == pytest.ExitCode.USAGE_ERROR


GOLDEN_DIGESTS = """
import os
import torch

def test_it(parity):
    y = torch.linspace(1, 2, 100_000) * float(os.environ["FACTOR"])
    y[::3] = 9.97e36
    rule = "{norm: {bound: 1e-3}, mask: 9.97e36}"
    parity.assert_golden({"y": y}, digests="FULL" not in os.environ, rule=rule)
"""


def test_baselines_stored_as_digests(run, pytester, monkeypatch):
    def golden(factor, *flags):
        monkeypatch.setenv("FACTOR", factor)
        done = run(GOLDEN_DIGESTS, *flags)
        return done.ret, done.stdout.str()

    def stored():
        files = (pytester.path / "parity/golden/test_it.py").glob("*/*")
        return {path.name: path.stat().st_size for path in files}

    assert golden("1", "--parity-update-golden")[0] == 0
    assert list(stored()) == ["default.digests"] and stored()["default.digests"] < 11_000
    assert golden("1.0001")[0] == 0
    status, printed = golden("2")
    assert status == 1 and "2.000 × the baseline" in printed and "estimates" in printed
    monkeypatch.setenv("FULL", "1")
    assert "relative norm about" in golden("2", "--parity-update-golden")[1]
    assert list(stored()) == ["default.safetensors"]
