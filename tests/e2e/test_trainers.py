"""Checkpoints from real writers equal what those writers say that they hold."""

import pickle
import shutil
import struct
import zipfile

import pytest
from arrays import BITWISE, FORMATS, counting, opcodes_of, save_pickle, statuses, text

TRAINERS = FORMATS / "trainers"
EXACT = "--rule", "{fixed: {atol: 0}, cast: true, equal_nan: true}"
ZERO = ["zero1_dp2", "zero2_dp3", "zero3_dp2", "zero3_dp3"]


@pytest.fixture
def compare(numparity):
    def run(a, b, *flags, status=0):
        return numparity.reported("compare", TRAINERS / a, TRAINERS / b, *flags, status=status)

    return run


def remarks(outcome):
    test = outcome.results["tests"][0]
    return "\n".join(test.get("warnings", []) + test.get("notes", []))


@pytest.mark.parametrize("name", ["small_floats.pt", "small_floats.safetensors", "small_floats"])
def test_every_code_has_its_value(compare, name):
    flags = () if name.endswith(".pt") else ("--include", "float*")
    outcome = compare("small_floats.npz", name, *EXACT, *flags)
    assert len(statuses(outcome)) == (4 if flags else 6)


def test_equal_bytes_of_two_dtypes_differ(numparity, tmp_path):
    original = TRAINERS / "small_floats.safetensors"
    (tmp_path / "b").write_bytes(original.read_bytes().replace(b"F8_E4M3FNUZ", b"F8_E5M2FNUZ"))
    outcome = numparity.reported("compare", original, "b", *EXACT, status=1)
    assert [k for k, status in statuses(outcome).items() if status == "fail"] == ["float8_e4m3fnuz"]


@pytest.mark.parametrize("name", ZERO)
def test_zero_is_read_by_parameter(compare, name):
    flags = "--exclude", "module.*.weight", "--exclude", "module.[02].bias", "--exclude", "*.step"
    outcome = compare(f"{name}.safetensors", name, *BITWISE, *flags, "--exclude", "module.scale")
    assert len(statuses(outcome)) == 16


@pytest.mark.parametrize("pair", [ZERO[:2], ZERO[2:], ZERO[1:3]])
def test_zero_across_sizes_and_stages(compare, pair):
    flags = ("--exclude", "module.*") if pair == ZERO[1:3] else ()
    outcome = compare(*pair, "--rule", "norm: {bound: 0.05}", "--strict", *flags)
    assert {"fp32.0.weight", "optimizer.state.2.bias.step", "global_steps"} <= set(
        statuses(outcome)
    )
    assert "dp_world_size" in remarks(outcome)


@pytest.mark.parametrize("name", ["zero2_dp3", "zero3_dp3"])
@pytest.mark.parametrize("lost", ["*rank_1_*", "*rank_2_*", "*rank_2_*optim*"])
def test_zero_without_a_rank(numparity, tmp_path, name, lost):
    shutil.copytree(TRAINERS / name, tmp_path / "a", ignore=shutil.ignore_patterns(lost))
    message = numparity("inspect", "a", status=2).stderr
    assert "is missing" in message or "one whole save" in message


def test_zero3_placeholders(compare):
    runs = (f"{name}/zero_pp_rank_0_mp_rank_00_model_states.pt" for name in ZERO[2:])
    outcome = compare(*runs, "--include", "module.*", "--strict", status=1)
    assert "placeholders" in remarks(outcome)


@pytest.mark.parametrize("name", ["megatron_flat_tp1", "megatron_flat_tp2"])
def test_megatron_flattened_ranges(compare, name):
    assert statuses(compare("megatron_flat.safetensors", name, *BITWISE)) == {"exp_avg": "pass"}


def test_megatron_padding_is_not_compared(compare):
    outcome = compare("megatron_tp1_dp1", "megatron_tp1_dp8", *BITWISE, "--strict")
    assert any("bucket_idx_0" in name for name in statuses(outcome))
    assert remarks(outcome).count("119 elements of uninitialised padding") == 2


def test_megatron_parameters_in_buckets_are_compared(numparity, tmp_path):
    last = counting(3)[-1:] + 128  # of the parameter with three elements
    shutil.copytree(TRAINERS / "megatron_tp1_dp1", tmp_path / "b")
    for path in (tmp_path / "b").glob("*.distcp"):
        path.write_bytes(path.read_bytes().replace(last.tobytes(), (-last).tobytes()))
    outcome = numparity.reported("compare", TRAINERS / "megatron_tp1_dp8", "b", status=1)
    assert ["bucket" in k for k, status in statuses(outcome).items() if status == "fail"] == [True]


def test_megatron_across_tensor_parallel_sizes(compare):
    runs = "megatron_tp1_dp1", "megatron_tp2_dp1"
    outcome = compare(*runs, *BITWISE)
    assert statuses(outcome) == {"weight": "pass", "common.pt.iteration": "pass"}
    for words in ("buckets are not compared", "rng_state/shard_0.1.0", "world_size (1 against 2)"):
        assert words in remarks(outcome)
    compare(*runs, "--strict", status=1)
    compare(*runs, "--strict", "--exclude", "optimizer.*")


