"""Lining two runs up: each way works, is noted, and is proposed by the failure that needs it."""

import shlex

import numpy as np
import pytest
from arrays import BITWISE, FORMATS, MODEL, counting, save

W, B = counting(6, 4), counting(4)
PLAIN = {"layers.0.w": W, "layers.1.w": 2 * W, "layers.1.b": B}


def padded(array):
    return np.concatenate([array, np.zeros_like(array[:2])])


def weights(change):
    return {name: change(array) if array.ndim == 2 else array for name, array in PLAIN.items()}


def renamed(old, new):
    return {name.replace(old, new): array for name, array in PLAIN.items()}


def proposal(outcome):
    return shlex.split(outcome.results["tests"][0]["diagnosis"]["hint"].split("up with")[1])


def notes(outcome):
    return "\n".join(outcome.results["tests"][0]["notes"])


@pytest.mark.parametrize(
    ("other", "flags", "note"),
    [
        (renamed("layers", "module.layers"), "--rename module.=", "renamed 3 tensors"),
        (renamed("1.", "1._orig_mod."), "--rename _orig_mod.=", "renamed 2 tensors"),
        (renamed("layers", "h"), "--rename h.=layers.", "h.0.w to layers.0.w"),
        (PLAIN | {"adam.m": B, "adam.v": B}, "--exclude adam.*", "left out 2 tensors"),
        (weights(np.transpose), "--transpose layers.*.w", "layers.0.w ([4, 6] to [6, 4])"),
        (weights(np.ravel), "--reshape layers.*.w", "reshaped 2 tensors"),
        (weights(padded), "--trim layers.*.w", "layers.1.w ([8, 4] to [6, 4])"),
    ],
)
def test_the_proposed_flag_lines_runs_up(numparity, tmp_path, other, flags, note):
    runs = save(tmp_path / "a", PLAIN), save(tmp_path / "b", other)
    failure = numparity.reported("compare", *runs, status=1)
    assert proposal(failure) == flags.split()
    assert flags.split()[0] in failure.stdout
    assert note in notes(numparity.reported("compare", *runs, *flags.split(), *BITWISE, status=0))
    save(tmp_path / "b", {name: array + (array == 7) for name, array in other.items()})
    numparity("compare", *runs, *flags.split(), status=1)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def hint(numparity, tmp_path, baseline, candidate):
    runs = save(tmp_path / "a", baseline), save(tmp_path / "b", candidate)
    test = numparity.reported("compare", *runs, status=1).results["tests"][0]
    return test["diagnosis"].get("hint", "")


@pytest.mark.parametrize("shape", [(4, 8, 12, 10), (2, 6, 6, 5)])
def test_channels_last_is_permuted_and_not_reshaped(numparity, tmp_path, shape):
    y = noise(*shape)
    found = hint(numparity, tmp_path, {"conv": y}, {"conv": y.transpose(0, 2, 3, 1)})
    assert found.endswith("with --permute 'conv=0,3,1,2'")
    outcome = numparity.reported("compare", "a", "b", "--permute=c*=0,3,1,2", *BITWISE, status=0)
    assert "permuted 1 tensor: conv" in notes(outcome)
    numparity("compare", "a", "b", "--permute=conv=0,3,2,1", status=1)
    for step in ("{conv: [0, 3, 1, 2]}", "'conv=0, 3, 1, 2'"):
        numparity("compare", "a", "b", "--rule", f"align: {{permute: {step}}}", status=0)


X = noise(40, 30)


@pytest.mark.parametrize(
    ("other", "flags"),
    [
        (X.reshape(30, 40), "--reshape w"),
        (X.T, "--transpose w"),
        (np.append(X, np.zeros(8, np.float32)), "--trim w --reshape w"),
        (np.pad(X, ((0, 0), (0, 2)), constant_values=-np.inf), "--trim w"),
        (X[:20], None),
        (X[:39], None),
        (X[:, :29], None),
        (np.pad(X, ((0, 40), (0, 0))), None),
        (np.pad(X, ((2, 0), (0, 0))), None),
        (X.T.ravel(), None),
        (noise(30, 40, seed=1), None),
    ],
)
def test_a_proposal_is_true_of_the_data(numparity, tmp_path, other, flags):
    found = hint(numparity, tmp_path, {"w": X}, {"w": other})
    assert (found.partition("up with ")[2] or None) == flags


def test_a_square_matrix_is_transposed_with_the_others(numparity, tmp_path):
    layers = {"h.0.w": X, "h.1.w": noise(30, 30)}
    found = hint(numparity, tmp_path, layers, {name: w.T for name, w in layers.items()})
    assert found.endswith("with --transpose 'h.*'")


