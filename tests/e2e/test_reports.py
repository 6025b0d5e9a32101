"""The terminal, JUnit and Markdown, rendered from stored results."""

import contextlib
import os
import pty
import re
import subprocess

import junitparser
import pytest
from harness import ROOT, Program
from stored_results import HOSTILE, NORM, OVERRIDE, case, comparison, hostile_case, store, tensor
from transports import require_mpi

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\uffff]")


@pytest.fixture
def render(numparity, tmp_path):
    def run(*tests, status, flags=(), **more):
        path = store(tmp_path / "stored.json", *tests, **more)
        return numparity.reported("report", path, "--markdown", "out.md", *flags, status=status)

    return run


def junit_cases(outcome):
    """The cases as an independent parser reads them, after checking the totals against them."""
    root = outcome.junit
    suites = junitparser.JUnitXml.fromfile(str(outcome.folder / "junit.xml"))
    cases = [each for suite in suites for each in suite]
    assert int(root.get("tests")) == len(cases) == len({each.name for each in cases})
    assert int(root.get("failures")) == len(root.findall(".//failure"))
    assert int(root.get("errors")) == len(root.findall(".//error"))
    return {each.name: each for each in cases}


def kinds(outcome):
    return {
        name: "".join(type(result).__name__ for result in each.result)
        for name, each in junit_cases(outcome).items()
    }


def test_a_failure_reads_cause_first(render):
    twice = {"kind": "scale", "text": "Twice too large."}
    tensors = [tensor(f"g{i}", 1 + i, diagnosis=twice) for i in range(64)]
    tensors[0]["details"] = {"shifted_norm": 1.414}
    assert render(case("dp=2", [tensor("loss"), *tensors]), status=1).stdout == (
        "FAIL  decoder/gradients/dp=2                  64 of 65 tensors\n"
        "  Twice too large.\n"
        "  Likely: a sum.\n"
        "\n"
        "  first to diverge     measured  limit   rule\n"
        "  g0                   1.000     0.0829  norm (policy.yaml:5)\n"
        "    greatest difference 3.5 at [1, 7] (baseline 3.5, candidate 7)\n"
        "    unrelated values would score 1.414 (the baseline shifted by one)\n"
        "  ... 63 more like it, listed in results.json\n"
        "\n"
        "  repeat: ./decoder --filter 'decoder/gradients/dp=2' --seed 7\n"
        "\n"
        "0 passed, 1 failed, 0 errors, 0 skipped\n"
    )


def test_without_an_order_the_largest_difference_leads(render):
    screen = render(comparison([tensor("a", 1), tensor("b", 9)]), status=1).stdout
    assert re.search(r"largest difference .*\n  b ", screen)
    assert "first" not in screen


def test_many_causes_fit_one_screen_and_verbose_lists_all(render):
    tensors = [tensor(f"t{i}", 1, kind=f"kind{i % 40}") for i in range(2000)]
    screen = render(case("dp=2", tensors), status=1).stdout
    assert len(screen.splitlines()) <= 24
    assert screen.count("49 more like it") == 3
    assert "1,850 more with other causes" in screen
    assert "t1999 " in render(case("dp=2", tensors), status=1, flags=["--verbose"]).stdout


def test_a_near_miss_gets_the_digits_that_show_it(render):
    assert "0.0829001  0.0829 " in render(case("dp=2", [tensor("y", 0.0829001)]), status=1).stdout


