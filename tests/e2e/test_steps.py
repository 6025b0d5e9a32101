"""Runs of many steps: the first to diverge, jumps and growth, and `calibrated` step by step."""

import functools
import re

import numpy as np
import pytest
from harness import Program
from test_html import browse  # noqa: F401

STEPS, SHAPE = 40, (40, 32)
NAMES = [f"layer{i}.{kind}" for kind in ("grad", "update") for i in range(6)]
NOISE = [word for k in (1, 2, 3) for word in ("--noise", f"noise{k}.npz")]


@functools.cache
def draw(*seed):
    return np.random.default_rng(seed).standard_normal(SHAPE)


def run(seed=0, error=lambda step, name: 0, steps=STEPS):
    """Sorted by name, so that step 10 comes before step 2."""
    tensors = {}
    for step in range(1, steps + 1):
        tensors[f"step/{step}/lr"] = np.float64(1 / step)
        for i, name in enumerate(NAMES):
            values = draw(0, step, i) + error(step, name) * draw(1, seed, step, i)
            tensors[f"step/{step}/{name}"] = values.astype(np.float32)
    return dict(sorted(tensors.items()))


def growing(step, name=None):
    return 1e-4 * 1.15**step


@pytest.fixture
def compare(numparity, tmp_path):
    np.savez(tmp_path / "baseline", **run())

    def compare(candidate, *flags, status, noise=None):
        for k in (1, 2, 3) if noise else ():
            np.savez(tmp_path / f"noise{k}", **run(10 + k, noise))
        np.savez(tmp_path / "candidate", **candidate)
        words = ["baseline.npz", "candidate.npz", *flags, *(NOISE if noise else ())]
        done = numparity.reported("compare", *words, status=status)
        assert len(done.stdout.splitlines()) <= 24
        return done.results["tests"][0]

    return compare


def norm(bound):
    return "--rule", f"norm: {{bound: {bound}}}"


def test_a_jump_is_named_with_its_step_and_its_tensor(compare):
    def error(step, name):
        return growing(step) + 0.5 * (step > 12 or (step, name) == (12, "layer3.grad"))

    test = compare(run(1, error), *norm(0.1), status=1)
    diagnosis = test["diagnosis"]
    assert (diagnosis["kind"], diagnosis["step"], diagnosis["onset"]) == ("jump", 12, "jump")
    assert diagnosis["first_to_diverge"] == "step/12/layer3.grad"
    steps = [int(tensor["name"].split("/")[1]) for tensor in test["tensors"]]
    assert steps == sorted(steps)
    assert "after step 12" in test["tensors"][-2]["diagnosis"]["text"]


@pytest.mark.parametrize("growth", [1.15, 5])
def test_steady_growth_is_no_jump(compare, growth):
    candidate = run(1, lambda step, name: min(1e-6 * growth**step, 1))
    diagnosis = compare(candidate, *norm(1e-4 if growth < 2 else 0.01), status=1)["diagnosis"]
    assert (diagnosis["kind"], diagnosis["onset"]) == ("growth", "growth")
    assert diagnosis["step"] == (33 if growth < 2 else 6)
    assert "calibrated" in diagnosis["hint"]


def test_a_jump_below_the_limit_is_found_once_it_has_grown(compare):
    candidate = run(1, lambda step, name: growing(step) if step >= 25 else 1e-7)
    diagnosis = compare(candidate, *norm(0.01), status=1)["diagnosis"]
    assert (diagnosis["kind"], diagnosis["step"], diagnosis["jump_step"]) == ("jump", 33, 25)


def test_a_pattern_in_the_first_failing_step_keeps_its_kind(compare):
    candidate = run(1, lambda step, name: step > 7)
    candidate |= {f"step/7/{name}": 2 * candidate[f"step/7/{name}"] for name in NAMES}
    diagnosis = compare(candidate, status=1)["diagnosis"]
    assert (diagnosis["kind"], diagnosis["factor"], diagnosis["onset"]) == ("scale", 2, "jump")


