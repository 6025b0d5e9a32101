"""Set the verdicts of `calibrated` on digests beside those in full, on make_runs.py's folders.

digests.py BUILD FOLDER...
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

TARGET = 0.2


def compare(command: Path, folder: Path, run: Path, compute: str, report: Path) -> Any:
    words: list[str | Path] = [
        command,
        "compare",
        folder / "baseline.safetensors",
        folder / run.name,
    ]
    words += [f"--reference={folder}/reference.safetensors", f"--compute={compute}", "--perturbed"]
    words += [f"--noise={each}" for each in sorted(folder.glob("perturbed_*"))]
    words += [f"--initial={each}" for each in folder.glob("initial.*")]
    subprocess.run([*words, f"--json={report}"], capture_output=True, check=False)
    return json.loads(report.read_text())["tests"][0]


def errors_of(run: Path, full: Any, estimated: Any) -> list[float]:
    """Prints those that miss the target."""
    errors = []
    for exact, other in zip(full["tensors"], estimated["tensors"], strict=False):
        if not other.get("metrics", {}).get("estimated") or exact["metrics"].get("masked"):
            continue
        norm, estimate = (float(each["metrics"]["difference_norm"]) for each in (exact, other))
        errors += [abs(estimate / norm - 1)] if norm > 0 else []
        if norm > 0 and errors[-1] > TARGET:
            print(f"{run}: {exact['name']}: {norm:.3g} is estimated as {estimate:.3g}")
    return errors


def main(build: str, *folders: str) -> None:
    command = Path(build, "bin/numparity")
    counts: Counter[tuple[str, str, str]] = Counter()
    errors: list[float] = []
    for folder in map(Path, folders):
        compute = folder.name.split("-")[2].replace("autocast", "bf16")
        with tempfile.TemporaryDirectory() as name:
            digests, report = Path(name), Path(name, "report.json")
            for run in folder.glob("*.safetensors"):
                subprocess.run([command, "digest", run, "--output", digests / run.name], check=True)
            for run in [*folder.glob("good_*"), *folder.glob("bug_*")]:
                full, estimated = (
                    compare(command, each, run, compute, report) for each in (folder, digests)
                )
                counts[run.name.partition("_")[0], full["status"], estimated["status"]] += 1
                errors += errors_of(run, full, estimated)
                if full["status"] != estimated["status"]:
                    causes = [t for t in estimated["tensors"] if t["status"] == estimated["status"]]
                    print(f"{run}: {causes[0]['name']}: {causes[0].get('message', 'passes')}")
    for (kind, in_full, on_digests), count in sorted(counts.items()):
        print(f"{count} {kind} runs: {in_full} in full, {on_digests} on digests")
    far = sorted(error for error in errors if error > 0.13)
    print(f"{len(far)} of {len(errors)} estimates are over 13% off:", *(f"{e:.0%}" for e in far))


if __name__ == "__main__":
    main(*sys.argv[1:])
