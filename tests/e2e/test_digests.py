"""numparity digest, and comparing with digests in place of runs."""

import numpy as np
import pytest
from arrays import BITWISE, statuses
from harness import ROOT

SAMPLE = ROOT / "tests/data/digests/v1"
FILL = np.float32(9.97e36)


def normal(seed, shape=(200, 300)):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


X = normal(0)


def noisy(size, seed=1, base=X):
    return (base + size * normal(seed, base.shape)).astype(base.dtype)


def norm(bound):
    return "--rule", f"norm: {{bound: {bound}}}"


def first_tensor(outcome):
    return outcome.results["tests"][0]["tensors"][0]


@pytest.fixture
def full(tmp_path):
    def write(name, x=None, **more):
        np.savez(tmp_path / f"{name}.npz", **({} if x is None else {"x": x}), **more)
        return f"{name}.npz"

    return write


@pytest.fixture
def digest(numparity, full):
    def write(name, x=None, *flags, **more):
        numparity("digest", full(name, x, **more), "--output", f"{name}.digests", *flags, status=0)
        return f"{name}.digests"

    return write


def test_a_tensor_takes_at_most_10_kb_and_a_small_one_stays_whole(numparity, digest, tmp_path):
    assert (tmp_path / digest("a", X)).stat().st_size <= 10_000
    listing = numparity("inspect", digest("b", X, small=X[0]), status=0).stdout
    assert listing.count("digest of 1024 buckets") == 1
    changed = digest("c", X, small=X[0] + (np.arange(300) == 7))
    assert "at [7]" in numparity("compare", "b.digests", changed, "--cast", status=1).stdout


def test_either_side_or_both_give_one_estimate(numparity, digest, full):
    digest("a", X), digest("b", noisy(1e-3))
    figures = [
        first_tensor(numparity.reported("compare", f"a.{a}", f"b.{b}", *norm(0.01), status=0))
        for a, b in [("digests", "npz"), ("npz", "digests"), ("digests", "digests")]
    ]
    metrics = figures[0]["metrics"]
    assert all(each["metrics"] == metrics for each in figures)
    assert metrics["estimated"] and metrics["accuracy"] == 0.13
    assert metrics["rel_norm"] == pytest.approx(1e-3, rel=0.1)
    assert not {"max_abs", "max_ulp", "differing", "mismatched"} & metrics.keys()


@pytest.mark.parametrize("bound, status", [(0.01, 0), (1e-4, 1)])
def test_every_report_says_that_it_is_an_estimate(numparity, digest, tmp_path, bound, status):
    reports = ["--html=r.html", "--markdown=r.md", "--junit=r.xml", "--json=r.json", "--verbose"]
    pair = digest("a", X), digest("b", noisy(1e-3))
    printed = numparity("compare", *pair, *norm(bound), *reports, status=status).stdout
    again = numparity("report", "r.json", "--verbose", status=status).stdout
    for text in [printed, again, *(path.read_text() for path in tmp_path.glob("r.*"))]:
        assert "to within 13%" in text and "identical" not in text.partition("<script")[0]
    assert "≈0.00" in printed and "≈0.00" in again


def test_near_the_limit_is_no_verdict_unless_another_tensor_fails(numparity, digest):
    pair = digest("a", X, y=X), digest("b", noisy(1e-3), y=X)
    for bound in 0.95e-3, 1.05e-3:
        assert "more --buckets" in numparity("compare", *pair, *norm(bound), status=2).stdout
    finer = [
        digest(*each, "--buckets=65536")
        for each in [("c", normal(0, 2**20)), ("d", noisy(1e-3, 1, normal(0, 2**20)))]
    ]
    numparity("compare", *finer, *norm(0.95e-3), status=1)
    numparity("compare", *finer, *norm(1.05e-3), status=0)
    both = digest("e", noisy(1e-3), y=2 * X)
    outcome = numparity.reported("compare", pair[0], both, *norm(1e-3), status=1)
    assert statuses(outcome) == {"x": "skip", "y": "fail"}
    assert "Only y differs. The candidate is 2.000 × the baseline" in outcome.stdout


def test_a_limit_below_the_sketch_s_rounding_is_no_verdict(numparity, digest):
    wide = X.astype(np.float64) / 3
    pair = digest("a", wide), digest("b", np.nextafter(wide, 9))
    assert "own rounding" in numparity("compare", *pair, *norm(1e-15), status=2).stdout
    numparity("compare", *pair, *norm(1e-12), status=0)
    numparity("compare", *pair, *BITWISE, status=1)