@pytest.mark.parametrize("first, onset", [(1, "start"), (9, "new")])
def test_rounding_that_sets_in_is_no_jump(compare, first, onset):
    candidate = run(1, lambda step, name: 1e-7 * (step >= first))
    diagnosis = compare(candidate, "--rule", "bitwise: {}", status=1)["diagnosis"]
    assert (diagnosis["kind"], diagnosis["step"], diagnosis["onset"]) == ("rounding", first, onset)


def test_another_learning_rate_is_no_mean_in_place_of_a_sum(numparity, tmp_path):
    for name, rate in [("a", 3e-4), ("b", 3e-5)]:
        np.savez(tmp_path / name, **{f"step/{step}/lr": np.float64(rate) for step in (1, 2)})
    shown = numparity("compare", "a.npz", "b.npz", "--verbose", status=1).stdout
    assert "its schedule is set up otherwise" in shown and "a mean" not in shown


def test_a_whole_run_with_fewer_steps_fails(compare):
    diagnosis = compare(run(steps=30), status=1)["diagnosis"]
    assert (diagnosis["kind"], diagnosis["step"]) == ("missing", 31)
    assert diagnosis["text"] == "The candidate lacks step 31."


def in_two_parts(numparity, *words, statuses):
    """The statuses are those of each part, and then of both together."""
    for part, status in zip((1, 2), statuses, strict=False):
        numparity("compare", *words, f"--shard={part}/2", f"--json={part}.json", status=status)
    return numparity.reported("report", "1.json", "2.json", status=statuses[2]).results["tests"][0]


def test_the_parts_of_a_comparison_join_to_the_same_step(compare, numparity):
    compare(run(1, lambda step, name: growing(step) + (step >= 12)), *norm(0.1), status=1)
    test = in_two_parts(numparity, "baseline.npz", "candidate.npz", *norm(0.1), statuses=(1, 1, 1))
    assert (test["diagnosis"]["kind"], test["diagnosis"]["step"]) == ("jump", 12)


def test_no_part_is_judged_by_the_noise_of_its_own_steps(compare, numparity):
    compare(run(1, growing), noise=growing, status=0)
    test = in_two_parts(numparity, "baseline.npz", "candidate.npz", *NOISE, statuses=(2, 2, 2))
    assert "drop --shard" in test["message"]


def test_a_failure_in_one_part_outweighs_undecided_digests_in_another(numparity, tmp_path):
    x = np.random.default_rng(0).standard_normal(5000)
    np.savez(tmp_path / "a", **{"step/1/x": x, "step/2/x": x})
    numparity("digest", "a.npz", "--output", "a.digests", status=0)
    for last, statuses in (1, (2, 0, 2)), (2, (2, 1, 1)):
        np.savez(tmp_path / "b", **{"step/1/x": 1.1 * x, "step/2/x": last * x})
        words = "a.digests", "b.npz", *norm(0.1)
        whole = numparity.reported("compare", *words, status=statuses[2]).results["tests"][0]
        joined = in_two_parts(numparity, *words, statuses=statuses)
        assert joined["tensors"] == whole["tensors"]
        assert joined.get("warnings") == whole.get("warnings")


def test_runs_that_blow_up_alike_get_few_warnings(compare, tmp_path):
    blown = run(1, lambda step, name: np.nan if step > 3 else 0)
    np.savez(tmp_path / "baseline", **blown)
    warnings = compare(blown, "--rule", "bitwise: {}", status=0)["warnings"]
    assert warnings[4:] == ["440 more tensors are all NaN on both sides"]


def test_the_number_of_a_step_is_no_layer(compare):
    rule = "norm: {k: 4, growth: 2, layers: 99}"
    tensors = compare(run(), "--rule", rule, "--include", "*/lr", status=0)["tensors"]
    assert {tensor["rule"]["layer"] for tensor in tensors} == {0}


def test_limits_follow_the_noise(compare):
    assert not compare(run(1, growing), noise=growing, status=0)["warnings"]
    early = run(1, lambda step, name: growing(STEPS if step == 5 else step))
    assert compare(early, noise=growing, status=1)["diagnosis"]["step"] == 5