def test_padded_halves_are_joined_and_then_trimmed(numparity, tmp_path):
    save(tmp_path / "whole", {"w": X[:39]})
    for rank, half in enumerate(np.split(np.pad(X[:39], ((0, 1), (0, 0))), 2)):
        save(tmp_path / f"ranks/{rank}", {"w": half})
    flags = proposal(numparity.reported("compare", "whole", "ranks", status=1))
    assert flags == ["--join", "w=0", "--trim", "w"]
    outcome = numparity.reported("compare", "whole", "ranks", *flags, "--strict", status=0)
    assert not outcome.results["tests"][0].get("warnings")


@pytest.mark.parametrize(
    ("other", "warning", "strictly"),
    [
        (X[:39], "baseline: trim cut off what may not be padding: 2.5% of w (it holds data)", 0),
        (X[:, :15], "50% of w (it holds data)", 1),
        (np.pad(X, ((0, 40), (0, 0))), "candidate: trim cut off", 0),
    ],
)
def test_trimming_more_than_padding_is_warned_of(numparity, tmp_path, other, warning, strictly):
    runs = save(tmp_path / "a", {"w": X}), save(tmp_path / "b", {"w": other})
    (found,) = numparity.reported("compare", *runs, "--trim=w", status=0).results["tests"][0][
        "warnings"
    ]
    assert warning in found
    numparity("compare", *runs, "--trim=w", "--strict", status=strictly)


@pytest.mark.parametrize(
    "other",
    [
        {"layers.0.w": W, "layers.1.b": B},
        {"layers.0.w": W, "layers.1.w": 2 * W},
        PLAIN | {"layers.2.w": W},
        {"layers.0.w": W, "layers.1.w": 2 * W, "bias": -B},
    ],
)
def test_what_may_be_a_real_difference_is_not_to_be_excluded(numparity, tmp_path, other):
    assert "--" not in hint(numparity, tmp_path, PLAIN, other)


def test_only_a_trainers_state_may_be_missing_from_the_candidate(numparity, tmp_path):
    assert "--" not in hint(numparity, tmp_path, PLAIN | {"head": X, "loss": B[:1]}, PLAIN)
    state = {"optimizer.m": X, "optimizer.v": X}
    assert hint(numparity, tmp_path, PLAIN | state, PLAIN).endswith("--exclude 'optimizer.*'")


def test_no_renaming_pairs_unlike_tensors_or_changes_numbers(numparity, tmp_path):
    def side(word, seed):
        return {f"{word}.{part}": noise(9, seed=seed + i) for i, part in enumerate("uv")}

    assert "--rename 'up.=gate.'" in hint(numparity, tmp_path, side("gate", 0), side("up", 0))
    assert "--" not in hint(numparity, tmp_path, side("gate", 0), side("up", 5))
    for one, other in (("part1", "part2"), ("shard_0.0_1", "shard_0.0_2")):
        assert "--rename" not in hint(numparity, tmp_path, side(one, 0), side(other, 0))


def test_many_scalars_do_not_hide_a_renaming(numparity, tmp_path):
    scalars = {f"args.option{i}": B[:1] for i in range(300)}
    found = hint(numparity, tmp_path, PLAIN, renamed("layers", "h") | scalars)
    assert found.endswith("with --rename 'h.=layers.' --exclude 'args.*'")


@pytest.mark.parametrize("module", ["fc", "0"])
def test_optimizer_state_by_index_is_to_be_saved_by_name(numparity, tmp_path, module):
    def side(*keys):
        moments = [(key, moment) for key in keys for moment in ("exp_avg", "exp_avg_sq")]
        return {"w": W} | {
            f"optim.state.{key}.{moment}": noise(9, seed=i)
            for i, (key, moment) in enumerate(moments)
        }

    found = hint(numparity, tmp_path, side(0, 1), side(f"{module}.weight", f"{module}.bias"))
    assert "get_optimizer_state_dict" in found
    assert "--" not in found


def test_stages_that_count_from_zero_are_told_so(numparity, tmp_path):
    save(tmp_path / "whole", {"layers.0.w": W, "layers.1.w": 2 * W})
    for stage in (0, 1):
        save(tmp_path / f"stages/{stage}", {"layers.0.w": (stage + 1) * W})
    outcome = numparity.reported("compare", "whole", "stages", status=1)
    assert "counts its layers from zero" in str(outcome.results)
    assert "--exclude" not in str(outcome.results)


