"""numparity.torch.check in one process."""

import copy
import json
from functools import partial
from importlib.metadata import entry_points
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from numparity import NoVerdict, ParityWarning
from numparity.torch import check
from numparity.torch._jobs import Job
from numparity.torch._precision import evidence
from numparity.torch._settings import current_settings
from numparity.torch._sides import baseline_side
from small_model import TOKENS, VALID, baseline, break_backward, fuse, loss_of, make, step
from torch import nn
from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import checkpoint_wrapper
from torch.nn.attention.flex_attention import flex_attention

pytest_plugins = ["pytester"]
torch.set_num_threads(1)


def changed(change, dtype=torch.bfloat16):
    def run():
        model = make(dtype)
        change(model)
        return step(fuse(model))

    return run


def answers(result):
    return result.mathematics, result.precision


def wrong_epsilon(model):
    model.blocks[1].norm.eps = 1e-6


# ---- Correct candidates ----


def recomputed(model):
    model.blocks[0] = checkpoint_wrapper(model.blocks[0])


def accumulated(model):
    losses = [loss_of(model, part) / 2 for part in TOKENS.chunk(2)]
    for loss in losses:
        loss.backward()
    return {"loss": sum(losses), "model": model}


@pytest.mark.filterwarnings("ignore::numparity.ParityWarning")
@pytest.mark.parametrize("candidate", [baseline, changed(recomputed), lambda: accumulated(make())])
def test_correct_candidates_pass(candidate):
    result = check(baseline, candidate)
    assert (answers(result), result.module, result.passed) == (("pass", "pass"), None, True)


def test_functions_of_tensors_made_outside_need_no_module():
    q = (
        torch.randn(2, 8, 16, generator=torch.Generator().manual_seed(0))
        .bfloat16()
        .requires_grad_()
    )

    def attention(function):
        (out := function()).square().sum().backward()
        return {"out": out, "grad": q.grad}

    eager = lambda: attention(lambda: (q @ q.mT / 4).softmax(-1) @ q)  # noqa: E731
    fused = lambda: attention(lambda: F.scaled_dot_product_attention(q, q, q))  # noqa: E731
    assert answers(check(eager, fused, raises=False)) == ("pass", "pass")
    assert q.grad is None and q.dtype == torch.bfloat16


def test_a_model_and_optimizer_made_outside_start_each_run_afresh():
    model = make(torch.float32)
    optimizer, before = torch.optim.AdamW(model.parameters()), model.head.weight.clone()

    def train(beta):
        optimizer.param_groups[0]["betas"] = (0.9, beta)
        results = step(model)
        optimizer.step()
        return results | {"optimizer": optimizer}

    assert check(lambda: train(0.999), lambda: train(0.999), raises=False).passed
    result = check(lambda: train(0.999), lambda: train(0.99), raises=False)
    assert (result.mathematics, result.module) == ("fail", None)
    assert result.tensors["optimizer.head.weight.exp_avg_sq"]["status"] == "fail"
    assert torch.equal(model.head.weight, before) and not optimizer.state


def test_the_reference_starts_from_the_weights_as_they_were_rounded():
    def loaded():
        model = nn.Linear(8, 8, dtype=torch.bfloat16)
        model.load_state_dict(nn.Linear(8, 8).state_dict())
        return {"y": model(torch.randn(4, 8).bfloat16()).tanh(), "model": model}

    side = baseline_side(loaded, Job(current_settings(), 0), None)
    plain, precise = (each.values.items for each in (side.outcomes()[0], evidence(side)[1]))
    assert torch.equal(
        precise["model.weight"].shard.data, plain["model.weight"].shard.data.double()
    )
    assert 0 < (precise["y"].shard.data - plain["y"].shard.data).abs().max() < 2**-7


def test_padded_positions_can_be_left_out():
    def scores(padding):
        return lambda: torch.where(VALID[..., None], make()(TOKENS), padding)

    assert not check(scores(0), scores(1), raises=False)
    result = check(scores(0), scores(1), attention_mask=VALID, raises=False)
    assert result and "left out: 3 padded positions of 24, in result" in str(result)
    for wrong in (torch.zeros_like(VALID), torch.where(VALID, 0, -1e9)):
        with pytest.raises(ValueError, match="0 at padded positions"):
            check(scores(0), scores(1), attention_mask=wrong)


