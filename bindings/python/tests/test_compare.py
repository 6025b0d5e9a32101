"""compare(), its options and its result."""

import array
import ctypes
import json
import math
import re
import signal
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path
from xml.etree import ElementTree

import ml_dtypes
import numpy as np
import pytest
import torch
from numparity import NoVerdict, Shard, Sharded, _library, assert_close, compare

ROOT = Path(__file__).parents[3]
X = torch.linspace(1, 2, 48).reshape(6, 8)


def run_python(source):
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_structs_are_those_of_the_header(tmp_path):
    structs = {
        "parity_view": _library.View,
        "parity_compare_options": _library.Options,
        "parity_open_options": _library.OpenOptions,
        "parity_save_options": _library.SaveOptions,
        "parity_recording_options": _library.RecordingOptions,
        "parity_error": _library.Error,
    }
    lines = ["#include <numparity/recording.h>"]
    for name, struct in structs.items():
        for field, kind in struct._fields_:
            offset, size = getattr(struct, field).offset, ctypes.sizeof(kind)
            lines.append(f'_Static_assert(offsetof({name}, {field}) == {offset}, "");')
            lines.append(f'_Static_assert(sizeof(({name} *)0)->{field} == {size}, "");')
        lines.append(f'_Static_assert(sizeof({name}) == {ctypes.sizeof(struct)}, "{name}");')
    (tmp_path / "layout.c").write_text("\n".join(lines))
    includes = [f"-I{folder}" for folder in ROOT.glob("*/include")]
    subprocess.run(["cc", "-fsyntax-only", *includes, tmp_path / "layout.c"], check=True)


def test_importing_loads_no_array_library():
    loaded = run_python("import sys, numparity; print(*sys.modules)").split()
    assert not {"torch", "numpy", "jax", "pytest"} & set(loaded)


def test_a_result_names_the_first_tensor_to_diverge_and_its_figures():
    baseline = {"z": X, "y": [X + 1, {"w": X + 2}], "a": X + 3}
    candidate = {"a": 4 * (X + 3), "z": X.clone(), "y": (X + 1, {"w": 2 * (X + 2)})}
    result = compare(baseline=baseline, candidate=candidate, rule="norm: {bound: 1e-5}")
    assert not result and not result.passed
    assert (result.first, result.kind) == ("y.1.w", "scale")
    assert list(result.tensors) == ["z", "y.0", "y.1.w", "a"]
    assert result.tensors["y.1.w"]["metrics"]["rel_norm"] == pytest.approx(1)
    assert result.tensors["z"]["headroom"] == math.inf
    assert str(result).startswith("FAIL")
    assert compare(baseline, candidate, ordered=False).first == "a"

    passed = compare(X, X.clone())
    assert passed and (passed.first, passed.kind, passed.warnings) == (None, None, [])


