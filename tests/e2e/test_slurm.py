"""A suite under a real Slurm. It must use the ranks that there are, and wait for no others."""

import os
import pty
import shlex
import subprocess

import pytest
from harness import Outcome, Program
from processes import wait_until
from slurm import cluster
from transports import require_mpi

EXPORTS = "export RANK=$SLURM_PROCID WORLD_SIZE=2 MASTER_ADDR=127.0.0.1 MASTER_PORT=29500"


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("slurm")) as variables:
        yield variables


@pytest.fixture
def env(slurm, tmp_path):
    return os.environ | slurm | {"TMPDIR": str(tmp_path)}


@pytest.fixture
def suite(build):
    """dp=2 fits a step of two tasks. dp=3 passes only if the suite starts its own ranks."""
    flags = "--filter 'world/a_sound/dp=[23]' --json results.json --join-timeout 20"
    return f"{shlex.quote(str(build / 'bin/e2e_world'))} {flags}"


@pytest.fixture
def shell(env, tmp_path):
    return lambda command, **options: Program("sh", tmp_path)("-c", command, env=env, **options)


@pytest.fixture
def batch(shell, tmp_path):
    def submit(script, through="{}"):
        (tmp_path / "job").write_text(f"#!/bin/sh\n{script}\necho $? >part; mv part status\n")
        shell(through.format("sbatch --ntasks=2 --output=log job"), status=0)
        wait_until((tmp_path / "status").exists, 200)
        status, log = (tmp_path / "status").read_text(), (tmp_path / "log").read_text()
        return Outcome(int(status), log, "", tmp_path)

    return submit


@pytest.fixture
def terminal(env, tmp_path):
    def type_into(command, line=""):
        ours, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        with subprocess.Popen(shlex.split(command), cwd=tmp_path, env=env, **streams) as srun:
            if line:
                os.write(ours, f"{line} >log 2>&1; exit\n".encode())
            status = srun.wait(200)
        os.close(ours)
        os.close(theirs)
        return Outcome(status, (tmp_path / "log").read_text() if line else "", "", tmp_path)

    return type_into


def assert_used_two_tasks(outcome):
    fits, too_large = outcome.tests.values()
    assert (outcome.status, fits["status"]) == (2, "pass"), outcome.output
    assert "dp=3 needs 3 ranks but was started with 2; run: srun -n 3" in too_large["message"]


def assert_ran_alone(outcome, *words):
    assert [test["status"] for test in outcome.tests.values()] == ["pass", "pass"], outcome.output
    assert outcome.status == 0
    for word in words:
        assert word in outcome.output


@pytest.mark.parametrize("mpi", ["none", "pmi2"])
def test_srun(shell, suite, mpi):
    outcome = shell(f"srun --ntasks=2 --mpi={mpi} {suite}")
    assert_used_two_tasks(outcome)
    assert "because of SLURM_PROCID=0 and SLURM_STEP_NUM_TASKS=2" in outcome.stderr


def test_srun_with_pmix(build, shell, suite):
    require_mpi(build)
    if "pmix_v" not in shell("srun --mpi=list").output:
        pytest.skip("this Slurm has no PMIx")
    assert_used_two_tasks(shell(f"OMPI_MCA_btl=self,vader srun --ntasks=2 --mpi=pmix {suite}"))


def test_a_command_typed_into_srun_pty(terminal, suite):
    outcome = terminal("srun --ntasks=2 --pty bash --norc", suite)
    assert_ran_alone(outcome, "SLURM_STEP_NUM_TASKS=2", "--pty")


def test_srun_typed_into_srun_pty(terminal, suite):
    line = f"srun --overlap --ntasks=2 {suite}"
    assert_used_two_tasks(terminal("srun --ntasks=2 --pty bash --norc", line))


def test_the_suite_itself_under_srun_pty(terminal, suite):
    assert_used_two_tasks(terminal(f"srun --ntasks=2 --pty {suite}"))


def test_a_batch_script_submitted_from_a_step(batch, suite):
    step = "srun --ntasks=2 --mpi=pmi2 sh -c '[ $SLURM_PROCID = 1 ] || {}'"
    assert_ran_alone(batch(suite, through=step), "SLURM_STEP_NUM_TASKS=2", "batch script")


def test_a_batch_script_that_exports_rank(batch, suite):
    assert_ran_alone(batch(f"{EXPORTS}\n{suite}"), "RANK=0 and WORLD_SIZE=2", "batch script")


def test_srun_in_a_batch_script_that_exports_rank(batch, suite):
    assert_used_two_tasks(batch(f"{EXPORTS}\nsrun {suite}"))


def test_a_launcher_within_a_task_is_believed_though_rank_was_exported(shell, suite, tmp_path):
    ranks = f"export TORCHELASTIC_RUN_ID=1\nRANK=1 {suite} &\nRANK=0 {suite}\nwait\n"
    (tmp_path / "launcher").write_text(ranks)
    outcome = shell(f"{EXPORTS}; srun --ntasks=1 sh launcher")
    assert [test["status"] for test in outcome.tests.values()] == ["pass", "error"]
    assert "using the 2 ranks of torchrun" in outcome.stderr