def test_compiled_code_is_said_to_be_covered_by_precision_alone():
    candidate = lambda: step(torch.compile(make(), backend="eager"))  # noqa: E731
    with pytest.warns(ParityWarning, match="only precision covers the compiler"):
        assert answers(check(baseline, candidate)) == ("pass", "pass")


def test_a_model_without_gradients_is_said_to_show_only_its_weights():
    with pytest.warns(ParityWarning, match="only weights were compared"):
        check(make, make)


# ---- Bugs ----


def test_a_bug_below_the_noise_fails_with_its_module_and_line(tmp_path):
    with pytest.raises(AssertionError, match=r"self\.attention\(self\.norm\(x\)\)"):
        check(baseline, changed(wrong_epsilon))
    result = check(baseline, changed(wrong_epsilon), raises=False)
    assert (answers(result), result.module) == (("fail", "pass"), "blocks.1.norm")
    result.write(json=tmp_path / "result.json")
    assert json.loads((tmp_path / "result.json").read_text())["tests"][0]["status"] == "fail"


def scale_hook(model):
    model.blocks[0].down.register_forward_hook(lambda module, inputs, output: output * 1.001)


def scale_gradient(model):
    model.blocks[0].up.weight.register_hook(lambda grad: grad * 1.001)


def replace_block(model):
    model.blocks[1].attention = nn.Sequential(model.blocks[1].attention, nn.Tanh())
    model.blocks[1].attention.fused = False


@pytest.mark.parametrize(
    ("change", "module"),
    [
        (scale_hook, "blocks.0.down"),
        (scale_gradient, "blocks.0.up"),
        (replace_block, "blocks.1.attention"),
        (lambda m: break_backward(m.blocks[1].attention), "blocks.1.attention"),
        (lambda m: (setattr(m.blocks[0].norm, "eps", 0), recomputed(m)), "blocks.0.norm"),
        (lambda m: (wrong_epsilon(m), m.compile(backend="eager")), "blocks.1.norm"),
        (lambda m: [p.register_hook(lambda g: g * 2) for p in m.parameters()], None),
    ],
)
def test_the_faulty_module_is_named(change, module):
    result = check(baseline, changed(change), raises=False)
    assert (result.mathematics, result.module) == ("fail", module)


def test_the_faulty_module_is_named_across_micro_batches():
    def candidate():
        break_backward((model := make()).blocks[0].act)
        return accumulated(model)

    assert check(baseline, candidate, raises=False).module == "blocks.0.act"


class MaskedAttention(nn.Module):
    def forward(self, x, mask=None, scale=0.25):
        return F.scaled_dot_product_attention(x, x, x, mask, scale=scale)


