"""Count the false alarms and misses of `calibrated` on the folders that make_runs.py wrote.

    score.py BUILD FOLDER...

A bug is due if its own effect is 3 times the noise in a tensor of 1,000 elements or more, or 20
times in a smaller one. Beside the real bugs, a fault of just that size is planted in every tensor
of one correct run, where it counts as caught only if that tensor fails by its own figures. It is
even noise, a scale error, or noise in the first eighth of the tensor.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

EVIDENCE = {
    "all": ("reference", "perturbed_0", "perturbed_1", "perturbed_2"),
    "reference": ("reference",),
    "perturbed": ("perturbed_0", "perturbed_1", "perturbed_2"),
}
LARGE, DUE_IF_LARGE, DUE_IF_SMALL = 1000, 3, 20


def least_due(folder: Path) -> dict[str, float]:
    """The norm of the smallest effect that is due in each tensor. Storing a value is noise too."""
    baseline = load_file(folder / "baseline.safetensors")
    noise = {
        k: float(v.double().norm()) * torch.finfo(v.dtype).eps / 2 for k, v in baseline.items()
    }
    for run in EVIDENCE["all"]:
        weight = 2**0.5 if run == "reference" else 1
        for name, values in load_file(folder / f"{run}.safetensors").items():
            difference = float((values.double() - baseline[name].double()).norm())
            noise[name] = max(noise[name], weight * difference)
    due = {k: DUE_IF_LARGE if v.numel() >= LARGE else DUE_IF_SMALL for k, v in baseline.items()}
    return {name: due[name] * size for name, size in noise.items() if size > 0}


def is_beyond_limit(tensor: dict[str, Any]) -> bool:
    return "explain" in tensor.get("weakness", "")


def kind_of_pass(tensor: dict[str, Any]) -> str:
    """By its own figures, since a tensor that the shared criteria fail is no longer weak."""
    is_weak = is_beyond_limit(tensor) or float(tensor.get("detectable_scale", 0)) >= 1
    return "weak" if is_weak else "passes"


def way_of(fault: str, values: torch.Tensor) -> torch.Tensor:
    if fault == "scale":
        return values
    way = torch.randn_like(values)
    if fault == "local":
        way.view(-1)[max(way.numel() // 8, 1) :] = 0
    return way


@dataclass
class Score:
    command: str
    evidence: str
    updates: bool
    unvouched: bool
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    mistakes: list[str] = field(default_factory=list)

    def compare(self, folder: Path, run: Path, evidence: str = "") -> dict[str, Any]:
        compute = folder.name.split("-")[2].replace("autocast", "bf16")
        words = [self.command, "compare", f"{folder}/baseline.safetensors", str(run)]
        for name in EVIDENCE[evidence or self.evidence]:
            words += ["--reference" if name == "reference" else "--noise"]
            words += [f"{folder}/{name}.safetensors"]
        words += ["--initial", f"{folder}/initial.safetensors"] * self.updates
        words += ["--perturbed"] * (not self.unvouched)
        with tempfile.NamedTemporaryFile(suffix=".json") as report:
            words += ["--compute", compute, "--json", report.name]
            subprocess.run(words, capture_output=True, check=False)
            test: dict[str, Any] = json.loads(Path(report.name).read_text())["tests"][0]
        return test

    def add_correct(self, folder: Path, run: Path, counts: Counter[str]) -> None:
        test = self.compare(folder, run)
        tensors = test.get("tensors", [])
        counts["correct runs"] += 1
        if test["status"] == "pass":
            counts["of those, bitwise equal"] += not any(t["metrics"]["differing"] for t in tensors)
            counts["of those, beyond a limit"] += any(map(is_beyond_limit, tensors))
            return
        if self.evidence == "all":
            less = [self.compare(folder, run, each) for each in ("reference", "perturbed")]
            counts["pass with less evidence"] += any(each["status"] == "pass" for each in less)
        counts["false alarms" if test["status"] == "fail" else "refusals"] += 1
        failed = [f"{t['name']}: {t['message']}" for t in tensors if t["status"] == "fail"]
        why = failed[0] if test["status"] == "fail" else test["message"]
        self.mistakes.append(f"{test['status']}: {run}: {why}")

    def add_bugs(self, folder: Path, due: dict[str, float], counts: Counter[str]) -> None:
        for bug, effects in json.loads((folder / "effects.json").read_text()).items():
            size = max(effects[name] / least for name, least in due.items())
            test = self.compare(folder, folder / f"{bug}.safetensors")
            status = test["status"]
            kind = "due" if size >= 1 else "lesser"
            counts[f"{kind} bugs"] += 1
            counts[f"{kind} bugs that pass"] += status == "pass"
            counts["bugs without a verdict"] += status == "error"
            if size >= 1 and status == "pass":
                self.mistakes.append(f"miss: {folder}/{bug}: {size:.3g} times what is due")
            elif status == "error":
                self.mistakes.append(f"no verdict: {folder}/{bug}: {test['message']}")

    def add_planted(self, folder: Path, due: dict[str, float], counts: Counter[str]) -> None:
        correct = load_file(min(folder.glob("good_*")))
        torch.manual_seed(0)
        for fault in ("noise", "scale", "local"):
            planted = dict(correct)
            for name, size in due.items():
                values = correct[name].double()
                way = way_of(fault, values)
                planted[name] = (values + way * size / way.norm()).to(correct[name].dtype)
            with tempfile.NamedTemporaryFile(suffix=".safetensors") as file:
                save_file(planted, file.name)
                test = self.compare(folder, Path(file.name))
            for tensor in (each for each in test["tensors"] if each["name"] in due):
                own = tensor["status"] == "fail" and "shared" not in tensor["criterion"]
                counts[f"planted {fault}"] += 1
                counts[f"planted {fault}: {kind_of_pass(tensor)}"] += not own

    def add(self, folder: Path) -> None:
        counts = self.counts.setdefault(folder.name.split("-")[2], Counter())
        counts["baselines"] += 1
        for run in sorted(folder.glob("good_*")):
            self.add_correct(folder, run, counts)
        due = least_due(folder)
        self.add_bugs(folder, due, counts)
        self.add_planted(folder, due, counts)

    def show(self) -> None:
        rows = sorted({row for counts in self.counts.values() for row in counts})
        print(" " * 26 + "".join(f"{name:>10}" for name in [*self.counts, "all"]))
        for row in rows:
            cells = [counts[row] for counts in self.counts.values()]
            print(f"{row:26}" + "".join(f"{cell:10}" for cell in [*cells, sum(cells)]))
        print(*self.mistakes, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="a build or an installation")
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--evidence", choices=EVIDENCE, default="all")
    parser.add_argument("--initial", action="store_true", help="judge updates; for training alone")
    parser.add_argument("--unvouched", action="store_true", help="leave out --perturbed")
    options = parser.parse_args()
    command = str(options.build / "bin/numparity")
    score = Score(command, options.evidence, options.initial, options.unvouched)
    for folder in options.folders:
        score.add(folder)
    score.show()


if __name__ == "__main__":
    main()