@pytest.mark.parametrize("steps", [range(20, 28), range(1, 2), range(4, 7), range(9, 41, 3)])
def test_a_small_excess_in_all_tensors_fails_if_it_lasts(compare, steps):
    candidate = run(1, lambda step, name: 2e-3 if step in steps else 1e-3)
    test = compare(candidate, noise=lambda step, name: 1e-3, status=1)
    failed = [t for t in test["tensors"] if t["status"] == "fail"]
    assert {t["criterion"] for t in failed} == {"shared_noise"}
    assert {int(t["name"].split("/")[1]) for t in failed} == set(steps)
    assert test["diagnosis"]["step"] == steps[0]
    assert "unchecked" not in test


def test_steps_that_hold_one_tensor_do_not_end_an_excess(numparity, tmp_path):
    """As where gradients are accumulated."""

    def write(name, seed, error):
        tensors = run(seed, lambda step, name: error, steps=200).items()
        kept = {k: v for k, v in tensors if int(k.split("/")[1]) % 20 == 0 or NAMES[0] in k}
        np.savez(tmp_path / name, **kept)

    write("baseline", 0, 0)
    write("candidate", 1, 2.5e-3)
    for k in (1, 2, 3):
        write(f"noise{k}", 10 + k, 1e-3)
    done = numparity.reported("compare", "baseline.npz", "candidate.npz", *NOISE, status=1)
    assert done.results["tests"][0]["diagnosis"]["step"] == 20


def test_a_brief_excess_long_before_a_lasting_one_is_not_blamed(compare):
    candidate = run(1, lambda step, name: 2.5e-3 if step == 10 or step >= 25 else 1e-3)
    assert compare(candidate, noise=lambda step, name: 1e-3, status=1)["diagnosis"]["step"] == 25


@pytest.mark.parametrize("steps", [[20], range(20, 27), range(10, 41, 10), [40]])
def test_a_brief_excess_in_all_tensors_fails_only_under_strict(compare, steps):
    """A correct run of Pythia under autocast had four times its usual noise in one step of 200."""
    candidate = run(1, lambda step, name: 2.5e-3 if step in steps else 1e-3)
    test = compare(candidate, noise=lambda step, name: 1e-3, status=0)
    assert f"their noise in step {steps[0]}," in test["unchecked"]
    compare(candidate, "--strict", *NOISE, status=1)


def test_the_steps_share_the_rate_of_false_alarms(compare):
    """Alone, a step may have 2.8 times the noise in a tensor."""
    candidate = run(1, lambda step, name: 3.1e-3 if (step, name) == (20, NAMES[0]) else 1e-3)
    compare(candidate, noise=lambda step, name: 1e-3, status=0)
    compare(candidate, "--include", "step/20/*", *NOISE, status=1)


@pytest.mark.parametrize("seen_in, status", [(18, 0), (22, 0), (5, 1)])
def test_what_the_evidence_shows_in_a_step_nearby_is_allowed(compare, seen_in, status):
    def burst_in(when):
        return lambda step, name: 0.02 if step == when else 1e-3

    compare(run(1, burst_in(20)), noise=burst_in(seen_in), status=status)


def test_a_further_run_lowers_no_limit_that_a_step_nearby_has_raised(compare, tmp_path):
    def burst(size, when):
        return lambda step, name: size if step == when else 1e-3

    np.savez(tmp_path / "reference", **run(7, burst(0.01, 19)))
    np.savez(tmp_path / "further", **run(8, burst(2e-3, 20)))
    flags = "--reference", "reference.npz"
    for more in (), ("--noise", "further.npz"):
        compare(run(1, burst(0.019, 20)), *flags, *more, status=0)


@pytest.mark.parametrize("steps, status", [(range(20, 23), 0), (range(20, 41), 2)])
def test_a_noise_run_that_stays_an_outlier_is_refused(compare, tmp_path, steps, status):
    def wrong(step, name):
        return 0.02 if step in steps else 1e-3

    np.savez(tmp_path / "odd", **run(7, wrong))
    test = compare(run(1, wrong), "--noise", "odd.npz", noise=lambda *_: 1e-3, status=status)
    assert not status or "only thanks to the noise run odd.npz" in test["message"]


def chaos(step, name=None):
    return 1 if step > 30 else 1e-3