def test_a_mistyped_include_is_a_warning_that_strict_fails(numparity, tmp_path):
    runs = save(tmp_path / "a", PLAIN), save(tmp_path / "b", PLAIN | {"layers.1.b": -B})
    flags = "--include=*.w", "--include=layers.0.w"
    assert "applied to no" not in numparity("compare", *runs, *flags, "--strict", status=0).output
    flags += ("--include=*.B",)
    assert "include '*.B' applied to no" in numparity("compare", *runs, *flags, status=0).stdout
    assert "'*.B'" in numparity("compare", *runs, *flags, "--strict", status=1).stdout
    line = "run", "--baseline", "cp a {out}", "--candidate", "cp b {out}", *flags
    (warning,) = numparity.reported(*line, status=0).results["warnings"]
    assert "--include '*.B'" in warning
    numparity(*line, "--strict", status=1)


def test_joining_what_is_whole_already_does_no_harm(numparity):
    runs = MODEL, FORMATS / "dcp_2rank"
    outcome = numparity("compare", *runs, "--join=*=0", *BITWISE, "--strict", status=0)
    assert "applied to no" not in outcome.output


def test_a_training_checkpoint_against_its_model(numparity):
    runs = MODEL, FORMATS / "torch_checkpoint.pt"
    flags = proposal(numparity.reported("compare", *runs, status=1))
    outcome = numparity.reported("compare", *runs, *flags, *BITWISE, status=0)
    assert len(outcome.results["tests"][0]["tensors"]) == 13


def test_joining_per_rank_files_in_their_natural_order(numparity, tmp_path):
    whole = {"rows": counting(23, 2), "columns": counting(2, 11), "shared": B}
    save(tmp_path / "whole", whole)
    for rank, rows in enumerate(np.array_split(whole["rows"], 11)):
        part = {"rows": rows, "columns": whole["columns"][:, rank : rank + 1], "shared": B}
        save(tmp_path / f"ranks/{rank}/model", part)
    runs = "whole", "ranks/*/model"
    flags = proposal(numparity.reported("compare", *runs, status=1))
    assert flags == ["--join", "columns=1", "--join", "rows=0"]
    joined = numparity.reported("compare", *runs, *flags, *BITWISE, status=0)
    assert "rows (11 parts along dimension 0)" in notes(joined)
    assert "cannot be joined" in numparity("compare", *runs, "--join=*s=-1", status=1).stdout
    save(tmp_path / "ranks/10/model", part | {"shared": -B})
    assert "replica" in numparity("compare", *runs, *flags, status=1).stdout


@pytest.mark.parametrize(("kinds", "rounds"), [(12, 1), (30, 2)])
def test_many_proposed_joins_can_be_pasted(numparity, tmp_path, kinds, rounds):
    whole = {f"w{chr(97 + i // 26)}{chr(97 + i % 26)}": W + i for i in range(kinds)}
    save(tmp_path / "whole", whole)
    for rank in range(2):
        save(tmp_path / f"rank{rank}", {name: np.split(w, 2)[rank] for name, w in whole.items()})
    words = ["compare", "whole", "rank?"]
    for left in range(rounds, 0, -1):
        said = numparity(*words, status=1).stdout
        assert ("begin to line them up" in said) == (left > 1)
        words += shlex.split(said.split("up with")[1].splitlines()[0])
    numparity(*words, status=0)


def test_joining_the_local_shards_of_dtensors(numparity):
    runs = FORMATS / "grid.safetensors", FORMATS / "dtensor"
    numparity("compare", *runs, "--join", "*=0", *BITWISE, status=0)


def test_steps_combine_on_sharded_tensors(numparity, tmp_path):
    stored = padded(W).T
    for rank in range(2):
        half = stored[:, 4 * rank : 4 * rank + 4]
        save(tmp_path / f"sharded/{rank}", {"w": half}, offsets={"w": [0, 4 * rank]})
    save(tmp_path / "plain", {"w": W})
    save(tmp_path / "flat", {"w": np.append(stored, np.float32([0, 0]))})
    numparity("compare", "plain", "sharded", "--transpose=w", "--trim=w", *BITWISE, status=0)
    numparity("compare", "flat", "sharded", "--trim=w", "--reshape=w", *BITWISE, status=0)