def test_a_pass_says_what_it_proves_and_what_it_does_not(render):
    ignore = {"kind": "ignore", "reason": "dropout state"}
    tensors = [
        tensor("tiny", weak=True, detectable_scale=0.05),
        tensor("mlp", 0.1, rule=OVERRIDE, loosened=True),
        {"name": "rng", "status": "skip", "rule": ignore},
    ]
    attempt = {"error_kind": "killed", "message": "rank 1 was killed", "output": "bye"}
    flaky = case("dp=2", tensors, attempts=[attempt], warnings=["a GPU is idle"])
    planted = case("tp=2", [tensor("y", 1)], status="pass", expected_failure="a planted bug")
    outcome = render(flaky, planted, status=0, warnings=["policy.yaml:3: matched nothing"])
    for words in (
        "2 tensors, 1.25× headroom, would catch a scale error of 5%",
        "weak pass: tiny",
        "loosened: mlp would fail norm (policy.yaml:5), but for norm (policy.yaml:9)",
        "skipped: rng: dropout state",
        "warning: a GPU is idle",
        "flaky: 2 attempts",
        "failed as expected: a planted bug",
        "warning: policy.yaml:3: matched nothing",
        "reason: bf16 ring over PCIe; expires 2031-06-01",
    ):
        assert words in outcome.stdout
    assert set(kinds(outcome).values()) == {""}
    assert outcome.junit.find(".//flakyFailure").get("type") == "killed"
    properties = {p.get("name"): p.get("value") for p in outcome.junit.iter("property")}
    assert (properties["seed"], properties["hardware.cpu"]) == ("7", "Zen 3")
    assert "bf16 ring over PCIe" in properties["override.1"]


def test_an_error_shows_the_end_of_the_output_and_the_memory(render):
    crash = {"status": "error", "error_kind": "crash", "message": "rank 1 aborted"}
    output = "".join(f"line {i}\n" for i in range(500))
    screen = render(case("dp=2", **crash, output=output, peak_memory=[1, 3 << 29]), status=2).stdout
    assert "rank 1 aborted" in screen
    assert "| line 499" in screen
    assert "line 400" not in screen
    assert "peak memory: 1.5 GiB, on rank 1" in screen


def test_junit_has_a_case_for_each_layout(render):
    outcome = render(
        case("dp=2", [tensor("y")], seconds=1.23456),
        case("dp=3", [tensor("y", 0.12)]),
        case("dp=4", status="error", error_kind="not-run"),
        case("dp=5", status="skip", message="needs a GPU"),
        status=2,
    )
    assert list(kinds(outcome).values()) == ["", "Failure", "Error", "Skipped"]
    assert outcome.stdout.endswith("\n1 passed, 1 failed, 1 error, 1 skipped\n")
    body = junit_cases(outcome)["decoder/gradients/dp=3"].result[0].text
    for words in ("measured 0.1200, limit 0.0829", "3.5 at [1, 7]", "policy.yaml:5", "--seed 7"):
        assert words in body


def test_junit_has_a_case_for_each_tensor_of_a_comparison(render):
    outcome = render(comparison([tensor("a"), tensor("a (2)"), tensor("a", 1)]), status=1)
    assert kinds(outcome) == {"a": "", "a (2)": "", "a (2) (2)": "Failure"}


@pytest.mark.parametrize(
    ("status", "code", "kind"), [("fail", 1, "Failure"), ("error", 2, "Error")]
)
def test_junit_shows_a_verdict_that_no_tensor_carries(render, status, code, kind):
    outcome = render(comparison([tensor("a")], status=status, message="as a whole"), status=code)
    assert kinds(outcome) == {"a": "", "b.safetensors": kind}


def test_junit_stays_under_the_limit_of_its_readers(render):
    tensors = [tensor("&" * 390 + str(i), 1, rule=NORM) for i in range(7000)]
    outcome = render(comparison(tensors), status=1)
    assert (outcome.folder / "junit.xml").stat().st_size < 30e6
    assert kinds(outcome)["b.safetensors"] == "Failure"
    assert "This case stands for" in junit_cases(outcome)["b.safetensors"].system_out


def test_hostile_text_stays_text(render):
    outcome = render(hostile_case(), status=2, flags=["--verbose"], warnings=[HOSTILE])
    assert not CONTROLS.search(outcome.stdout)
    assert r"\x1b[2J\x07\u009b\u202e" in outcome.stdout
    assert [name[:13] for name in junit_cases(outcome)] == ["</script><img"]
    assert outcome.results["tests"][0]["name"] == HOSTILE

    markdown = (outcome.folder / "out.md").read_text()
    assert not CONTROLS.search(markdown)
    prose = re.sub(r"(?ms)^(`{4,})$.*?^\1$", "", markdown)
    assert {line.count("|") for line in prose.splitlines() if line.startswith("|")} == {4}
    assert not set(re.sub(r"` [^`\n]* `", "", prose)) & set("<>[]&`")


