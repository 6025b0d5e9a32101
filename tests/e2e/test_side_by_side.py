"""Suites that run at once in one folder leave each other alone."""

import json
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import GRADIENTS, read_junit

RUN = GRADIENTS / "bf16/baseline.safetensors"


def at_once(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def kept_command(path):
    (test,) = json.loads(path.read_text())["tests"]
    (note,) = (note for note in test["notes"] if "kept" in note)
    return shlex.split(note.partition("numparity ")[2])


def test_runs_that_overlap_for_certain_keep_their_own_files(numparity, tmp_path):
    """Each candidate waits until the other has written, and the failing one until the end."""
    other = GRADIENTS / "fp32/baseline.safetensors"

    def run(name, source, awaited, status):
        wait = f"touch {name}.written; until test -e {awaited}; do sleep 0.02; done"
        sides = [
            "--baseline",
            f"cp '{RUN}' {{out}}",
            "--candidate",
            f"cp '{source}' {{out}}; {wait}",
        ]
        try:
            numparity("run", *sides, "--run-dir", "runs", "--json", f"{name}.json", status=status)
        finally:
            (tmp_path / f"{name}.ended").touch()

    at_once(lambda: run("a", RUN, "b.written", 0), lambda: run("b", other, "a.ended", 1))
    assert len(list(tmp_path.glob("runs/*"))) == 1
    numparity(*kept_command(tmp_path / "b.json"), status=1)


def test_the_same_case_keeps_its_runs_apart(program, numparity, tmp_path):
    suite, seeds = program("e2e_runner"), (1, 2, 3)
    flags = ["--filter", "verdict/wrong", "--junit", "shared.xml"]
    at_once(
        *(lambda n=n: suite(*flags, "--seed", n, "--json", f"{n}.json", status=1) for n in seeds)
    )
    figures = []
    for seed in seeds:
        (test,) = json.loads((tmp_path / f"{seed}.json").read_text())["tests"]
        (again,) = numparity.reported(*kept_command(tmp_path / f"{seed}.json")).tests.values()
        assert again["tensors"][0]["metrics"] == test["tensors"][0]["metrics"]
        figures.append(test["tensors"][0]["metrics"]["max_abs"])
    assert len(set(figures)) == len(seeds)
    assert read_junit(tmp_path / "shared.xml").get("failures") == "1"
    assert not list(tmp_path.glob("*.part"))


def test_stored_baselines_can_be_written_and_read_at_once(program, tmp_path):
    suite = program("e2e_stored")

    def repeat(*flags):
        return lambda: [suite(*flags, status=0) for _ in range(3)]

    at_once(repeat("--update-golden"), repeat("--update-golden"))
    at_once(repeat("--update-golden"), repeat())
    assert [path.name for path in tmp_path.glob("golden/**/*.*") if path.is_file()] == [
        "default.safetensors"
    ] * 2


def test_a_report_s_draft_is_not_named_by_the_process_id(numparity, tmp_path):
    """Containers and hosts that share a folder have the same ids."""
    script = 'echo theirs > results.json.$$.part; exec "$0" compare "$1" "$1" --json results.json'
    subprocess.run(["sh", "-c", script, numparity.path, RUN], cwd=tmp_path, check=True)
    assert [path.read_text() for path in tmp_path.glob("*.part")] == ["theirs\n"]
