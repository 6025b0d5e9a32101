"""For tests of `calibrated`: a made-up model whose runs differ by noise of a known size."""

import functools
import random

import pytest
from tensors import save

ROWS, COLUMNS, TENSORS, NOISE = 24, 32, 10, 0.01
REFERENCE = ["--reference", "reference.safetensors"]
NOISE_RUNS = [word for k in range(3) for word in ("--noise", f"noise{k}.safetensors")]
EVIDENCE = REFERENCE + NOISE_RUNS


@functools.cache
def normals(seed):
    generator = random.Random(seed)
    return [generator.gauss(0, 1) for _ in range(ROWS * COLUMNS)]


def run(seed, noise=NOISE):
    """Every fourth row is eight times as large as the others, and so is its noise."""
    sizes = [8 if i // COLUMNS % 4 == 0 else 1 for i in range(ROWS * COLUMNS)]
    return {
        f"t{t}": [
            size * (x + noise * e)
            for size, x, e in zip(sizes, normals(f"t{t}"), normals(f"{seed}{t}"), strict=True)
        ]
        for t in range(TENSORS)
    }


def scaled(tensors, factor):
    return {name: [x * factor for x in values] for name, values in tensors.items()}


@pytest.fixture(name="write")
def write_fixture(tmp_path):
    def write(name, tensors, dtype="F32", shape=(ROWS, COLUMNS)):
        save(tmp_path / f"{name}.safetensors", tensors, dtype, list(shape))

    return write


@pytest.fixture(name="compare")
def compare_fixture(numparity, write):
    write("baseline", run("baseline"))
    write("reference", run("reference", 0), "F64")
    for k in range(3):
        write(f"noise{k}", run(f"noise{k}"))

    def compare(candidate, *flags, status, dtype="F32", shape=(ROWS, COLUMNS), compute="bf16"):
        write("candidate", candidate, dtype, shape)
        files = ["baseline.safetensors", "candidate.safetensors"]
        stated = ["--compute", compute] if compute else []
        return numparity.reported("compare", *files, *flags, *stated, status=status)

    return compare


def tensors_of(outcome):
    return outcome.results["tests"][0]["tensors"]


def failures(outcome):
    return {t["name"]: t["criterion"] for t in tensors_of(outcome) if t["status"] == "fail"}