RULES = ["fixed: {}", "fixed: {atol: 1, outliers: 1%}", "ulp: {max: 9}", "logits: {kl: 1}"]


@pytest.mark.parametrize("rule", [*RULES, "reduction: {terms: 8}"])
def test_a_rule_that_needs_elements_passes_only_equal_hashes(numparity, digest, rule):
    a, b = digest("a", X), digest("b", np.nextafter(X, 9))
    assert "identical" in numparity("compare", a, "a.npz", "--rule", rule, status=0).stdout
    assert "judge by `norm`" in numparity("compare", a, b, "--rule", rule, status=2).stdout


def test_the_default_rule_fails_what_must_be_outside_it(numparity, digest):
    a, peak = digest("a", X), X.copy()
    assert "root mean square" in numparity("compare", a, digest("b", noisy(1e-3)), status=1).stdout
    peak.flat[X.argmax()] += 1e-3
    assert "extremes differ" in numparity("compare", a, digest("c", peak), status=1).stdout


def test_bitwise_sees_a_zero_s_sign_and_a_nan_s_bits(numparity, digest):
    def with_bits(bits):
        x = X.copy()
        x.view(np.uint32)[5, 5] = bits
        return digest(str(bits), x)

    numparity("compare", with_bits(0), with_bits(0x80000000), *BITWISE, status=1)
    numparity("compare", with_bits(0x7FC00000), with_bits(0x7FC00001), *BITWISE, status=1)
    numparity("compare", with_bits(0x7FC00000), f"{0x7FC00000}.npz", *BITWISE, status=0)


def test_non_finite_values_compare_by_place(numparity, digest):
    def holding(name, value, place):
        x = noisy(1e-6, place)
        x.flat[place] = value
        return digest(name, x)

    rule = "--rule", "{norm: {bound: 1e-3}, equal_nan: true}"
    nan = holding("a", np.nan, 7)
    numparity("compare", nan, holding("b", np.nan, 8), *rule, status=1)
    numparity("compare", holding("c", np.inf, 7), holding("d", -np.inf, 7), *rule, status=1)
    numparity("compare", nan, nan, *rule, status=0)
    assert "equal_nan" in numparity("compare", nan, nan, *norm(1e-3), status=1).stdout


def filled(x, fill, step):
    x = x.copy()
    if step > 0:
        x.flat[::step] = fill
    else:
        x.flat[np.arange(x.size) % -step > 0] = fill
    return x


@pytest.mark.parametrize(
    "fill, step",
    [(FILL, 3), (FILL, 10**6), (1e9, 10**6), (-1e4, 50), (-100, 2), (FILL, -20000), (-40, -4)],
)
def test_large_values_never_hide_the_rest(numparity, digest, fill, step):
    a, b = filled(X, fill, step), filled(2 * X, fill, step)
    outcome = numparity("compare", digest("a", a), digest("b", b), *norm(0.03), status=2)
    assert "--mask" in outcome.stdout
    mask = f"--mask={fill}"
    outcome = numparity("compare", digest("c", a, mask), "b.npz", *norm(0.03), status=1)
    assert "masked elements were not compared" in outcome.stdout


FILLED = {
    "close above the rest": lambda x: filled(2.5 * x, -100, 2),
    "next to the rest": lambda x: filled(400 + x, 999, -10),
    "above peaks": lambda x: filled(filled(x * 1e-6, 1, 1000), 1e9, 10**6),
    "of two sizes": lambda x: filled(filled(x, -999, 2), 1e20, 7),
    "small": lambda x: filled(x * 1e-3, -9.99, 2),
    "added up": lambda x: x + filled(0 * X, -1e4, 2) + filled(0 * X, -1e4, 3),
    "beside zeros": lambda x: filled(x - X, -1e9, 2),
}


@pytest.mark.parametrize("kind", FILLED)
def test_fill_values_of_other_kinds(numparity, digest, kind):
    a, b = (FILLED[kind](x) for x in (X, -X))
    bound = 2 * np.linalg.norm(a - b) / np.linalg.norm(a.astype(float))
    outcome = numparity("compare", digest("a", a), digest("b", b), *norm(bound), status=2)
    assert "--mask" in outcome.stdout