class MaskedBlock(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention, self.arguments = MaskedAttention(), {}

    def forward(self, x, mask):
        return self.attention(x, **{"mask": mask} | self.arguments)


class MaskedModel(nn.Module):
    def __init__(self, additive):
        super().__init__()
        self.embed, self.block, self.additive = nn.Embedding(32, 16), MaskedBlock(), additive

    def forward(self, tokens, valid=None):
        mask = None if valid is None else valid[:, None]
        if self.additive and mask is not None:
            mask = torch.where(mask, 0, -1e9)
        return self.block(self.embed(tokens), mask)


def masked(additive=False, valid=VALID, change=None, **arguments):
    def run():
        model = MaskedModel(additive)
        model.block.arguments = arguments
        if change:
            model.block.attention.register_forward_hook(lambda module, inputs, y: change(y))
        return model(TOKENS, valid=valid)

    return run


@pytest.mark.parametrize(
    ("candidate", "module", "words"),
    [
        (masked(valid=None), None, "other arguments: valid"),
        (masked(additive=True, valid=torch.ones_like(VALID)), None, "other arguments: valid"),
        (masked(mask=None), "block", ""),
        (masked(scale=0.3), "block", ""),
        (masked(additive=True, change=torch.tanh), "block.attention", "cannot be compared: mask"),
    ],
)
def test_a_module_is_not_blamed_for_what_it_was_given(candidate, module, words):
    result = check(masked(), candidate, attention_mask=VALID, raises=False)
    assert (result.mathematics, result.module) == ("fail", module) and words in str(result)


class PaddedModel(nn.Sequential):
    def forward(self, tokens, attention_mask):
        return super().forward(tokens)


def padded(filling, eps=1e-5):
    def run():
        model = PaddedModel(nn.Embedding(32, 16), nn.LayerNorm(16, eps))
        model[0].register_forward_hook(lambda _, x, y: torch.where(VALID[..., None], y, filling))
        return model(TOKENS, attention_mask=VALID)

    return run


def test_padding_that_the_model_was_told_of_is_not_blamed():
    other = torch.arange(16.0)
    assert check(padded(0), padded(other, 1e-6), raises=False).module == "1"
    result = check(padded(0), padded(other), raises=False)
    assert (result.passed, result.module) == (False, None) and "attention_mask=" in str(result)


def test_a_candidate_that_patches_a_class_cannot_change_the_baseline(monkeypatch):
    def patching(forward):
        return lambda: (monkeypatch.setattr(nn.GELU, "forward", forward), in_f32())[1]

    narrow = patching(lambda self, x: F.gelu(x).bfloat16().to(x.dtype))
    assert answers(check(lambda: in_f32(), narrow, raises=False)) == ("pass", "fail")
    monkeypatch.undo()
    with pytest.raises(NoVerdict, match="changed something that both use"):
        check(lambda: in_f32(), patching(lambda self, x: F.gelu(x, approximate="tanh")))


def test_a_configuration_that_both_sides_use_is_put_back():
    config = SimpleNamespace(eps=1e-5)
    run = changed(lambda model: setattr(model.blocks[1].norm, "eps", config.eps))
    result = check(run, lambda: (setattr(config, "eps", 1e-6), run())[1], raises=False)
    assert (result.module, config.eps) == ("blocks.1.norm", 1e-5)


def narrow_activation(model):
    model.blocks[1].act.register_forward_hook(lambda module, inputs, y: y.bfloat16().to(y.dtype))


def in_f32():
    return step(make(torch.float32))


def test_a_narrow_cast_fails_precision_alone():
    result = check(in_f32, changed(narrow_activation, torch.float32), raises=False)
    assert (answers(result), result.module) == (("pass", "fail"), "blocks.1.act")


def test_an_overflow_fails_precision_alone():
    result = check(baseline, changed(through(lambda y: (y * 1e6).half() / 1e6)), raises=False)
    assert answers(result) == ("pass", "fail")


def test_a_policy_files_override_loosens_precision_on_its_hardware_only(tmp_path):
    (policy := tmp_path / "policy.yaml").write_text(
        "version: 1\noverrides:\n"
        "  - {when: {gpu: Old}, fixed: {atol: 0.1}, reason: it rounds activations}\n"
    )

    def run(change, gpu):
        candidate = changed(change, torch.float32)
        return answers(check(in_f32, candidate, policy=policy, hardware={"gpu": gpu}, raises=False))

    assert run(narrow_activation, "Old") == ("pass", "pass")
    assert run(narrow_activation, "New") == ("pass", "fail")
    assert run(wrong_epsilon, "Old") == ("fail", "pass")


def test_a_candidates_settings_do_not_outlive_its_run():
    def candidate():
        torch.set_float32_matmul_precision("high")
        return baseline()

    check(baseline, candidate, raises=False)
    assert torch.get_float32_matmul_precision() == "highest"


# ---- What is not known ----


@torch.library.custom_op("numparity_test::copy", mutates_args=())
def custom_copy(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


def through(function):
    """Changes an activation's values, and leaves its gradient."""

    def hook(module, inputs, y):
        return y + (function(y.detach()).to(y.dtype) - y.detach())

    return lambda model: model.blocks[0].act.register_forward_hook(hook)


def needs_bf16(y):
    assert y.dtype == torch.bfloat16
    return y


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda y: y.to(torch.float8_e4m3fn), "float8_e4m3fn"),
        (custom_copy, "custom operation"),
        (lambda y: torch.from_numpy(y.float().numpy().astype(np.float32)), "NumPy"),
        (lambda y: torch.tensor(np.float32(y.tolist()).tolist()), "no more than rounding"),
        (lambda y: y + 1e-4 * torch.rand_like(y), "different random numbers"),
        (needs_bf16, "AssertionError"),
    ],
)
def test_mathematics_is_unknown_with_its_reason(function, reason):
    result = check(baseline, changed(through(function)), raises=False)
    assert result.mathematics == "unknown" and reason in result.warnings[0]
    assert result.precision != "unknown" and result.passed == (result.precision == "pass")