def test_reports(tmp_path):
    result = compare({"</iframe>": X}, {"</iframe>": 2 * X})
    result.write(junit=tmp_path / "r.xml", json=tmp_path / "r.json", html=str(tmp_path / "r.html"))
    assert ElementTree.parse(tmp_path / "r.xml").find(".//failure").get("type") == "scale"
    assert json.loads((tmp_path / "r.json").read_text())["tests"][0]["status"] == "fail"
    assert "<html" in (tmp_path / "r.html").read_text()
    frame = result._repr_html_()
    assert frame.count("<") == 2 and "picture" in frame

    (tmp_path / "notes").write_text("mine")
    with pytest.raises(NoVerdict, match="notes"):
        result.write(json=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_facts_of_the_users_own():
    policy = "[{when: {facts: {build: fast}}, norm: {bound: 0.1}, reason: r}]"
    assert compare(X, X * 1.01, policy=policy, hardware={"facts": {"build": "fast"}})
    assert not compare(X, X * 1.01, policy=policy, hardware={"facts": {"build": "plain"}})


def test_policies_and_hardware(tmp_path):
    policy = {
        "rules": [{"norm": {"bound": 1e-6}}],
        "overrides": [
            {"when": {"gpu": "*A100*", "tf32": "on"}, "norm": {"bound": 0.1}, "reason": "r"}
        ],
    }
    path = tmp_path / "policy.yaml"
    path.write_text(json.dumps(policy))
    for given in [policy, json.dumps(policy), path, str(path)]:
        assert compare(X, X * 1.01, policy=given, hardware={"gpu": "A100", "tf32": True})
        assert not compare(X, X * 1.01, policy=given, hardware={"gpu": "A100", "tf32": False})


def test_evidence_chooses_calibrated():
    generator = torch.Generator().manual_seed(0)
    exact = torch.randn(64, 64, generator=generator, dtype=torch.float64)
    runs = [(exact + 1e-3 * torch.randn(64, 64, generator=generator)).float() for _ in range(8)]
    evidence = {"reference": exact, "noise": runs[2:], "compute": torch.float16}
    result = compare(runs[0], runs[1], **evidence)
    assert result and [t["rule"]["kind"] for t in result.tensors.values()] == ["calibrated"]
    assert not compare(runs[0], runs[1] * 1.05, **evidence)


def test_initial_judges_the_change():
    start, rule = X + 1000, "norm: {bound: 0.01}"
    assert compare(start + X, start + 1.1 * X, rule=rule)
    assert not compare(start + X, start + 1.1 * X, rule=rule, initial=start)


def test_the_other_options():
    holed = X.clone()
    holed[0, 0] = math.nan
    assert not compare(holed, holed.clone()) and compare(holed, holed.clone(), mask=math.nan)
    assert not compare(X, X.double()) and compare(X, X.double(), cast=True, threads=1)
    assert compare(X * 1e-7, X * 0).warnings and not compare(X * 1e-7, X * 0, strict=True)
    assert compare({"w": X}, {"module.w": X.clone()}, align="rename=module.=")


def test_a_perturbed_run_that_stands_out_is_not_refused():
    def moved(size):
        return baseline + size * random.standard_normal(baseline.shape, "f4")

    random = np.random.default_rng(0)
    baseline = random.standard_normal((64, 64)).astype("f4")
    candidate, noise = moved(1e-3), [moved(1e-5), moved(1e-5), moved(1e-3)]
    with pytest.raises(NoVerdict, match="outlier.*perturbed=True"):
        compare(baseline, candidate, noise=noise)
    assert compare(baseline, candidate, noise=noise, perturbed=True)


def test_a_policy_file_describes_raw_files(tmp_path):
    policy, values = tmp_path / "policy.yaml", np.arange(6, dtype="f4").reshape(2, 3)
    policy.write_text("files: [{match: p.raw, arrays: {p: f32 2x3}}]")
    values.tofile(tmp_path / "p.raw")
    assert compare({"p": values}, tmp_path / "p.raw", policy=policy)
    assert not compare({"p": values + 1}, tmp_path / "p.raw", policy=policy)


def test_memory_and_files_have_the_same_names(tmp_path):
    state = {"model": {"w": X}, "steps": [1, 2], "losses": [0.1 * i for i in range(20)], "by": "me"}
    torch.save(state, tmp_path / "state.pt")
    np.save(tmp_path / "x.npy", X.numpy())
    result = compare(tmp_path / "state.pt", state)
    assert result and result.warnings == []
    assert set(result.tensors) == {"model.w", "steps.0", "steps.1", "losses"}

    files = {"run": tmp_path / "state.pt", "x": str(tmp_path / "x.npy")}
    assert compare(files, {"run": state, "x": X})
    assert compare(files, {"run": state, "x": -X}).first == "x"
    assert compare(files, {"run": state | {"steps": [1, 3]}, "x": X}).first == "run.steps.1"


def test_shards_and_replicas():
    def columns(tensor, *starts):
        return Sharded(
            Shard(tensor[:, at : at + 4], rank, X.shape, (0, at)) for rank, at in enumerate(starts)
        )

    assert compare(X, columns(X.clone(), 0, 4, 0, 4))
    assert not compare(X, columns(X.clone(), 0))
    assert not compare(X, columns(X.flip(1), 0, 4))
    assert "replicas differ" in str(compare(X, Sharded([Shard(X, 0), Shard(X + 1e-6, 1)])))


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


class OldDlpack:
    def __init__(self, array):
        self.__dlpack__ = lambda: array.__dlpack__()


def structured(values):
    records = np.zeros(values.shape, [("tag", "u1"), ("value", "f4")])
    records["value"] = values
    return records["value"]


@pytest.mark.parametrize(
    "make",
    [
        lambda x: x.clone().requires_grad_() * 1,
        lambda x: x.T.contiguous().T,
        lambda x: torch.cat([x, x], 1)[:, 8:],
        lambda x: x.to_sparse(),
        lambda x: x.numpy()[::-1].copy()[::-1],
        lambda x: np.broadcast_to(x.numpy(), x.shape),
        lambda x: x.numpy().astype(">f4"),
        lambda x: structured(x.numpy()),
        lambda x: OnlyDlpack(x.numpy()),
        lambda x: OldDlpack(x.numpy()),
        lambda x: memoryview(x.numpy().tobytes()).cast("f", (6, 8)),
        lambda x: memoryview(array.array("f", x.flatten().tolist())).cast("B").cast("f", (6, 8)),
    ],
)
def test_every_kind_of_array(make):
    wrong = X.clone()
    wrong[5, 2] += 1
    assert compare(X, make(X.clone()), rule="bitwise: {}")
    (tensor,) = compare(X, make(wrong)).tensors.values()
    assert tensor["metrics"]["max_abs_at"]["coordinates"] == [5, 2]


@pytest.mark.parametrize(
    "name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"]
)
def test_narrow_dtypes_of_pytorch_and_numpy_agree(name):
    tensor = X.to(getattr(torch, name))
    same = tensor.float().numpy().astype(getattr(ml_dtypes, name))
    assert compare(tensor.T, same.T, rule="bitwise: {}")
    assert not compare(tensor, same[::-1])


