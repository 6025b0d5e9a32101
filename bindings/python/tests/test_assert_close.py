"""assert_close against PyTorch's own, and each difference that the manual lists."""

import inspect
import math
import os
import random
import warnings

import numparity
import numpy as np
import pytest
import torch
from numparity import NoVerdict, ParityWarning, assert_close

pytestmark = [
    pytest.mark.filterwarnings("ignore::numparity.ParityWarning"),
    pytest.mark.filterwarnings("ignore:.*(beta state|prototype|deprecated|invariant).*"),
]
SEED = int(os.environ.get("SELFTEST_SEED", "0"))
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
DTYPES = [*FLOATS, torch.complex64, torch.complex128, torch.int16, torch.int64, torch.bool]
SPECIAL = [math.nan, math.inf, -math.inf, 0.0, -0.0]
NUDGES = [0, 0, 1e-9, 1e-6, 1e-4, 1e-2, 0.3, 2]


def outcome(function, actual, expected, **options):
    try:
        function(actual, expected, **options)
    except AssertionError:
        return "fail"
    except (TypeError, ValueError) as error:
        return "TypeError" if isinstance(error, TypeError) else "ValueError"
    return "pass"


def agree(actual, expected, **options):
    ours = outcome(assert_close, actual, expected, **options)
    assert ours == outcome(torch.testing.assert_close, actual, expected, **options)
    return ours


def draw_options(rng):
    flags = ["equal_nan", "check_dtype", "check_stride", "allow_subclasses"]
    options = {flag: rng.random() < 0.5 for flag in flags if rng.random() < 0.4}
    if rng.random() < 0.6:
        options["rtol"] = rng.choice([0, 1e-6, 1e-3, 0.11])
        options["atol"] = rng.choice([0, 1e-8, 1e-3, 1.5])
    return options


def draw_tensors(rng):
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    shape = [rng.choice([0, 1, 2, 3, 3, 7, 7, 33]) for _ in range(rng.randrange(4))]
    dtype = rng.choice(DTYPES)
    other = rng.choice(DTYPES) if rng.random() < 0.2 else dtype
    wide = torch.complex128 if dtype.is_complex and other.is_complex else torch.float64
    expected = torch.randn(shape, generator=generator, dtype=wide) * rng.choice([1e-6, 1, 30])
    actual = expected.clone()
    if expected.numel():
        at = rng.randrange(expected.numel())
        actual.view(-1)[at] += rng.choice(NUDGES) * rng.choice([1, actual.view(-1)[at]])
        if rng.random() < 0.2 and dtype in FLOATS and other in FLOATS:
            special = expected.view(-1)[at] = rng.choice(SPECIAL)
            actual.view(-1)[at] = rng.choice([special, special, *SPECIAL])
    actual, expected = actual.to(other), expected.to(dtype)
    if actual.ndim > 1 and rng.random() < 0.3:
        actual = actual.mT.contiguous().mT
    if rng.random() < 0.03:
        actual = actual[None]
    if other in FLOATS and rng.random() < 0.1:
        actual = torch.nn.Parameter(actual)
    return actual, expected


def draw_numbers(rng):
    kind = rng.choice([int, float, float, complex, np.float32, np.int32])
    other = rng.choice([int, float, complex]) if rng.random() < 0.2 else kind
    if kind is other is float and rng.random() < 0.3:
        return rng.choice(SPECIAL), rng.choice(SPECIAL)
    expected = rng.choice([0, 1, 0.5, rng.gauss(0, 100)])
    return other(expected + rng.choice(NUDGES)), kind(expected)


def draw_values(rng, depth=0):
    choice = rng.random()
    if choice < 0.15 and depth < 2:
        pairs = [draw_values(rng, depth + 1) for _ in range(rng.randrange(4))]
        actual, expected = [a for a, _ in pairs], [e for _, e in pairs]
        actual = actual[1:] if rng.random() < 0.1 else actual
        if rng.random() < 0.5:
            return dict(enumerate(actual)), dict(enumerate(expected))
        return tuple(actual), expected
    if choice < 0.2:
        return rng.choice([(None, None), (None, 1.0), (True, True), (True, False)])
    return draw_numbers(rng) if choice < 0.45 else draw_tensors(rng)


