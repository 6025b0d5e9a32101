"""numparity.torch.record, alone and on two real ranks."""

import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch
from numparity import NoVerdict, ParityWarning, compare
from numparity._library import COMMAND
from numparity.torch import perturb, record
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.nn.parallel import DistributedDataParallel

BITWISE, STEPS = "bitwise: {}", 12


class Trainer:
    def __init__(self, wrap=lambda model: model, optimizer=torch.optim.AdamW, micro=1):
        torch.manual_seed(0)
        self.model = wrap(nn.Sequential(nn.Linear(47, 129), nn.Tanh(), nn.Linear(129, 1)))
        self.optimizer = optimizer(self.model.parameters(), lr=1e-3)
        self.scheduler = torch.optim.lr_scheduler.ExponentialLR(self.optimizer, 0.9)
        self.micro, self.losses = micro, []

    def backward(self, step):
        x = torch.randn(16, 47, generator=torch.Generator().manual_seed(step))
        if torch.distributed.is_initialized():
            x = x.chunk(2)[torch.distributed.get_rank()]
        for part in x.chunk(self.micro):
            loss = (self.model(part) - part[:, :1]).square().mean() / self.micro
            loss.backward()
            self.losses.append(loss.item())

    def train(self, first=1, last=STEPS):
        for step in range(first, last + 1):
            self.backward(step)
            self.optimizer.step()
            self.scheduler.step()
            self.optimizer.zero_grad()
        return self

    def recorded(self, folder, *steps, **options):
        with record(self.model, self.optimizer, folder, **options):
            return self.train(*steps)

    def resuming(self, other, parts=("model", "optimizer", "scheduler")):
        for part in parts:
            getattr(self, part).load_state_dict(getattr(other, part).state_dict())
        return self


@pytest.fixture
def whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Trainer().recorded("whole")
    return "whole"


def evidence():
    for seed in 1, 2, 3:
        trainer = Trainer()
        perturb(trainer.model, seed)
        trainer.recorded(f"noise{seed}")
    return [f"noise{seed}" for seed in (1, 2, 3)]


def test_it_records_what_the_step_did_and_changes_nothing(tmp_path):
    backward = torch.autograd.backward
    plain, recorded = (
        Trainer(micro=2).train(1, 1),
        Trainer(micro=2).recorded(tmp_path, 1, 1, digests=False),
    )
    assert torch.autograd.backward is backward
    assert compare(plain.model.state_dict(), recorded.model.state_dict(), rule=BITWISE)

    start = Trainer(micro=2)
    start.backward(1)
    expected = {"loss": torch.tensor(sum(plain.losses))}
    for key, value in {"lr": 1e-3, "betas": (0.9, 0.999), "eps": 1e-8}.items():
        expected[key] = torch.tensor(value, dtype=torch.float64)
    for (name, new), old in zip(
        plain.model.named_parameters(), start.model.parameters(), strict=True
    ):
        own = {"grad": old.grad, "update": new - old, **plain.optimizer.state[new]}
        own["weight_decay"] = torch.tensor(0.01, dtype=torch.float64)
        expected |= {f"{name}.{key}": value for key, value in own.items()}
    assert compare({f"step/1/{k}": v for k, v in expected.items()}, tmp_path, rule=BITWISE)


def test_accumulation_passes_under_calibrated(whole):
    Trainer(micro=4).recorded("accumulated")
    assert not compare(whole, "accumulated", rule=BITWISE)
    assert compare(whole, "accumulated", noise=evidence())


@pytest.mark.parametrize("ulps, passes", [(1, True), (100, False)])
def test_a_weight_may_round_the_other_way_where_no_noise_run_does(tmp_path, ulps, passes):
    def run(name, noise=0, nudge=0):
        model = nn.ParameterList([torch.ones(128)])
        optimizer = torch.optim.SGD(model.parameters(), lr=1)
        with record(model, optimizer, tmp_path / name):
            for step in range(1, 4):
                model[0].sum().backward()
                model[0].grad.fill_(-(2**-12) * (1 + noise * 2**-23))
                optimizer.step(
                    lambda step=step: model[0].data[5].add_(nudge * (step == 2) * 2**-23)
                )
        return tmp_path / name

    noise = [run(f"noise{k}", noise=k) for k in (1, 2, 3)]
    assert compare(run("one"), run("other", nudge=ulps), noise=noise).passed == passes
    for name in "one", "other":
        output = f"--output={tmp_path}/{name}.digests"
        subprocess.run([COMMAND, "digest", tmp_path / name, output], check=True)
    assert (
        compare(*(tmp_path / f"{n}.digests" for n in ("one", "other")), noise=noise).passed
        == passes
    )