def test_ordinary_values_of_any_size_are_not_taken_for_fill(numparity, digest):
    uniform = np.random.default_rng(3).random(X.shape, np.float32)
    kinds = [X, uniform, X**4, np.exp(5 * X), X / (abs(X) + 1e-3), (X > 0) * (9 + uniform)]
    tensors = {
        f"{i}_{n}": x * np.float32(10**n) for i, x in enumerate(kinds) for n in range(-9, 16, 3)
    }
    other = {name: x * (1 + 5e-4 * normal(1)) for name, x in tensors.items()}
    numparity("compare", digest("a", **tensors), digest("b", **other), *norm(1e-3), status=0)


def test_a_few_exact_values_do_not_hide_small_ones(numparity, digest):
    a = digest("a", filled(X * 1e-6, 1, 5000))
    numparity("compare", a, digest("b", filled(X * 2e-6, 1, 5000)), *norm(1e-3), status=2)
    numparity("compare", a, digest("c", filled(noisy(1e-5) * 1e-6, 1, 5000)), *norm(1e-3), status=0)
    slight = digest("d", filled(noisy(4e-3) * 1e-6, 1, 5000))
    assert "carry the norm" in numparity("compare", a, slight, *norm(1e-3), status=0).stdout


def test_digests_say_where_large_values_carry_the_norm(numparity, digest):
    frozen = np.arange(X.size).reshape(X.shape) % 4 > 0
    a, b = (np.where(frozen, 1000 * X, x) for x in (X, -X))
    done = numparity("compare", digest("a", a), digest("b", b), *norm(0.02), status=0)
    assert "carry the norm" in done.stdout


def test_masks_compare_by_place_and_cannot_be_added_later(numparity, digest):
    a = digest("a", filled(X, -999, 3), "--mask=-999")
    numparity("compare", a, digest("b", filled(X, 1e20, 3), "--mask=1e20"), *BITWISE, status=0)
    moved = digest("c", filled(X, -999, 4), "--mask=-999")
    assert "masked on one side" in numparity("compare", a, moved, *norm(1), status=1).stdout
    unmasked = digest("d", filled(X, -999, 3))
    assert "same --mask" in numparity("compare", a, unmasked, *norm(1), status=2).stdout
    ones = digest("e", filled(X, 1, 2)), digest("f", filled(noisy(1e-4), 1, 2))
    assert "same --mask" in numparity("compare", *ones, *norm(0.1), "--mask=1", status=2).stdout
    numparity("compare", *ones, *norm(0.1), "--mask=-999", status=0)


def test_other_buckets_tell_only_whether_the_bits_are_the_same(numparity, digest):
    a = digest("a", X)
    numparity("compare", a, digest("b", X, "--buckets=256"), status=0)
    other = digest("c", noisy(1e-6), "--buckets=256")
    assert "one --buckets" in numparity("compare", a, other, *norm(0.1), status=2).stdout
    assert "power of two" in numparity("digest", a, "--output=o", "--buckets=300", status=2).stderr
    assert "same --buckets" in numparity("digest", other, "--output=o", status=2).stderr


def test_casts_and_integers(numparity, digest):
    a, wide = digest("a", X), digest("b", X.astype(np.float64))
    numparity("compare", a, wide, *norm(1e-9), status=1)
    numparity("compare", a, wide, *norm(1e-9), "--cast", status=0)
    numparity("compare", a, wide, *BITWISE, "--cast", status=2)
    numparity("compare", a, digest("c", X.astype(np.float16)), *BITWISE, "--cast", status=1)
    counts = np.arange(50_000)
    ids, off = digest("d", counts), digest("e", counts + (counts == 9))
    assert "integers must be equal" in numparity("compare", ids, off, *norm(1), status=1).stdout
    numparity("compare", ids, off, "--rule", "{norm: {bound: 1e-3}, integers: true}", status=0)
    numparity("compare", ids, digest("f", counts.astype(np.int32)), "--cast", status=0)


def test_complex_values(numparity, digest):
    z = (X + 1j * normal(5)).astype(np.complex64)
    a = digest("a", z)
    numparity("compare", a, digest("b", noisy(1e-4, 1, z)), *norm(1e-3), status=0)
    numparity("compare", a, digest("c", z.conj()), *norm(1e-3), status=1)
    numparity("compare", a, digest("d", X), *norm(1e-3), "--cast", status=2)