def in_double(value, other):
    """What PyTorch would say if its own test did not round."""
    if isinstance(value, dict):
        return {key: in_double(item, other[key]) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [in_double(*items) for items in zip(value, other, strict=True)]
    if not isinstance(value, torch.Tensor):
        return value
    return value.to(torch.complex128 if value.is_complex() or other.is_complex() else torch.float64)


def test_the_verdicts_are_pytorchs():
    counts, rounded = {}, 0
    for case in range(6000):
        rng = random.Random(f"{SEED}/{case}")
        (actual, expected), options = draw_values(rng), draw_options(rng)
        ours = outcome(assert_close, actual, expected, **options)
        theirs = outcome(torch.testing.assert_close, actual, expected, **options)
        counts[theirs] = counts.get(theirs, 0) + 1
        if {ours, theirs} == {"fail", "TypeError"} and isinstance(actual, dict | tuple):
            continue  # it has two faults, and each names the one that it meets first
        if ours != theirs and "rtol" in options:
            rounded += 1
            wide = in_double(actual, expected), in_double(expected, actual)
            theirs = outcome(torch.testing.assert_close, *wide, **options)
        assert ours == theirs, f"case {case}: {actual!r}, {expected!r}, {options}"
    assert min(counts["pass"], counts["fail"]) > 1500 and counts["TypeError"] > 10
    assert rounded < 30


def test_the_signature_is_pytorchs():
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert parameters(assert_close) == parameters(torch.testing.assert_close)


ONE = torch.ones(2, 2)
EYE = torch.eye(2)


def quantized(tensor):
    return torch.quantize_per_tensor(tensor, 0.1, 0, torch.qint8)


def jagged(*rows):
    return torch.nested.nested_tensor([torch.tensor(row) for row in rows], layout=torch.jagged)


@pytest.mark.parametrize(
    ("make", "options", "verdict"),
    [
        (lambda: (EYE.to_sparse(), EYE.to_sparse()), {}, "pass"),
        (lambda: (EYE.to_sparse(), (2 * EYE).to_sparse()), {}, "fail"),
        (lambda: (EYE.to_sparse(), EYE.flip(0).to_sparse()), {"rtol": 9, "atol": 9}, "fail"),
        (lambda: (EYE.to_sparse_csr(), EYE.to_sparse_csr()), {}, "pass"),
        (lambda: (EYE.to_sparse_csc(), EYE.flip(0).to_sparse_csc()), {}, "fail"),
        (lambda: (EYE.to_sparse(), EYE), {}, "fail"),
        (lambda: (EYE.to_sparse(), EYE), {"check_layout": False}, "pass"),
        (lambda: (quantized(ONE), quantized(ONE)), {}, "pass"),
        (lambda: (quantized(ONE), quantized(EYE)), {}, "fail"),
        (lambda: (quantized(ONE), ONE), {"check_dtype": False}, "fail"),
        (lambda: (ONE.to("meta"), ONE.to("meta")), {}, "pass"),
        (lambda: (ONE.to("meta"), ONE), {}, "fail"),
        (lambda: ((ONE * 1j).conj(), ONE * 1j), {}, "fail"),
        (lambda: ((ONE * 1j).conj(), ONE * -1j), {}, "pass"),
        (lambda: ((ONE * 1j).conj().imag, ONE), {}, "fail"),
        (lambda: (torch.ones(1).expand(2, 2), ONE), {}, "pass"),
        (lambda: (torch.ones(1).expand(2, 2), EYE), {}, "fail"),
        (lambda: (np.eye(2).T, np.eye(2)), {"check_stride": True}, "fail"),
        (lambda: (np.eye(2, dtype="f4"), np.eye(2)), {}, "fail"),
        (lambda: (np.eye(2, dtype="f4"), np.eye(2)), {"check_dtype": False}, "pass"),
        (lambda: (np.arange(3) + 1, np.arange(3)), {"rtol": 0, "atol": 1}, "pass"),
        (lambda: ({"n*": 4, "x": 1.0}, {"n*": 3, "x": 1.5}), {"rtol": 0, "atol": 1}, "pass"),
        (lambda: ({"*": 4, "ok": True}, {"*": 3, "ok": False}), {"rtol": 0, "atol": 1}, "fail"),
        (lambda: ([1 + 1e-9, 2.0], [1, 2.0]), {"check_dtype": False}, "pass"),
        (lambda: (2**70, 2**70), {}, "pass"),
        (lambda: (2**70 + 1, 2**70), {}, "fail"),
        (lambda: (2**60 + 2, 2**60), {"rtol": 0, "atol": 1}, "fail"),
        (lambda: (2**60 + 2, 2**60), {"rtol": 1e-3, "atol": 0}, "pass"),
        (lambda: (ONE, 5 * ONE), {"rtol": 0, "atol": math.inf}, "pass"),
        (lambda: (range(3), [0, 1, 2]), {}, "pass"),
        (lambda: ({1: 1.0, "1": 2.0}, {1: 1.0, "1": 2.0}), {}, "pass"),
        (lambda: ({1: 1.0, "1": 2.0}, {1: 1.0, "1": 3.0}), {}, "fail"),
        (lambda: ({"w": ONE}, {"w": ONE, "loss": 1.0}), {}, "fail"),
        (lambda: ({"0": ONE}, [ONE]), {}, "TypeError"),
        (lambda: ("a", "a"), {}, "TypeError"),
        (lambda: (torch.tensor(1.0), 1.0), {}, "TypeError"),
        (lambda: (ONE, ONE), {"rtol": 1}, "ValueError"),
    ],
)
def test_unusual_values(make, options, verdict):
    assert agree(*make(), **options) == verdict


def test_a_failure_is_the_diagnosis_and_msg_replaces_it():
    expected = {"a": ONE, "b": torch.arange(50.0)}
    actual = {"a": ONE.clone(), "b": 2 * expected["b"]}
    with pytest.raises(AssertionError, match=r"(?s)Only b differs.*2\.000 ×"):
        assert_close(actual, expected)
    with pytest.raises(AssertionError, match="^mine$"):
        assert_close(actual, expected, msg="mine")
    with pytest.raises(AssertionError, match=r"^<The shapes .*item \['a'\]\[0\].*>$"):
        assert_close({"a": [ONE]}, {"a": [ONE[0]]}, msg=lambda text: f"<{text}>")


@pytest.mark.parametrize(
    "options", [{"atol": 1}, {"rtol": -1, "atol": 0}, {"rtol": math.nan, "atol": 0}]
)
def test_bad_tolerances_give_no_verdict(options):
    with pytest.raises(NoVerdict, match="rtol") as raised:
        assert_close(ONE, ONE, **options)
    assert not isinstance(raised.value, AssertionError)


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (torch.zeros(9), torch.full([9], 1e-6), "zero"),
        ({}, {}, "nothing was compared"),
        (torch.empty(0), torch.empty(0), "nothing was compared"),
        (ONE.to("meta"), ONE.to("meta"), "meta"),
        (ONE, ONE, "same memory"),
    ],
)
def test_a_pass_that_proves_little_warns_at_the_callers_line(actual, expected, words):
    with pytest.warns(ParityWarning, match=words) as caught:
        assert_close(actual, expected)
    assert caught[0].filename == __file__


