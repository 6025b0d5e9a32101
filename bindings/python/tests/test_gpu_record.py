"""record() on a GPU's tensors. Without a GPU, the test that can do so runs on the CPU."""

import pytest
import torch
from numparity import compare
from numparity.torch import record

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SECOND = 2_000_000_000  # about, in a GPU's cycles


class Training:
    def __init__(self):
        torch.manual_seed(0)
        self.model = torch.nn.Linear(128, 128).to(DEVICE)
        self.optimizer = torch.optim.AdamW(self.model.parameters())
        self.inputs = torch.randn(32, 128).to(DEVICE)

    def step(self):
        (self.model(self.inputs) - self.inputs).square().mean().backward()
        self.optimizer.step()
        self.optimizer.zero_grad()


def recorded(folder, digests, wrong_from=0):
    run = Training()
    with record(run.model, run.optimizer, folder, digests=digests):
        for step in range(1, 4):
            run.inputs[0, 0] += step == wrong_from
            run.step()
    return folder


def test_digests_are_those_that_the_host_makes_of_the_elements(tmp_path):
    whole = recorded(tmp_path / "whole", digests=False)
    assert compare(whole, recorded(tmp_path / "same", digests=True), rule="bitwise").passed
    wrong = compare(whole, recorded(tmp_path / "wrong", digests=True, wrong_from=2), rule="bitwise")
    assert wrong.first == "step/2/loss"


@pytest.mark.skipif(DEVICE != "cuda", reason="needs a GPU")
def test_a_step_does_not_wait_for_the_gpu(tmp_path):
    run = Training()
    with record(run.model, run.optimizer, tmp_path / "late"):
        run.step()  # the first allocates, and loads the kernels
        run.step()
        torch.cuda._sleep(3 * SECOND)
        (slept := torch.cuda.Event()).record()
        run.step()
        assert not slept.query()
    assert compare(
        recorded(tmp_path / "whole", digests=False), tmp_path / "late", rule="bitwise"
    ).passed