def test_the_policy_does_the_same(numparity, tmp_path):
    other = {f"module.{name}": array for name, array in weights(np.transpose).items()}
    runs = save(tmp_path / "a", PLAIN), save(tmp_path / "b", other | {"step": B})
    (tmp_path / "p.yaml").write_text(
        "version: 1\nalign:\n  rename: {module.: ''}\n"
        "  exclude: [step, absent]\n  transpose: '*.w'\n"
    )
    outcome = numparity("compare", *runs, "--policy", "p.yaml", status=0)
    assert "p.yaml:4: exclude 'absent' applied to no tensor" in outcome.stdout
    (tmp_path / "p.yaml").write_text("align:\n  transpos: w\n")
    mistake = numparity("compare", *runs, "--policy", "p.yaml", status=2).stderr
    assert "p.yaml:2" in mistake
    assert "transpose" in mistake


def test_commands_are_lined_up_too(numparity, tmp_path):
    save(tmp_path / "a", PLAIN)
    save(tmp_path / "b", weights(np.ravel))
    line = "run", "--baseline", "cp a {out}", "--candidate", "cp b {out}"
    numparity(*line, *proposal(numparity.reported(*line, status=1)), status=0)


def test_an_unnamed_array_meets_the_included_tensor(numparity, tmp_path):
    np.save(tmp_path / "w.npy", W)
    runs = "w.npy", save(tmp_path / "b", PLAIN)
    assert "--include" in numparity("compare", *runs, status=1).stdout
    numparity("compare", *runs, "--include", "layers.0.w", status=0)
    numparity("compare", *runs, "--include", "layers.1.w", status=1)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--rename=0=1", "two tensors are named 'layers.1.w'"),
        ("--rename=module.", "FROM=TO"),
        ("--join=w", "PATTERN=DIMENSION"),
        ("--permute=w=0,0,1", "each dimension once"),
        ("--permute=w=1,2", "each dimension once"),
        ("--include=layers", "leave no tensor"),
        ("--shape=3y4", "--dtype"),
        ("--shard=3/2", "--shard"),
    ],
)
def test_mistakes_get_no_verdict(numparity, tmp_path, flag, message):
    run = save(tmp_path / "a", PLAIN)
    assert message in numparity("compare", run, run, flag, status=2).stderr


def test_renaming_takes_whole_parts(numparity, tmp_path):
    save(tmp_path / "a", {"x.10": B, "x.one": B, "y.x.one": B})
    save(tmp_path / "b", {"z.10": B, "z.1": B, "y.z.1": B})
    flags = "--rename=1=one", "--rename=^z=x"
    outcome = numparity.reported("compare", "a", "b", *flags, status=1)
    failed = [t["name"] for t in outcome.results["tests"][0]["tensors"] if t["status"] == "fail"]
    assert failed == ["y.x.one", "y.z.one"]


def judged(outcome):
    test = outcome.results["tests"][0]
    tensors = [{k: v for k, v in each.items() if k != "picture"} for each in test["tensors"]]
    return outcome.status, test | {"seconds": 0, "tensors": tensors}


@pytest.mark.parametrize("jobs", [1, 3, 9])
@pytest.mark.parametrize("change", [{}, {"t2": 2 * counting(2000)}, {"extra": B}])
def test_shared_work_joins_to_that_of_one_process(numparity, tmp_path, jobs, change):
    tensors = {f"t{i}": counting(1000 * i) for i in range(6)} | {"zeros": 0 * B}
    runs = save(tmp_path / "a", tensors), save(tmp_path / "b", tensors | change)
    whole = judged(numparity.reported("compare", *runs))
    for job in range(1, jobs + 1):
        numparity("compare", *runs, "--shard", f"{job}/{jobs}", "--json", f"{job}.json")
    parts = [f"{job}.json" for job in range(jobs, 0, -1)]
    status, test = judged(numparity.reported("report", *parts))
    assert (status, test | {"repeat": ""}) == (whole[0], whole[1] | {"repeat": ""})


def test_shared_work_with_nothing_in_it(numparity, tmp_path):
    for values, status, message in ((0 * B, 0, "proves little"), (B[:0], 2, "is empty")):
        run = save(tmp_path / "a", {"a": values, "b": values})
        for job in (1, 2):
            numparity("compare", run, run, f"--shard={job}/2", f"--json={job}.json", status=status)
        assert message in numparity("report", "1.json", "2.json", status=status).output


def test_work_is_shared_by_size(numparity, tmp_path):
    run = save(tmp_path / "a", {"a": counting(9000), "b": counting(30000), "c": counting(9000)})
    outcome = numparity.reported("compare", run, run, "--shard", "2/2", status=0)
    assert [each["name"] for each in outcome.results["tests"][0]["tensors"]] == ["a", "c"]
