"""`calibrated` on slices of real runs of trained encoders."""

from itertools import combinations

import pytest
from harness import ROOT

DATA = ROOT / "tests/data/trained"
EVIDENCE = ["reference", "perturbed_0", "perturbed_1", "perturbed_2"]
KINDS = {
    "gradients-bf16": ["--compute", "bf16"],
    "gradients-f32": [],
    "training-autocast": ["--compute", "bf16"],
    "queries": ["--compute", "bf16"],
}


@pytest.fixture(params=KINDS)
def folder(request):
    return DATA / request.param


def compare(numparity, run, *flags, evidence=EVIDENCE, status):
    for name in evidence:
        role = "--reference" if name == "reference" else "--noise"
        flags += (role, run.with_stem(name))
    flags += tuple(KINDS[run.parent.name])
    return numparity("compare", run.with_stem("baseline"), run, *flags, status=status)


def runs(folder, label):
    found = sorted(folder.glob(f"{label}_*"))
    assert len(found) >= 2
    return found


def test_correct_runs_pass_with_more_evidence_or_less(numparity, folder):
    correct = runs(folder, "good")
    for run in correct:
        others = [other.stem for other in correct if other != run]
        fewer = [["reference", *some] for some in combinations(EVIDENCE[1:], 2)]
        for evidence in (*fewer, EVIDENCE, EVIDENCE + others):
            compare(numparity, run, evidence=evidence, status=0)


def test_bugs_fail(numparity, folder):
    for run in runs(folder, "bug"):
        compare(numparity, run, status=1)


def test_the_queries_are_more_than_three_times_as_noisy_as_their_evidence(numparity):
    flags = ["--json", "results.json"]
    outcome = compare(numparity, DATA / "queries/good_ddp.safetensors", *flags, status=0)
    (tensor,) = outcome.results["tests"][0]["tensors"]
    assert tensor["metrics"]["rel_norm"] > 3 * tensor["details"]["noise"]
    assert "more than the evidence explains" in tensor["weakness"]


@pytest.mark.parametrize("kind", ["training-autocast", "queries"])
def test_updates(numparity, kind):
    folder = DATA / kind
    initial = folder / "initial.safetensors"
    for run in runs(folder, "good"):
        compare(numparity, run, "--initial", initial, status=0)
    for run in runs(folder, "bug"):
        compare(numparity, run, "--initial", initial, status=1)
    compare(numparity, initial, status=1)