def test_an_ordinary_pass_is_silent():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_close({"w": ONE + 1e-7, "n": 3, "g": None}, {"w": ONE, "n": 3, "g": None})


def test_the_deliberate_differences():
    assert_close(np.ones((2, 2), "f4"), ONE)
    assert outcome(assert_close, np.eye(2, dtype="f4"), ONE) == "fail"

    eighths = [torch.tensor([value]).to(torch.float8_e4m3fn) for value in (1.125, 1.0)]
    assert_close(*eighths, rtol=0.2, atol=0)
    assert outcome(assert_close, *eighths) == "fail"

    # In bf16, this limit rounds up to the difference.
    close = torch.tensor([1.0078125]).bfloat16(), torch.tensor([1.0]).bfloat16()
    assert outcome(torch.testing.assert_close, *close, rtol=0.00781, atol=0) == "pass"
    assert outcome(assert_close, *close, rtol=0.00781, atol=0) == "fail"

    large = torch.tensor([2**60 + 2]), torch.tensor([2**60])
    assert [outcome(assert_close, *large, rtol=0, atol=atol) for atol in (1, 2)] == ["fail", "pass"]

    assert_close(jagged([1.0], [2.0, 3.0]), jagged([1.0], [2.0, 3.0]))
    assert outcome(assert_close, jagged([1.0, 2.0], [3.0]), jagged([1.0], [2.0, 3.0])) == "fail"

    halves = [numparity.Shard(ONE[:1], rank, (2, 2), (rank, 0)) for rank in range(2)]
    assert_close(numparity.Sharded(halves), ONE)
    assert outcome(assert_close, numparity.Sharded(halves[:1]), ONE) == "fail"


@pytest.mark.parametrize("nothing", [None, {"grad": None}])
def test_none_alone_compares_nothing(nothing):
    with pytest.warns(ParityWarning, match="nothing was compared"):
        assert_close(nothing, nothing)
