"""A locale changes nothing. Turkish has a decimal comma, and there I is not the capital of i."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import GRADIENTS
from transports import MPI_ENV

LOCALE = "tr_TR.ISO-8859-9"
REPORTS = {"--json": "r.json", "--junit": "r.xml", "--html": "r.html", "--markdown": "r.md"}
POLICY = """\
VERSION: 1
RULES:
  - {MATCH: "[a-z]*", FIXED: {ATOL: 1.5e-7, RTOL: 0.25%}}
OVERRIDES:
  - {WHEN: {NCCL: ">=2.5"}, NORM: {BOUND: 0.125}, REASON: r, EXPIRES: 9999-01-01}
"""
# Times, memory and temporary folders. A decimal comma in one of them would stay behind.
VARYING = re.compile(
    r'(?:seconds"?|time|timestamp|started"?|peak_memory"?)[:=] ?(?:"[^"]*"|\[[^\]]*\]|[\d.e-]+)'
    r"|\d[\d.]* (?:m?s|[KMG]iB)\b|on rank \d|numparity-\w{6}\b"
)


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    if not Path("/usr/share/i18n/locales/tr_TR").exists():
        pytest.skip("the package locales is missing")
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / LOCALE], check=True)
    env = {"LOCPATH": str(folder), "LC_ALL": LOCALE, "DECIMAL_MARK": ","}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=env) == b"1,0"
    return env


def all_that_it_writes(program, arguments, status, env):
    outcome = program(*arguments, status=status, env=env | MPI_ENV)
    paths = [program.folder / name for name in REPORTS.values() if name in arguments]
    texts = [outcome.output, *(path.read_text(encoding="utf-8") for path in paths)]
    return [VARYING.sub("", text) for text in texts]


@pytest.fixture
def alike(turkish, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)

    def check(program, *arguments, status, **env):
        plain = all_that_it_writes(program, arguments, status, env | {"LC_ALL": "C"})
        for one, other in zip(
            plain, all_that_it_writes(program, arguments, status, env | turkish), strict=True
        ):
            assert one.splitlines() == other.splitlines()
        return plain[0]

    return check


def report_flags():
    return [word for pair in REPORTS.items() for word in pair]


def test_a_suite_that_sets_the_locale(program, alike):
    flags = ["--policy", "policy.yaml", "--timeout", "250.5", "--tag", "QUICK", *report_flags()]
    output = alike(program("e2e_typed"), *flags, status=0)
    assert "PASS  typed/passes/dp=2,order=ring,ids=torch.INT32" in output

    flags = ["--skip-tag", "quick", "--rule", "{match: total, ULP: {MAX: 1}}", *report_flags()]
    tensors = str(GRADIENTS / "fp32/baseline.safetensors")
    output = alike(program("e2e_typed"), *flags, status=2, TENSORS=tensors)
    for words in ["1.250 \N{MULTIPLICATION SIGN} the baseline", "a scale of 0.5", "above 0.015"]:
        assert words in output
    assert "lost its locale" not in output


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--policy", "absent.yaml"], "No such file"),
        (["--atol", "1,5"], "comma"),
        (["--timeout", "1,5"], "such as 1.5"),
        (["--rule", "norm: {k: 2.5, growth: 10.5, layers: 400}"], "overflows"),
    ],
)
def test_a_suites_refusals(program, alike, flags, words):
    assert words in alike(program("e2e_typed"), "--filter", "typed/fails", *flags, status=2)


def test_the_command(numparity, alike):
    runs = [GRADIENTS / f"bf16/{name}.safetensors" for name in ("baseline", "good_dp2")]
    flags = ["--policy", "policy.yaml", "--hardware", "gpu=T4"]
    alike(numparity, "compare", *runs, *flags, *report_flags(), status=1)
    alike(numparity, "report", "r.json", "--verbose", status=1)
    alike(numparity, "tune", "r.json", "--policy=policy.yaml", "--reason=r", "--force", status=0)
    alike(numparity, "audit", runs[0], *flags, status=0)
    assert "0.125" in alike(numparity, "explain", "y", *flags, "--hardware=nccl=2.10", status=0)


def test_the_public_call(alike, program):
    runs = GRADIENTS / "fp32/baseline.safetensors", GRADIENTS / "fp32/bug_sum_not_mean.safetensors"
    alike(program("e2e_compare_files"), *runs, "FIXED: {ATOL: 1.5e-7, RTOL: 0.25%}", status=1)