@pytest.mark.filterwarnings("ignore:flex_attention")
def test_a_baseline_with_flex_attention_is_judged_by_precision():
    q = torch.randn(1, 1, 8, 16, generator=torch.Generator().manual_seed(0))
    attentions = flex_attention, F.scaled_dot_product_attention
    result = check(*(lambda f=f: f(q, q, q).tanh() for f in attentions), raises=False)
    assert answers(result) == ("unknown", "pass")
    assert "flex_attention may round inside" in result.warnings[0]


def test_a_result_from_outside_pytorch_is_judged_by_precision():
    x = np.random.default_rng(0).normal(size=(16, 16)).astype(np.float32)
    for scale, precision in (1, "pass"), (1.001, "fail"):
        port = partial(lambda scale: x @ x * scale, scale)
        result = check(lambda: torch.from_numpy(x) @ torch.from_numpy(x), port, raises=False)
        assert answers(result) == ("unknown", precision) and "come back" in result.warnings[0]


def test_weights_that_one_side_rounded_beforehand_are_not_called_a_bug():
    stored = make(torch.float32)
    rounded = copy.deepcopy(stored).bfloat16()
    result = check(lambda: step(stored.bfloat16()), lambda: step(rounded), raises=False)
    assert answers(result) == ("unknown", "pass") and "beforehand" in result.warnings[0]

    def scaled():
        for parameter in rounded.parameters():
            parameter.data *= 1.001  # which rounds back to the same bits
        return step(rounded)

    assert check(lambda: step(rounded), scaled, raises=False).mathematics == "fail"


def test_every_report_says_when_mathematics_is_unknown(tmp_path):
    check(baseline, changed(through(custom_copy)), raises=False).write(json=tmp_path / "r.json")
    assert "custom operation" in (tmp_path / "r.json").read_text()


def test_draws_that_change_nothing_hide_no_bug():
    result = check(baseline, changed(lambda m: (wrong_epsilon(m), torch.rand(3))), raises=False)
    assert result.mathematics == "fail"


def test_amplified_rounding_is_not_called_a_bug():
    def chaotic(order):
        x = torch.rand(64, 3)[:, order].mean(1)
        for _ in range(30):
            x = 4 * x * (1 - x)
        return x

    result = check(lambda: chaotic([0, 1, 2]), lambda: chaotic([2, 1, 0]), raises=False)
    assert result.mathematics == "unknown" and "amplified" in result.warnings[0]


def test_a_baseline_that_changes_from_call_to_call_has_no_verdict():
    scales = iter(range(1, 100))
    with pytest.raises(NoVerdict, match="each time it is called"):
        check(lambda: torch.ones(8).sum() * next(scales), lambda: torch.tensor(3.0))


@pytest.mark.parametrize(
    ("candidate", "message"),
    [(lambda: None, "returned no tensor"), (lambda: 1 / 0, "ZeroDivision")],
)
def test_a_candidate_without_results_has_no_verdict(candidate, message):
    with pytest.raises(NoVerdict, match=f"the candidate failed: .*{message}"):
        check(baseline, candidate, raises=False)


def test_the_baselines_runs_are_kept_until_its_data_changes(capsys):
    class Settings:
        def __init__(self):
            self.eps = 1e-5

    settings = Settings()

    def noisy_baseline():
        print("called")
        model = make()
        model.blocks[1].norm.eps = settings.eps
        return step(model)

    def run():
        result = check(noisy_baseline, changed(lambda model: None), raises=False)
        return result.mathematics, capsys.readouterr().out.count("called")

    assert [run(), run()] == [("pass", 6), ("pass", 1)]
    settings.eps = 1.00001e-5  # which changes no bit in bf16
    assert run()[0] == "fail"


def test_the_pytest_fixture_checks_and_reports(pytester):
    pytester.makepyfile(
        test_it="""
from test_torch_check import baseline, changed, wrong_epsilon
def test_right(parity): parity.check(baseline, changed(lambda model: None))
def test_wrong(parity): parity.check(baseline, changed(wrong_epsilon))
"""
    )
    plugin = (
        [] if entry_points(group="pytest11", name="numparity") else ["-pnumparity.pytest_plugin"]
    )
    done = pytester.runpytest(*plugin, "--parity-json=out.json")
    done.assert_outcomes(passed=1, failed=1)
    done.stdout.fnmatch_lines(["*module: blocks.1.norm*"])
    tests = json.loads((pytester.path / "out.json").read_text())["tests"]
    assert [(test["name"], test["status"]) for test in tests] == [
        ("test_it.py::test_right", "pass"),
        ("test_it.py::test_wrong", "fail"),
    ]