def test_markdown_fits_a_comment_and_puts_failures_first(render):
    skips = [case(f"tp={i}", status="skip") for i in range(1000)]
    failures = [case(f"dp={i}", [tensor("y", 1)]) for i in range(1000)]
    markdown = (render(*skips, *failures, status=1).folder / "out.md").read_text()
    assert markdown.startswith("### Parity does not hold: 0 passed, 1000 failed")
    assert "| **fail** | ` decoder/gradients/dp=0 ` | ` Twice too large. ` |" in markdown
    assert len(markdown) < 65536


@pytest.mark.parametrize(
    ("env", "coloured"),
    [
        ({}, True),
        ({"NO_COLOR": "1"}, False),
        ({"TERM": "dumb"}, False),
        ({"OMPI_COMM_WORLD_RANK": "0"}, False),
    ],
)
def test_colour_on_a_tty(numparity, tmp_path, env, coloured):
    path = store(tmp_path / "stored.json", case("dp=2", [tensor("y")]))
    master, slave = pty.openpty()
    env = os.environ | {"NO_COLOR": "", "TERM": "xterm"} | env
    subprocess.run([numparity.path, "report", path], stdout=slave, env=env, check=True)
    os.close(slave)
    shown = b""
    with contextlib.suppress(OSError):
        while block := os.read(master, 4096):
            shown += block
    os.close(master)
    assert b"PASS" in shown
    assert (b"\x1b[" in shown) == coloured


def test_a_report_never_replaces_an_input(numparity, tmp_path):
    path = store(tmp_path / "stored.json", case("dp=2", [tensor("y")]))
    before = path.read_text()
    (tmp_path / "link").symlink_to(path)
    for line in (
        ["report", path, "--html", "link"],
        ["report", path, "--json", "./stored.json", "--no-such-flag"],
        ["compare", "a", "b", "--policy", path, "--markdown", "link"],
    ):
        outcome = numparity(*line, "--junit", "junit.xml", status=2)
        assert "would replace an input" in outcome.stderr
        assert outcome.junit.get("errors") == "1"
        assert path.read_text() == before


def test_two_reports_never_share_a_file(numparity, tmp_path):
    path = store(tmp_path / "stored.json", case("dp=2", [tensor("y")]))
    outcome = numparity("report", path, "--json", "new/x", "--html", tmp_path / "new/x", status=2)
    assert "--json and --html both name" in outcome.stderr
    numparity("report", path, "--json", "one/x", "--html", "two/x", status=0)
    numparity("report", path, "--json", "/dev/null", "--html", "/dev/null", status=0)


@pytest.mark.parametrize(
    ("name", "test", "source"),
    [
        ("e2e_runner", "verdict/wrong", "PARITY_TEST(verdict, wrong"),
        ("e2e_ordinary", "ending/fails", "cr_"),
    ],
)
def test_junit_leads_to_the_source_line(program, name, test, source):
    """GitHub's action takes the suite's file, and the last line of it that the body names."""
    (suite,) = program(name).reported("--filter", test, status=1).junit
    file = suite.get("file")
    line = re.findall(rf" \S*{re.escape(file)}.*?:(\d+)", suite.find(".//failure").text)[-1]
    lines = (ROOT / "tests/e2e/programs" / os.path.basename(file)).read_text().splitlines()
    assert source in lines[int(line) - 1]


def test_junit_splits_a_suite_that_spans_files(render):
    tests = [case(f"dp={i}", [tensor("y")], file=f"{i % 2}.c", line=1) for i in range(3)]
    suites = render(*tests, status=0).junit
    assert [(each.get("file"), each.get("tests")) for each in suites] == [
        ("0.c", "2"),
        ("1.c", "1"),
    ]


def test_no_colour_in_the_log_of_mpirun(build, program):
    require_mpi(build)
    suite = program("e2e_runner")
    flags = "--allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca btl self,vader"
    line = [*flags.split(), "-n", 2, suite.path, "--filter", "three/first"]
    log = Program("mpirun", suite.folder)(*line, env={"NO_COLOR": "", "TERM": "xterm"}, status=0)
    assert log.stdout.startswith("PASS")