@pytest.mark.parametrize("folder", ["stopped", "other"])
def test_a_resume_goes_on_with_the_next_step(whole, folder):
    stopped = Trainer().recorded("stopped", 1, 5)
    Trainer().resuming(stopped).recorded(folder, 6)
    result = compare(whole, folder, rule=BITWISE)
    assert result and ("step/1/loss" in result.tensors) == (folder == "stopped")
    assert any("starts at step 6" in text for text in result.warnings) == (folder == "other")


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("momentum", [0, 0.9])
def test_a_resume_without_a_count_changes_no_file(whole, momentum):
    def trainer():
        return Trainer(optimizer=lambda weights, lr: torch.optim.SGD(weights, lr, momentum))

    trainer().recorded("unbroken")
    stopped = trainer().recorded("stopped", 1, 5)
    before = files_in("stopped")
    with pytest.raises(NoVerdict, match="first.step"):
        trainer().resuming(stopped).recorded("stopped", 6)
    assert files_in("stopped") == before
    trainer().resuming(stopped).recorded("stopped", 6, first_step=6)
    assert compare("unbroken", "stopped", rule=BITWISE)


def test_a_new_run_replaces_an_earlier_one_only_when_told_to(whole):
    Trainer(micro=2).recorded("again")
    with pytest.raises(NoVerdict, match=f"holds steps up to {STEPS}"):
        Trainer().recorded("again")
    Trainer().recorded("again", first_step=1)
    assert compare(whole, "again", rule=BITWISE)


def normalized(model, **options):
    model.register_buffer("betas", torch.ones(3))  # as in a diffusion model
    model.register_buffer("cache", torch.ones(3), persistent=False)
    return model.append(nn.BatchNorm1d(1, **options))


def test_running_statistics_that_no_gradient_shows_are_compared(whole):
    Trainer(normalized).recorded("usual")
    Trainer(lambda model: normalized(model, momentum=0.01)).recorded("slow")
    result = compare("usual", "slow", rule=BITWISE)
    assert result.first == "step/1/buffers.3.running_mean"
    buffers = {n[15:]: t["status"] for n, t in result.tensors.items() if "/1/buffers." in n}
    assert buffers == dict.fromkeys(["betas", "3.num_batches_tracked"], "pass") | dict.fromkeys(
        ["3.running_mean", "3.running_var"], "fail"
    )


def test_an_optimizer_is_found_in_its_wrapper(whole):
    class Wrapper(torch.optim.Optimizer):
        def __init__(self, optimizer):
            self.optimizer = optimizer

    trainer = Trainer()
    with record(trainer.model, Wrapper(trainer.optimizer), "wrapped"):
        trainer.train()
    assert compare(whole, "wrapped", rule=BITWISE)


def test_a_resume_that_loses_the_optimizer_fails_there(whole):
    stopped = Trainer().recorded("resumed", 1, 5)
    Trainer().resuming(stopped, ["model"]).recorded("resumed", 6, first_step=6)
    result = compare(whole, "resumed", noise=evidence())
    assert result.first == "step/6/lr" and "jumps" in str(result)


def test_a_closure_a_subclass_and_a_function_mode_give_one_record_of_a_step(whole):
    class Logged(torch.optim.AdamW):
        def step(self, closure=None):
            return super().step(closure)

    trainer = Trainer(optimizer=Logged)
    with record(trainer.model, trainer.optimizer, "closure"), torch.device("cpu"):
        for step in range(1, STEPS + 1):
            trainer.optimizer.step(lambda step=step: trainer.backward(step))
            trainer.scheduler.step()
            trainer.optimizer.zero_grad()
    assert compare(whole, "closure", rule=BITWISE)


