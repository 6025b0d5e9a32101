"""Count false alarms and misses of `calibrated`, and of the usual rules on the same runs.

    calibrated.py BUILD corpus FOLDER...     folders that tests/data/gradients/make_corpus.py wrote
    calibrated.py BUILD decoder SEED...      runs bench_calibrated_suite

The rule was developed on seeds below 1021, which are counted apart. Each miss is set against the
noise, and against what any threshold could have done.
"""

import argparse
import json
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from separation import Metrics, Misses, ratios

FIRST_HELD_OUT = 1021
NO_VERDICT = 2


@dataclass
class Family:
    """The runs of one seed in one dtype."""

    seed: int
    dtype: str
    baseline: str
    reference: str
    noise: list[str]
    correct: dict[str, str] = field(default_factory=dict)
    buggy: dict[str, str] = field(default_factory=dict)

    def flags(self, *, reference: bool = True, noise: bool = True) -> list[str]:
        words = ["--compute", self.dtype, *["--reference", self.reference] * reference]
        return words + [word for path in self.noise * noise for word in ("--noise", path)]

    def label(self, name: str) -> str:
        return f"{name} in {self.dtype}, seed {self.seed}"


def corpus_families(folder: Path, dtypes: list[str]) -> Iterator[Family]:
    seed = int(re.findall(r"\d+", folder.name)[-1])
    for dtype in dtypes:
        runs = {path.stem: str(path) for path in (folder / dtype.replace("f32", "fp32")).glob("*")}
        if runs:
            noise, correct, buggy = (
                {name: path for name, path in sorted(runs.items()) if name.startswith(prefix)}
                for prefix in ("perturbed_", "good_", "bug_")
            )
            yield Family(
                seed, dtype, runs["baseline"], runs["reference"], [*noise.values()], correct, buggy
            )


def decoder_family(build: Path, size: str, seed: int, dtype: str, scratch: Path) -> Family:
    """The suite only records here: it judges a few small tensors, and keeps every run."""
    report = scratch / "suite.json"
    command = [str(build / "bin/bench_calibrated_suite"), "--keep"]
    command += ["--rule", "[{ignore: {}, reason: later}, {match: '*norm*', calibrated: {}}]"]
    command += ["--filter", f"decoder/{size}/*dtype={dtype}"]
    command += ["--seed", str(seed), "--run-dir", str(scratch), "--json", str(report)]
    subprocess.run(command, capture_output=True, check=False)
    family = None
    for test in json.loads(report.read_text())["tests"]:
        if test["status"] not in ("pass", "fail"):
            raise SystemExit(f"{test['name']}: {test['message']}")
        (note,) = [note for note in test["notes"] if "are kept" in note]
        baseline, run = shlex.split(note.split("numparity compare ")[1])[:2]
        noise = [f"{baseline}.noise{k}" for k in (1, 2, 3)]
        family = family or Family(seed, dtype, baseline, f"{baseline}.reference", noise)
        layout = test["name"].split("/")[2]
        (family.buggy if "bug=" in layout else family.correct)[layout.split("bug=")[-1]] = run
    assert family
    return family


def compare(build: Path, *words: str) -> tuple[int, dict[str, Any]]:
    with tempfile.NamedTemporaryFile("r", suffix=".json") as report:
        command = [str(build / "bin/numparity"), "compare", *words, "--json", report.name]
        status = subprocess.run(command, capture_output=True, check=False).returncode
        return status, json.loads(Path(report.name).read_text())["tests"][0]


def status_of(build: Path, *words: str) -> int:
    command = [str(build / "bin/numparity"), "compare", *words]
    return subprocess.run(command, capture_output=True, check=False).returncode


def metrics_of(test: dict[str, Any]) -> Metrics:
    return {each["name"]: each["metrics"] for each in test.get("tensors", []) if "metrics" in each}


def differences(build: Path, baseline: str, run: str) -> Metrics:
    return metrics_of(compare(build, baseline, run, "--cast", "--rule", "norm: {bound: 1e300}")[1])


def fails_usual_rules(metrics: Metrics, evidence: list[Metrics]) -> dict[str, bool]:
    """One comparison's metrics settle these. The reference comes first in the evidence."""
    nan = any(figures["candidate_non_finite"]["nan"] for figures in metrics.values())
    against_f64 = ratios(metrics, evidence[:1], "max_abs").values()
    against_perturbed = ratios(metrics, evidence[1:], "difference_norm").values()
    fails = {
        "PyTorch's defaults": any(figures["mismatched"] for figures in metrics.values()),
        "norm at 0.0829": any(float(each["rel_norm"]) > 0.0829 for each in metrics.values()),
        "3 x error against f64": max(against_f64, default=0) > 3,
        "8 x perturbation": max(against_perturbed, default=0) > 8,
    }
    return {rule: nan or out for rule, out in fails.items()}