def test_a_distributed_optimizer_across_layouts(compare):
    by_parameter = statuses(compare("gpt_fully_tp1_dp1", "gpt_fully_tp2_dp2", *BITWISE, "--strict"))
    assert sum(name.startswith("optimizer.state.exp_avg.") for name in by_parameter) == 13
    in_buckets = statuses(compare("gpt_dp_tp1_dp1", "gpt_dp_tp1_dp2", *BITWISE, "--strict"))
    assert sum("bucket_idx_0" in name for name in in_buckets) == 3


def failures(outcome):
    return {name for name, status in statuses(outcome).items() if status == "fail"}


@pytest.mark.parametrize("baseline", ["varied_fully_tp1_dp1", "varied_dp_tp1_dp1"])
def test_buckets_across_tensor_parallel_sizes(compare, baseline):
    names = statuses(compare(baseline, "varied_dp_tp2_dp2", *BITWISE, "--strict"))
    assert sum(name.startswith("optimizer.state.") for name in names) == 3 * 13
    assert not any("bucket_idx" in name for name in names)
    assert failures(compare(baseline, "drift_dp_tp2_dp2", status=1)) == {
        f"optimizer.state.{state}.decoder.final_layernorm.weight"
        for state in ("exp_avg", "exp_avg_sq")
    }


def test_digests_of_buckets_across_tensor_parallel_sizes(numparity):
    for name in ("varied_dp_tp1_dp1", "varied_dp_tp2_dp2"):
        numparity("digest", TRAINERS / name, "--output", f"{name}.digests")
    runs = "varied_dp_tp1_dp1.digests", "varied_dp_tp2_dp2.digests"
    names = statuses(numparity.reported("compare", *runs, *BITWISE, "--strict"))
    assert sum(name.startswith("optimizer.state.") for name in names) == 3 * 13


def test_parameters_with_equal_weights_are_not_guessed(compare):
    outcome = compare("gpt_dp_tp1_dp1", "gpt_dp_tp1_dp2", *BITWISE)
    found = [name for name in statuses(outcome) if name.startswith("optimizer.state.exp_avg.")]
    assert len(found) == 7 and not any("norm" in name for name in found)
    assert "108 of the 1,440 elements" in remarks(outcome)


def test_state_that_rounds_to_no_weight_gets_no_plain_pass(compare, tmp_path):
    """One rank's copy of a norm has drifted so far that it is no longer the saved one."""
    copy = shutil.copytree(TRAINERS / "varied_dp_tp2_dp2", tmp_path / "b")
    main = struct.pack("<f", 1.2320632934570312)  # the last of the last norm
    (path,) = (p for p in copy.glob("__[13]_*.distcp") if main in p.read_bytes())
    path.write_bytes(path.read_bytes().replace(main, struct.pack("<f", 1.5)))
    assert "buckets are not compared" in remarks(compare("varied_dp_tp1_dp1", copy))
    compare("varied_dp_tp1_dp1", copy, "--strict", status=1)
    (name,) = failures(compare("varied_dp_tp2_dp2", copy, status=1))
    assert "dp_group_idx_1" in name and name.endswith("bucket_idx_0.param")


def test_buckets_that_are_asked_for_are_compared(compare):
    outcome = compare("varied_dp_tp2_dp2", "drift_dp_tp2_dp2", "--include", "*.exp_avg", status=1)
    assert len(failures(outcome)) == 1 and len(statuses(outcome)) == 2


def test_dtensors_place_themselves(compare):
    runs = "dtensor.safetensors", "dtensor"
    assert "Partial" in compare(*runs, status=2).output
    for flags in ((), ("--join", "*=0")):
        assert len(statuses(compare(*runs, *BITWISE, "--exclude", "partial", *flags))) == 6


def test_dtensors_of_some_ranks(compare):
    some = compare("dtensor/rank[012].pt", "dtensor/rank[012].pt", "--include", "tiles", status=1)
    assert "leave a gap" in some.output
    assert "only one rank's part" in remarks(compare("dtensor/rank0.pt", "dtensor/rank0.pt"))


@pytest.mark.parametrize("name", ["chunks", "consolidated"])
def test_safetensors_from_the_distributed_writer(compare, name):
    flags = "--exclude", "strided*", "--exclude", "one_row", "--exclude", "whole"
    assert len(statuses(compare("dtensor.safetensors", name, *BITWISE, *flags))) == 2


def test_tensor_subclasses_in_chunks(compare):
    assert len(statuses(compare("torchao.safetensors", "torchao", *BITWISE))) == 4


def test_advice_for_what_is_not_read(numparity, tmp_path):
    (tmp_path / "plain").write_bytes(pickle.dumps({"w": counting(2)}))
    (tmp_path / "nested").write_bytes(pickle.dumps((FORMATS / "torch_legacy.pt").read_bytes()))
    with zipfile.ZipFile(tmp_path / "old", "w") as archive:
        archive.writestr("x/data.pkl", pickle.dumps({"w": 1.5}, 0))
    with zipfile.ZipFile(tmp_path / "exported", "w") as archive:
        archive.writestr("x/archive_format", "pt2")
    jagged = b"ctorch.nested._internal.nested_tensor\n_rebuild_njt\n" + opcodes_of(({},)) + b"R"
    save_pickle(tmp_path / "jagged", b"}" + text("w") + jagged + b"s")
    for name, words in {
        "plain": "plain pickle",
        "nested": "plain pickle",
        "old": "without pickle_protocol",
        "exported": "torch.export.load",
        "jagged": ".values() and .offsets()",
    }.items():
        assert words in numparity("compare", name, name, status=2).stderr