def test_added_values_join_the_next_step(whole):
    trainer = Trainer()
    with record(trainer.model, trainer.optimizer, "added") as recorder:
        recorder.add(loss=torch.tensor(7.0), tokens=torch.arange(3))
        trainer.train()
    tensors = compare(whole, "added", rule=BITWISE).tensors
    assert [n for n, t in tensors.items() if t["status"] == "fail"] == [
        "step/1/loss",
        "step/1/tokens",
    ]


def test_it_never_records_nothing_in_silence(whole):
    trainer = Trainer()
    with pytest.raises(TypeError, match="from its callback"):
        record(trainer.model, None)
    with pytest.raises(NoVerdict, match="no step was recorded"):
        record(trainer.model, trainer.optimizer, "idle").close()
    with (
        pytest.raises(NoVerdict, match="no parameter has a gradient"),
        record(trainer.model, trainer.optimizer, "early"),
    ):
        trainer.optimizer.step()
    with (
        pytest.raises(NoVerdict, match="are not the model's"),
        record(Trainer().model, trainer.optimizer, "foreign"),
    ):
        trainer.train()
    with (
        pytest.warns(ParityWarning, match="no loss"),
        record(trainer.model, trainer.optimizer, "no_loss"),
    ):
        trainer.optimizer.step()


def test_an_exception_leaves_the_run_unfinished(whole):
    trainer = Trainer()
    with pytest.raises(KeyError), record(trainer.model, trainer.optimizer, "failed"):
        trainer.train()
        raise KeyError
    with pytest.raises(NoVerdict, match=f"nothing after step {STEPS}"):
        compare(whole, "failed")


def run_script(*arguments):
    return subprocess.run([sys.executable, __file__, *arguments], timeout=600).returncode


@pytest.mark.parametrize("ending, status", [("returns", 0), ("raises", 1), ("killed", -9)])
def test_without_a_block_only_a_normal_exit_finishes_the_run(whole, ending, status):
    assert run_script(ending) == status
    with pytest.raises(NoVerdict, match="was killed") if status else nullcontext():
        assert compare(whole, "numparity-steps", rule="norm: {bound: 1e-3}")


def test_two_ranks_record_their_own_parts(whole):
    assert run_script("ranks") == 0
    noise = evidence()
    for layout in "ddp", "fsdp":
        result = compare(whole, layout, noise=noise)
        assert result and len(result.tensors) == STEPS * (4 + 4 * 6), result
    assert "replicas differ" in str(compare(whole, "unsynced", noise=noise))
    tensors = compare("normalized", "normalized", rule=BITWISE).tensors
    assert "step/1/buffers.3.running_var" in tensors
    assert [n for n, t in tensors.items() if t["status"] == "fail"] == ["step/2/buffers.betas"]


def run_rank(rank):
    store = Path("store").absolute().as_uri()
    early = Trainer()
    with (
        pytest.raises(NoVerdict, match="ranks have"),
        record(early.model, early.optimizer, str(rank)),
    ):
        torch.distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
        early.train()
    mesh = init_device_mesh("cpu", (2,))
    wrappers = {"ddp": DistributedDataParallel, "fsdp": lambda m: fully_shard(m, mesh=mesh)}
    for layout, wrap in wrappers.items():
        stopped = Trainer(wrap, micro=2).recorded(layout, 1, 5)
        recorded = Trainer(wrap, micro=2).resuming(stopped).recorded(layout, 6)
        plain = Trainer(wrap, micro=2).train()
        assert compare(plain.model.state_dict(), recorded.model.state_dict(), rule=BITWISE)
    Trainer().recorded("unsynced")
    trainer = Trainer(lambda m: DistributedDataParallel(normalized(m), broadcast_buffers=False))
    with record(trainer.model, trainer.optimizer, "normalized"):
        trainer.train(1, 1).model.module.betas.add_(rank)
        trainer.train(2, 2)
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()


def run_alone(ending):
    trainer = Trainer()
    record(trainer.model, trainer.optimizer)
    trainer.train()
    if ending == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    assert ending == "returns"


if __name__ == "__main__":  # a fresh process, which is safe to fork
    if sys.argv[1] == "ranks":
        torch.multiprocessing.start_processes(run_rank, nprocs=2, start_method="fork")
    else:
        run_alone(sys.argv[1])