def test_jax_arrays_on_several_devices():
    pytest.importorskip("jax", reason="ci/python-versions tests JAX")
    run_python("""
import os
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"
import jax, numparity, numpy as np, pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec
mesh = Mesh(np.array(jax.devices("cpu")).reshape(2, 2), ("a", "b"))
for dtype in ["float32", "bfloat16", "float8_e4m3fn", "int32"]:
    x = jax.numpy.arange(48).reshape(6, 8).astype(dtype)
    spread = jax.device_put(x, NamedSharding(mesh, PartitionSpec(None, "a")))
    numparity.assert_close(x, np.array(x))
    numparity.assert_close(spread, np.array(x))
    assert not numparity.compare(np.array(x)[::-1], spread)
numparity.assert_close(spread, x + 1, rtol=0, atol=1)
with pytest.raises(numparity.NoVerdict):
    jax.jit(lambda y: numparity.compare(y, y))(x)
""")


def freed():
    tensor = X.clone()[1:]
    tensor.untyped_storage().resize_(0)
    return tensor


def fake():
    with torch._subclasses.FakeTensorMode():
        return torch.ones(7, 8)[1:]


def holding_itself():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: {"m": torch.nn.Linear(1, 1)}, "candidate: m: Linear is no array.*state_dict"),
        (lambda: X.to("meta"), "no values"),
        (freed, "no values"),
        (lambda: torch._efficientzerotensor(7, 8)[1:], "no values|cannot be read"),
        (fake, "FakeTensor hides its values"),
        (lambda: np.ma.array([1.0]), "filled"),
        (lambda: np.array(["a"]), "lacks the dtype"),
        (lambda: np.ones([1] * 17), "17 dimensions"),
        (lambda: None, "NoneType is no array"),
        (lambda: "missing.pt", "missing.pt"),
        (lambda: {"w": "missing.pt"}, "missing.pt"),
        (lambda: {"a.b": X, "a": {"b": X}}, "that name already"),
        (lambda: Sharded([]), "no shards"),
        (lambda: Shard(X, 0, (6,)), "no shape or offset"),
        (holding_itself, "hold itself"),
    ],
)
def test_what_cannot_be_read_gives_no_verdict(make, words):
    candidate = make()
    with pytest.raises(NoVerdict, match=words):
        compare(X, candidate)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rule": "norm: {bond: 1}"}, "did you mean 'bound'"),
        ({"policy": "missing.yaml"}, "missing.yaml"),
        ({"hardware": {"gup": "A"}}, "did you mean 'gpu'"),
        ({"hardware": "gpu=A"}, "takes a dict"),
        ({"compute": "f17"}, "lacks the dtype f17"),
        ({"rule": "{ignore: {}, reason: r}"}, "ERROR"),
    ],
)
def test_a_bad_option_gives_no_verdict(options, words):
    with pytest.raises(NoVerdict, match=words):
        compare(X, X.clone(), **options)


def test_a_result_keeps_no_array_alive():
    values = np.ones(4)
    alive = weakref.ref(values)
    result = compare({"a": OnlyDlpack(values), "b": values}, {"a": values + 1, "b": values + 1})
    del values
    assert alive() is None and result.first == "a"


def peak_memory():
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def test_nothing_is_copied():
    a, b = torch.ones(8192, 6144, requires_grad=True), torch.ones(8192, 6144)
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
    before = peak_memory()
    assert_close(a, b)
    assert compare({"t": a.T}, {"t": b.numpy().T}, threads=2)
    assert peak_memory() - before < b.nbytes / 2


def test_another_thread_runs_meanwhile_and_ctrl_c_ends_the_call():
    endless = [torch.ones(1).expand(2**42) for _ in range(2)]

    def interrupt():
        while sys._current_frames()[threading.main_thread().ident].f_code.co_name != "call":
            time.sleep(0.001)
        time.sleep(0.1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            compare(*endless, threads=1)
    finally:
        signal.signal(signal.SIGINT, before)
    assert compare(X, X.clone())