def test_steps_with_as_much_noise_as_signal_prove_nothing(compare):
    test = compare(run(1, lambda step, name: 9 if step > 30 else 1e-3), noise=chaos, status=0)
    assert test["unchecked"] in test["warnings"]
    assert "from step 26 on" in test["unchecked"] and "15 of 40 steps" in test["unchecked"]
    late = {t["name"][8:]: t["status"] for t in test["tensors"] if t["name"][:8] == "step/35/"}
    assert late == dict.fromkeys(NAMES, "skip") | {"lr": "pass"}
    compare(run(1, chaos), "--strict", *NOISE, status=1)


@pytest.mark.parametrize("name, factor", [("lr", 1.01), (NAMES[0], np.nan)])
def test_such_a_step_still_fails_where_noise_is_no_excuse(compare, name, factor):
    candidate = run(1, chaos)
    candidate[f"step/35/{name}"] *= factor
    test = compare(candidate, noise=chaos, status=1)
    assert test["diagnosis"]["first_to_diverge"] == f"step/35/{name}"


@pytest.mark.parametrize("first, words", [(1, "as zeros would"), (2, "no step proves anything")])
def test_evidence_that_is_noise_from_the_start_is_refused(compare, first, words):
    test = compare(run(1, growing), noise=lambda step, name: step >= first or 1e-3, status=2)
    assert words in test["message"]


def test_evidence_with_fewer_steps_gives_no_pass(compare, tmp_path):
    np.savez(tmp_path / "short", **run(7, growing, steps=30))
    test = compare(run(1, growing), "--noise", "short.npz", noise=growing, status=2)
    assert "short.npz is shorter than the baseline, so nothing after step 30" in test["message"]


def test_the_page_draws_each_group(compare, browse):  # noqa: F811
    candidate = run(1, lambda step, name: chaos(step) + 0.1 * (step == 12 and "grad" in name))
    compare(candidate, "--html", "report.html", noise=chaos, status=1)
    charts = browse("""return all("#steps figure").map((figure) => [
      figure.querySelector("b").textContent,
      figure.querySelector(".curve").points.length,
      ...[".noise", ".unproven", ".mark.fail"].map((q) => figure.querySelectorAll(q).length),
    ]);""")
    assert charts == [["grad", 40, 1, 15, 1], ["update", 40, 1, 15, 0]]
    assert browse('return texts("#equal")') == ["No difference in any step: lr."]


def test_a_wrong_resume_of_the_decoder_is_found_in_the_next_step(build, tmp_path):
    done = Program(build / "bin/resume", tmp_path).reported("--filter", "*loses_state*", status=0)
    found = [
        (t["diagnosis"]["kind"], t["diagnosis"]["first_to_diverge"]) for t in done.tests.values()
    ]
    assert found == [("jump", f"step/4/embed.weight.{name}") for name in ("exp_avg_sq", "master")]


def test_a_killed_rank_leaves_its_finished_steps(program, numparity, tmp_path):
    done = program("e2e_steps")("--filter", "*killed*", status=2)
    killed, whole = re.search("kept in (.*), and the baseline in (.*)", done.stdout).groups()
    for baseline in whole, killed:
        (test,) = numparity.reported("compare", baseline, killed, status=2).tests.values()
        assert test["error_kind"] == "incomplete" and "nothing after step 3" in test["message"]
        assert [(t["name"], t["status"]) for t in test["tensors"]] == [
            (f"step/{step}/x", "pass") for step in (1, 2, 3)
        ]
    (test,) = numparity.reported("compare", whole, whole, status=0).tests.values()
    assert [tensor["name"] for tensor in test["tensors"][-2:]] == ["step/5/x", "total"]

    for second, statuses in (4, (2, 2, 2)), (5, (2, 1, 1)):
        steps = {f"step/{step}/x": np.float32(x) for step, x in enumerate((2, second, 6), 1)}
        np.savez(tmp_path / "other", **steps)
        test = in_two_parts(numparity, "other.npz", killed, statuses=statuses)
        assert "nothing after step 3" in str(test)


def test_a_suite_records_its_steps_as_digests(program):
    good, bad = program("e2e_steps").reported("--filter", "*digested*", status=1).tests.values()
    assert good["status"] == "pass" and any("digests stand in" in note for note in good["notes"])
    assert bad["diagnosis"]["first_to_diverge"] == "step/2/x"
