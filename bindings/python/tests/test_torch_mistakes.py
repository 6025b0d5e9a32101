"""What check() says to the mistakes that are easy to make with it."""

from importlib.metadata import entry_points

import pytest
import torch
from numparity import NoVerdict
from numparity.torch import check
from torch import nn

pytest_plugins = ["pytester"]
torch.set_num_threads(1)

X = torch.randn(4, 8, generator=torch.Generator().manual_seed(0))


def make():
    return nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 3))


@pytest.mark.parametrize("text", ["the cow", "the cat sat", ""])
def test_a_generated_text_must_be_the_same(text):
    def generate(text):
        return lambda: {"scores": make()(X), "texts": ["yes", text]}

    assert check(generate(text), generate(text), raises=False).warnings == []
    result = check(generate("the cat"), generate(text), raises=False)
    assert not result and f"texts.1 has 'the cat' in the baseline, and {text!r}" in str(result)


@pytest.mark.parametrize(
    ("returned", "warns"),
    [
        (lambda loss, **_: loss.item(), True),
        (lambda loss, y, **_: (loss, y), True),
        (lambda loss, model, **_: (model.zero_grad(), loss, model), True),
        (lambda loss, model, **_: (loss, model), False),
        (lambda model, **_: model[0].weight.grad.clone(), False),
        (lambda model, **_: {"grad_norm": model[0].weight.grad.norm()}, False),
        (lambda model, optimizer, **_: (model.zero_grad(), model, optimizer), False),
    ],
)
def test_a_backward_pass_without_a_gradient_to_compare_is_warned_of(returned, warns):
    def train():
        optimizer = torch.optim.Adam((model := make()).parameters())
        (loss := (y := model(X)).square().mean()).backward()
        optimizer.step()
        return returned(loss=loss, y=y, model=model, optimizer=optimizer)

    warnings = check(train, train, raises=False).warnings
    assert ["no gradient was compared" in text for text in warnings] == [True] * warns


def test_forces_from_autograd_grad_are_no_backward_pass():
    def forces():
        x = X.clone().requires_grad_()
        return torch.autograd.grad(make()(x).square().sum(), x)[0].sum()

    assert not [text for text in check(forces, forces).warnings if "no gradient" in text]


def test_the_gradient_of_a_returned_input_is_compared():
    def run(factor):
        x, model = X.clone().requires_grad_(), make()
        x.register_hook(lambda grad: factor * grad)
        model(x).sum().backward()
        return {"x": x, "model": model}

    assert check(lambda: run(1), lambda: run(2), raises=False).first == "x.grad"


def test_a_state_dict_holds_no_gradients_and_extra_state_is_named():
    class Scaled(torch.nn.Identity):
        def get_extra_state(self):
            return 2.0

    def run():
        model = make()
        model(X).sum().backward()
        return model.state_dict(), Scaled()

    warnings = " ".join(check(run, run, raises=False).warnings)
    assert "no gradient was compared" in warnings and "1._extra_state" in warnings


def test_a_result_in_a_narrower_dtype_is_not_as_precise():
    def narrow():
        with torch.autocast("cpu", torch.bfloat16):
            return make()(X)

    result = check(lambda: make()(X), narrow, raises=False)
    assert (result.mathematics, result.precision) == ("pass", "fail")
    assert "result (bf16 against f32)" in " ".join(str(result).split())
    assert check(lambda: narrow().float(), narrow) and check(narrow, lambda: make()(X))


def test_a_head_that_each_side_initialised_anew_is_said_to_have_other_weights():
    ours, theirs = make(), make()
    theirs[0] = ours[0]
    result = check(lambda: ours(X), lambda: theirs(X), raises=False)
    assert result.module == "2" and "own values differ too: weight, bias" in str(result)

    theirs.load_state_dict(ours.state_dict())
    theirs[2].register_forward_hook(lambda module, inputs, y: y * 1.001)
    result = check(lambda: ours(X), lambda: theirs(X), raises=False)
    assert result.module == "2" and "own values" not in str(result)


def test_nan_in_the_baseline_is_not_called_a_difference():
    with pytest.raises(AssertionError, match="the baseline's own result holds NaN"):
        check(X.log, X.log)


def test_a_result_that_cannot_be_compared_is_named():
    with pytest.raises(NoVerdict, match=r"only result \(generator\)"):
        check(make().parameters, make().parameters)


def test_a_mismatch_that_a_test_never_looks_at_fails_it(pytester):
    pytester.makepyfile(
        test_it="""
import torch
SIDES = lambda: torch.ones(3), lambda: torch.ones(3) * 2
def test_unread(parity): print(parity.check(*SIDES, raises=False))
def test_read(parity): assert parity.check(*SIDES, raises=False).mathematics == "fail"
def test_negated(parity): assert not parity.check(*SIDES, raises=False)
def test_passing(parity): parity.check(SIDES[0], SIDES[0], raises=False)
"""
    )
    is_installed = entry_points(group="pytest11", name="numparity")
    done = pytester.runpytest(*([] if is_installed else ["-pnumparity.pytest_plugin"]))
    done.assert_outcomes(passed=3, failed=1)
    done.stdout.fnmatch_lines(["*_ test_unread _*", "*never looked*"])