def test_lining_up_moves_elements_only_where_there_are_some(numparity, digest, full):
    square = X[:, :200]
    a, turned = digest("a", square), digest("b", square.T)
    numparity("compare", a, "b.npz", "--transpose=x", status=0)
    assert "is a digest" in numparity("compare", a, turned, "--transpose=x", status=2).output
    padded = digest("c", np.pad(square, [(0, 8), (0, 0)]))
    numparity("compare", a, "c.npz", "--trim=x", status=0)
    assert "is a digest" in numparity("compare", a, padded, "--trim=x", status=2).output
    numparity("compare", a, digest("d", square.reshape(-1)), "--reshape=x", status=0)
    numparity("compare", a, digest("e", None, "--rename=y=x", y=square), status=0)


@pytest.mark.parametrize("form", ["digests", "npz"])
def test_calibrated_with_digests_as_evidence(numparity, digest, form):
    digest("a", X)
    evidence = [f"--noise={digest(f'n{seed}', noisy(1e-5, seed))}" for seed in (2, 3)]

    def judge(name, x, status):
        digest(name, x)
        return numparity("compare", f"a.{form}", f"{name}.{form}", *evidence, status=status).stdout

    assert "estimates" in judge("good", noisy(1e-5), 0)
    assert "times the baseline's noise" in judge("noisy", noisy(3e-4), 1)
    assert "few rows jump" in judge("jumping", noisy(5e-5), 2)
    assert "too near" in judge("near", noisy(2.8e-5), 2)
    assert "the scale is off" in judge("scaled", X * np.float32(1 + 2e-5), 1)
    copy = digest("copy", noisy(3e-4).astype(np.float64))
    own = numparity("compare", f"a.{form}", f"noisy.{form}", "--reference", copy, status=2)
    assert "own evidence" in own.stdout


def test_what_passes_in_full_does_not_fail_on_digests(numparity, digest):
    """As after Adam, the evidence has jumps in a few elements, and the candidate in a few rows."""

    def jumping(seed, share):
        return X + np.where(share, 2e-3, 1e-5).astype(np.float32) * normal(seed)

    digest("a", X), digest("b", jumping(1, np.arange(200)[:, None] < 1))
    for k in 2, 3, 4:
        digest(f"n{k}", jumping(k, normal(10 + k) > 3.5))
    for form, status in ("npz", 0), ("digests", 2):
        noise = [f"--noise=n{k}.{form}" for k in (2, 3, 4)]
        printed = numparity("compare", f"a.{form}", f"b.{form}", *noise, status=status).stdout
    assert "few rows jump" in printed


def test_a_failure_names_an_earlier_tensor_without_a_verdict(numparity, digest):
    def run(name, *sizes):
        return digest(name, **{f"step/{i}/x": noisy(s, ord(name)) for i, s in enumerate(sizes, 1)})

    runs = run("a", 0, 0, 0), run("b", 1e-5, 6e-5, 1), "--noise", run("n", 1e-5, 1e-5, 1e-5)
    assert (
        "no verdict on step/2/x, which comes before" in numparity("compare", *runs, status=1).stdout
    )


@pytest.mark.parametrize("excess, status", [(1.2, 0), (1.36, 2), (1.6, 1), (2.8, 1), (5, 1)])
def test_noise_that_many_digests_share(numparity, digest, excess, status):
    def run(name, size, seed):
        return digest(name, **{f"t{i}": noisy(size, seed + i, X[:40]) for i in range(24)})

    a, b, noise = run("a", 0, 0), run("b", excess * 1e-4, 100), run("n", 1e-4, 200)
    printed = numparity("compare", a, b, "--noise", noise, status=status).stdout
    assert ("many tensors" in printed) == (status > 0)


@pytest.mark.parametrize("digested", ["a", "b", "initial", "a b initial"])
def test_the_change_since_an_initial_run(numparity, digest, digested):
    update = 1e-3 * normal(4)
    digest("initial", X), digest("a", X + update), digest("b", X + 1.5 * update)
    a, b, initial = (
        f"{name}.{'digests' if name in digested.split() else 'npz'}"
        for name in ["a", "b", "initial"]
    )
    numparity("compare", a, b, *norm(0.01), status=0)
    outcome = numparity.reported("compare", a, b, *norm(0.01), "--initial", initial, status=1)
    assert first_tensor(outcome)["metrics"]["rel_norm"] == pytest.approx(0.5, rel=0.01)
    assert "1.500 × the baseline" in outcome.stdout
    numparity("compare", a, b, *norm(0.8), "--initial", initial, status=0)


