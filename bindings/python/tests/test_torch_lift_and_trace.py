"""`lifted` and `trace`, each used alone."""

import copy
import io

import numparity
import pytest
import torch
from numparity import NoVerdict
from numparity.torch import check, lifted, trace
from small_model import baseline, loss_of, make, step
from torch import nn

torch.set_num_threads(1)

# ---- lifted ----


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_lifting_takes_out_casts_and_rounded_literals(mode):
    with lifted() as report, mode():
        x = torch.tensor([0.1], dtype=torch.bfloat16).half().float() * torch.ones(1)
    assert (x.dtype, x.item(), report.leaks) == (torch.float64, 0.1, [])
    assert torch.get_default_dtype() == torch.float32


def test_what_was_built_outside_is_widened_and_put_back():
    model = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3)).bfloat16()
    optimizer, x = torch.optim.AdamW(model.parameters()), torch.randn(4, 3).bfloat16()
    before = copy.deepcopy(model.state_dict())
    with lifted() as report:
        model(x).sum().backward()
        optimizer.step()
        assert model[0].weight.grad.dtype == model[1].running_mean.dtype == torch.float64
    assert not report.leaks and not optimizer.state and model[0].weight.grad is None
    for name in ("0.weight", "1.running_mean"):
        assert model.state_dict()[name].dtype == torch.bfloat16
        assert torch.equal(model.state_dict()[name], before[name])


def test_stored_and_copied_tensors_keep_their_values():
    x = torch.tensor([1.5, -2.25], dtype=torch.bfloat16)
    torch.save(x, stream := io.BytesIO())
    with lifted():
        copies = [torch.load(io.BytesIO(stream.getvalue())), copy.deepcopy(x)]
        assert [each.tolist() for each in copies] == [[1.5, -2.25]] * 2


def test_a_write_that_cannot_reach_shared_memory_is_a_leak():
    flat = torch.zeros(4)
    part = flat[:2]
    with lifted() as report:
        flat.sum()
        part.add_(1)
    assert "shares its memory" in report.leaks[0]


def test_lifting_is_refused_without_an_interface_that_it_needs(monkeypatch):
    monkeypatch.delattr(torch.autograd, "_engine_run_backward")
    with pytest.raises(NoVerdict, match="lacks torch.autograd._engine_run_backward"), lifted():
        pass
    with pytest.raises(NoVerdict, match="cannot lift"):
        check(baseline, baseline)


# ---- trace ----


def traced(model):
    with trace(model) as run:
        loss_of(model).backward()
    return run


def test_a_trace_is_in_execution_order_and_changes_nothing():
    model = make(torch.float32)
    untraced, wrong = copy.deepcopy(model), copy.deepcopy(model)
    wrong.blocks[1].act.approximate = "tanh"
    run, names = traced(model), ["embed.output", "output", "head.output.grad", "embed.output.grad"]
    assert [name for name in run if name in names] == names
    assert torch.equal(run["embed.weight.grad"], step(untraced)["model"].embed.weight.grad)
    assert numparity.compare(run, traced(wrong), rule="bitwise: {}").first == "blocks.1.act.output"


def test_a_trace_numbers_later_calls_and_refuses_to_be_empty():
    model = nn.Sequential(act := nn.ReLU(inplace=True), act)
    with trace(model) as run:
        model(torch.ones(1))
    assert list(run) == ["0.output", "0#2.output", "output"]
    with pytest.raises(ValueError, match="called no module"), trace(model):
        pass