@dataclass
class Score:
    build: Path
    every_rule: bool
    runs: Counter[tuple[str, bool]] = field(default_factory=Counter)
    wrong: dict[str, Counter[tuple[str, bool]]] = field(default_factory=dict)
    mistakes: list[str] = field(default_factory=list)
    kinds: Counter[str] = field(default_factory=Counter)
    misses: Misses = field(default_factory=Misses)

    def other_verdicts(self, family: Family, run: str) -> dict[str, int]:
        rules = {
            "atol = rtol = 0.1": ["--atol", "0.1", "--rtol", "0.1"],
            "calibrated, reference alone": family.flags(noise=False),
            "calibrated, noise alone": family.flags(reference=False),
        }
        return {
            rule: status_of(self.build, family.baseline, run, *flags)
            for rule, flags in rules.items()
            if self.every_rule
        }

    def diagnose(self, family: Family, name: str) -> None:
        """Under `bitwise`, every tensor of a correct run that differs at all gets a kind."""
        _, test = compare(self.build, family.baseline, family.correct[name], "--rule", "bitwise")
        for part in (test, *test.get("tensors", [])):
            kind = part.get("diagnosis", {}).get("kind")
            if kind and part is not test:
                self.kinds[kind] += 1
            if kind not in (None, "rounding", "unexplained"):
                self.mistakes.append(f"called {kind}: {part['name']} of {family.label(name)}")

    def add(self, family: Family) -> None:
        group = f"{family.dtype}, {'fitted' if family.seed < FIRST_HELD_OUT else 'held out'}"
        others = [family.reference, *family.noise]
        evidence = [differences(self.build, family.baseline, other) for other in others]
        for name, run in (family.correct | family.buggy).items():
            is_bug = name in family.buggy
            status, test = compare(self.build, family.baseline, run, *family.flags())
            metrics = metrics_of(test)
            statuses = {"calibrated": status, **fails_usual_rules(metrics, evidence)}
            self.runs[group, is_bug] += 1
            for rule, verdict in (statuses | self.other_verdicts(family, run)).items():
                self.wrong.setdefault(rule, Counter())[group, is_bug] += verdict != is_bug
            if status == NO_VERDICT:
                self.mistakes.append(f"no verdict: {family.label(name)}: {test['message']}")
            elif not is_bug:
                self.misses.add_correct(family.dtype, metrics, evidence)
                self.mistakes += [f"false alarm: {family.label(name)}"] * status
                self.diagnose(family, name)
            elif status == 0:
                self.misses.add_miss((name, family.dtype, family.seed), metrics, evidence)
            elif family.dtype == "f32":
                self.misses.add_in_f32(name, family.seed, metrics)

    def show(self) -> None:
        groups = sorted({group for group, _ in self.runs})
        print(f"{'false alarms / misses':30}" + "".join(f"{group:>18}" for group in groups))
        for rule, counts in ({"of correct / buggy runs": self.runs} | self.wrong).items():
            cells = (f"{counts[group, False]} / {counts[group, True]}" for group in groups)
            print(f"{rule:30}" + "".join(f"{cell:>18}" for cell in cells))
        kinds = ", ".join(f"{count} {kind}" for kind, count in self.kinds.most_common())
        print(f"the differing tensors of correct runs are called: {kinds}")
        for name in self.mistakes:
            print(name)
        self.misses.show()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("model", choices=("corpus", "decoder"))
    parser.add_argument("sources", nargs="+", metavar="FOLDER|SEED")
    parser.add_argument("--dtype", choices=("bf16", "f32"), help="one alone")
    parser.add_argument("--size", choices=("usual", "large"), default="usual", help="the decoder's")
    parser.add_argument("--every-rule", action="store_true", help="three more comparisons a run")
    options = parser.parse_args()
    dtypes = [options.dtype] if options.dtype else ["bf16", "f32"]
    score = Score(options.build, options.every_rule)
    for source in options.sources:
        if options.model == "corpus":
            for family in corpus_families(Path(source), dtypes):
                score.add(family)
            continue
        for dtype in dtypes:
            with tempfile.TemporaryDirectory() as scratch:
                runs = decoder_family(
                    options.build, options.size, int(source), dtype, Path(scratch)
                )
                score.add(runs)
    score.show()


if __name__ == "__main__":
    main()