def test_other_commands_work_or_refuse(numparity, digest, tmp_path):
    a, b = digest("a", X), digest("b", noisy(2e-6))
    assert "holds digests" in numparity("audit", a, *norm(1e-3), status=2).output
    (tmp_path / "p.yaml").write_text("version: 1\nrules: [{norm: {bound: 1e-6}}]\n")
    numparity("compare", a, b, "--policy=p.yaml", "--hardware=gpu=new", "--json=r.json", status=1)
    assert "norm" in numparity("tune", "r.json", "--policy=p.yaml", "--reason=a new GPU").stdout
    (tmp_path / "p.yaml").write_text("version: 1\nrules: [{fixed: {atol: 1e-7}}]\n")
    numparity("compare", a, b, "--policy=p.yaml", "--hardware=gpu=new", "--json=r.json", status=1)
    refusal = numparity("tune", "r.json", "--policy=p.yaml", "--reason=a new GPU", "--force")
    assert "digests do not show" in refusal.output


def test_no_other_file_is_replaced(numparity, full, tmp_path):
    before = (tmp_path / full("a", X)).read_bytes()
    assert "not replaced" in numparity("digest", "a.npz", "--output=a.npz", status=2).stderr
    assert (tmp_path / "a.npz").read_bytes() == before


def test_digests_do_not_replace_those_that_they_are_made_from(numparity, digest, tmp_path):
    before = (tmp_path / digest("a", X, y=X)).read_bytes()
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/a.digests").write_bytes(before)
    for run, output in [("a.digests", "./a.digests"), ("folder", "folder/a.digests")]:
        refusal = numparity("digest", run, "--include=x", "--output", output, status=2)
        assert "is an input" in refusal.stderr and (tmp_path / output).read_bytes() == before


def test_a_mistyped_include_writes_no_digests(numparity, full, tmp_path):
    flags = "--include=x", "--include=yy", "--output=a.digests"
    assert "'yy'" in numparity("digest", full("a", X, y=X), *flags, status=2).stderr
    assert not (tmp_path / "a.digests").exists()


def test_damage_and_a_later_version_are_refused(numparity, digest, tmp_path):
    whole = (tmp_path / digest("a", X)).read_bytes()

    def refusal(data):
        (tmp_path / "bad").write_bytes(data)
        return numparity("compare", "bad", "bad", status=2).output

    assert "truncated" in refusal(whole[:-1])
    assert "update numparity" in refusal(whole[:16] + b"\2" + whole[17:])
    for at in 100, 5000, len(whole) - 30:
        assert "damaged" in refusal(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])


def sample_tensors():
    """What the stored sample was made from, with `--mask -999`. Two ranks each saved half of the
    columns of w."""
    ramp = (np.arange(12_000) ** 2 % 1009 - 504).reshape(100, 120)
    field = filled(ramp / 8, -999, 7)
    field[3, 4] = np.inf
    return {"w": (ramp / 64).astype(np.float16), "field": field, "ids": ramp, "bias": ramp[0] / 2}


def test_digests_of_version_1_still_compare(numparity, full):
    tensors, stored = sample_tensors(), SAMPLE / "run.digests"
    numparity("compare", stored, full("same", **tensors), *BITWISE, status=0)
    numparity("compare", SAMPLE / "ranks", full("w", w=tensors["w"]), *BITWISE, status=0)
    tensors["w"][5, 6] += 1
    tensors["field"][5, 6] += 1
    outcome = numparity.reported("compare", stored, full("other", **tensors), *norm(1), status=0)
    judged = outcome.results["tests"][0]["tensors"]
    differences = {each["name"]: each["metrics"]["difference_norm"] for each in judged}
    assert differences == pytest.approx({"w": 1, "field": 1, "ids": 0, "bias": 0})


def test_a_suite_stores_digests(program, numparity):
    suite = program("e2e_stored_digests")
    suite("--update-golden", status=0)
    (stored,) = (suite.folder / "golden").glob("**/*.*")
    assert stored.name == "default.digests" and stored.stat().st_size < 11_000
    assert "holds digests" in numparity("audit", "golden", status=2).output
    assert "identical" in suite(status=0).stdout
    assert "estimates" in suite(env={"FACTOR": "1.00001"}, status=0).stdout
    assert "2.000 × the baseline" in suite(env={"FACTOR": "2"}, status=1).stdout
    assert "norm about" in suite("--update-golden", env={"FACTOR": "2"}, status=0).stdout
    suite(env={"FACTOR": "2"}, status=0)
