"""A suite under mpirun, torchrun and srun. Only test_slurm.py starts a real Slurm."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import Outcome, Program
from processes import children, processes_in, wait_until
from transports import MPIRUN_ENV, ON_ONE_HOST, environment_for, require_mpi

REPORTS = ["--json", "results.json", "--junit", "junit.xml"]
NAMESPACES = ["--map-root-user", "--net", "--uts", "--mount"]


def selecting(*cases):
    return [word for case in cases for word in ("--filter", f"world/{case}")]


def statuses(outcome):
    return {name.removeprefix("world/"): case["status"] for name, case in outcome.tests.items()}


def case_of(outcome, name):
    return outcome.tests[f"world/{name}"]


def assert_nothing_is_left(folder):
    wait_until(lambda: not processes_in(folder))
    assert not [*folder.glob("**/numparity-world-*"), *folder.glob("**/numparity-join-*")]


@pytest.fixture
def suite(build):
    return build / "bin/e2e_world"


@pytest.fixture
def mpirun(build, tmp_path):
    require_mpi(build)
    env = MPIRUN_ENV | {"TMPDIR": str(tmp_path)}
    launcher = Program(Path("mpirun"), tmp_path)
    return lambda *words, **options: launcher(*ON_ONE_HOST, *words, env=env, **options)


@pytest.fixture
def two_hosts(build, tmp_path):
    """mpirun with even ranks on alpha and odd ones on beta."""
    require_mpi(build)
    if missing := [tool for tool in ("unshare", "nsenter", "ip") if not shutil.which(tool)]:
        pytest.skip(f"cannot make two hosts without {missing}")
    unshare = Program(Path("unshare"), tmp_path)
    if (trial := unshare(*NAMESPACES, "true")).status:
        pytest.skip(f"cannot make namespaces: {trial.stderr}")

    def run(*words, status):
        script = Path(__file__).with_name("two_hosts.sh")
        outcome = unshare(*NAMESPACES, script, *words, env=MPIRUN_ENV | {"TMPDIR": str(tmp_path)})
        if outcome.status == 77:
            pytest.skip(f"cannot connect two namespaces: {outcome.stderr}")
        assert outcome.status == status, outcome.output
        return outcome

    return run


class Step:
    """Processes with the environment that srun gives its tasks. It ends none when one fails."""

    def __init__(self, folder):
        self.folder, self.tasks = folder, []

    def start(self, size, *words, ranks=None, env=None):
        for rank in ranks or range(size):
            slurm = {"SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": size, "SLURM_JOB_ID": 7}
            slurm |= {"SLURM_STEP_ID": 0, "WORLD_MARK": f"task{rank}", "TMPDIR": self.folder}
            self.tasks.append(
                subprocess.Popen(
                    [*map(str, words), *REPORTS],
                    cwd=self.folder,
                    env=os.environ
                    | {key: str(value) for key, value in slurm.items()}
                    | (env or {}),
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                )
            )

    def finish(self):
        said = [task.communicate(timeout=200)[0] for task in self.tasks]
        assert "Sanitizer" not in "".join(said), said
        return Outcome(self.tasks[0].returncode, said[0], "".join(said[1:]), self.folder)


@pytest.fixture
def step(tmp_path):
    step = Step(tmp_path)
    yield step
    for task in step.tasks:
        task.kill()
        task.wait()


def test_mpirun_on_one_host(mpirun, suite, tmp_path):
    flags = [*selecting("a_*", "b_*", "d_*", "e_crash/*", "g_*"), *REPORTS]
    outcome = mpirun("-n", 3, suite, *flags, status=2)
    assert statuses(outcome) == {
        "a_sound/dp=2": "pass",
        "a_sound/dp=3": "pass",
        "a_sound/dp=4": "error",
        "b_mpi/dp=2,transport=mpi": "pass",
        "b_mpi/dp=3,transport=mpi": "pass",
        "d_mismatch/dp=2,fault=unreduced": "fail",
        "e_crash/dp=2,fault=crash": "error",
        "g_afterwards/dp=2": "pass",
        "g_afterwards/dp=2,transport=mpi": "pass",
    }
    assert outcome.stdout.count("world/a_sound/dp=3") == 1
    assert len(outcome.junit.findall(".//testcase")) == 9
    refusal, _, command = case_of(outcome, "a_sound/dp=4")["message"].partition("; run: ")
    assert refusal == "dp=4 needs 4 ranks but was started with 3"
    assert shlex.split(command) == ["mpirun", "-n", "4", str(suite), *flags]
    assert "rank 1 of dp=2,fault=crash" in case_of(outcome, "e_crash/dp=2,fault=crash")["message"]
    assert_nothing_is_left(tmp_path)


def test_a_world_of_one_starts_its_own_ranks(mpirun, suite):
    cases = selecting("a_sound/dp=4", "b_mpi/dp=2,transport=mpi")
    outcome = mpirun("-n", 1, suite, *cases, *REPORTS, status=0)
    assert list(statuses(outcome).values()) == ["pass", "pass"]


def test_ranks_on_mpi_find_each_other_without_the_launchers_job_variables(mpirun, suite):
    """MPICH's launcher has none, so two of its jobs would meet in one place."""
    confuse = 'OMPI_MCA_orte_precondition_transports=0-$OMPI_COMM_WORLD_RANK exec "$0" "$@"'
    mpirun("-n", 2, "sh", "-c", confuse, suite, *selecting("a_sound/dp=2"), status=0)


def test_mpirun_on_two_hosts(two_hosts, suite, tmp_path):
    cases = selecting("a_sound/dp=2", "a_sound/dp=3", "b_mpi/dp=2*", "d_*", "c_*/dp=2,env*")
    outcome = two_hosts("-n", 3, suite, *cases, *REPORTS, "--run-dir", "shared", status=1)
    assert list(statuses(outcome).values()) == ["pass", "pass", "pass", "pass", "fail"]
    over_mpi = case_of(outcome, "a_sound/dp=3")
    for rank, host in enumerate(["alpha", "beta", "alpha"]):
        assert f"rank {rank}: host {host}" in over_mpi["output"]
    assert "without MPI" not in str(over_mpi)
    restarted = case_of(outcome, "c_settings/dp=2,env.WORLD_MARK=set")
    assert "rank 1: host beta, mark set" in restarted["output"]
    assert "without MPI" in str(restarted["notes"])
    assert_nothing_is_left(tmp_path)


def test_every_collective_across_two_hosts(two_hosts, build):
    """Once on MPI, and once through the run directory, which `threads` brings about."""
    outcome = two_hosts(
        "-n", 3, build / "bin/e2e_collectives", "--filter", "*/spread/*", *REPORTS, status=0
    )
    assert [case["status"] for case in outcome.tests.values()] == ["pass", "pass"]


def test_nccl_across_two_hosts_against_the_double(two_hosts, build):
    env = environment_for("nccl", build) | {"DOUBLE_GPUS": "3"}
    doubles = [word for pair in env.items() for word in ("-x", "=".join(pair))]
    case = "collectives/sums/dp=3,transport=nccl"
    outcome = two_hosts(
        *doubles, "-n", 3, build / "bin/e2e_collectives", "--filter", case, *REPORTS, status=0
    )
    assert outcome.tests[case]["status"] == "pass"
    assert "1 of 3 visible GPUs left idle by 2 ranks" in str(outcome.tests[case]["warnings"])


def test_a_crash_on_the_other_host(two_hosts, suite, tmp_path):
    cases = selecting("c_settings/dp=2,transport=*", "e_*", "g_*")
    outcome = two_hosts("-n", 2, suite, *cases, *REPORTS, status=2)
    local, restarted, crash, kill, afterwards, on_mpi = outcome.tests.values()
    assert "spans several hosts" in local["message"]
    assert "env.WORLD_MARK needs new processes" in restarted["message"]
    assert "rank 1 of dp=2,fault=crash was killed by signal 6" in crash["message"]
    assert "after barrier on dp" in crash["message"]
    assert "It ran on beta." in kill["message"]
    assert "Cannot tell why" in kill["message"]
    assert afterwards["status"] == "pass"
    assert (on_mpi["status"], on_mpi["error_kind"]) == ("error", "not-run")
    assert_nothing_is_left(tmp_path)


def test_a_hang_on_the_other_host(two_hosts, suite, tmp_path):
    for limit in (2, 8, 32):  # a loaded machine may not get as far as the hang
        cases = selecting("f_*", "g_afterwards/dp=2")
        outcome = two_hosts("-n", 2, suite, *cases, *REPORTS, "--timeout", limit, status=2)
        hang, afterwards = outcome.tests.values()
        if afterwards["status"] == "pass" and "waiting: rank 0, in allreduce" in hang["message"]:
            break
    assert "never arrived: rank 1, in its own code, after barrier" in hang["message"]
    assert afterwards["status"] == "pass"
    assert_nothing_is_left(tmp_path)


def test_a_run_directory_that_is_not_shared(two_hosts, suite, tmp_path):
    """On each host it is a real folder of the same name."""
    flags = [*selecting("a_*"), *REPORTS, "--run-dir", tmp_path / "private"]
    for limit in (2, 8, 32):  # MPI must start within it too
        outcome = two_hosts("-n", 2, suite, *flags, "--join-timeout", limit, status=2)
        if "MPI_Init" not in outcome.output:
            break
    assert list(statuses(outcome).values()) == ["error"] * 3
    message = case_of(outcome, "a_sound/dp=2")["message"]
    assert "private is not shared" in message
    assert "nothing came from rank 1" in message
    assert_nothing_is_left(tmp_path)


def test_a_broken_launcher_is_never_a_pass(build, suite, step):
    """Its environment promises two ranks, and MPI finds two worlds of one."""
    for rank in (0, 1):
        claim = {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "2"}
        step.start(2, suite, *selecting("a_*"), ranks=[rank], env=require_mpi(build) | claim)
    outcome = step.finish()
    assert [task.returncode for task in step.tasks] == [2, 2]
    assert list(statuses(outcome).values()) == ["error"] * 3
    message = case_of(outcome, "a_sound/dp=2")["message"]
    assert "environment says rank 0 of 2, but MPI says rank 0 of 1" in message


def test_a_rank_outside_its_world_is_an_error(suite, step):
    step.start(2, suite, ranks=[2])
    outcome = step.finish()
    assert outcome.status == 2
    assert "SLURM_PROCID=2 is no rank in a world of SLURM_STEP_NUM_TASKS=2" in outcome.output


def test_torchrun_on_one_host(suite, tmp_path):
    python = os.environ.get("NUMPARITY_TORCH_PYTHON")
    if not python:
        pytest.skip("NUMPARITY_TORCH_PYTHON does not name a Python with PyTorch")
    torchrun = "-m torch.distributed.run --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
    torchrun += " --local-addr 127.0.0.1 --no-python --nproc-per-node 2"
    outcome = Program(Path(python), tmp_path)(
        *torchrun.split(), suite, *selecting("a_sound/dp=[23]"), *REPORTS,
        env={"TMPDIR": str(tmp_path)}, status=1,
    )  # fmt: skip
    assert statuses(outcome) == {"a_sound/dp=2": "pass", "a_sound/dp=3": "error"}
    message = case_of(outcome, "a_sound/dp=3")["message"]
    assert f"run: torchrun --no-python --nproc-per-node 3 {suite}" in message
    assert_nothing_is_left(tmp_path)


def test_ranks_run_in_the_tasks_of_srun(suite, step, tmp_path):
    step.start(3, suite, *selecting("a_*"))
    outcome = step.finish()
    assert [task.returncode for task in step.tasks] == [2, 0, 0]
    assert outcome.stderr == ""
    assert list(statuses(outcome).values()) == ["pass", "pass", "error"]
    for rank in range(3):
        assert f"mark task{rank}" in case_of(outcome, "a_sound/dp=3")["output"]
    assert "task2" not in case_of(outcome, "a_sound/dp=2")["output"]
    assert "run: srun -n 4 " in case_of(outcome, "a_sound/dp=4")["message"]
    assert_nothing_is_left(tmp_path)


def test_a_batch_script_is_in_no_world(program):
    batch = {"SLURM_PROCID": "0", "SLURM_NTASKS": "2", "SLURM_JOB_ID": "7"}
    outcome = program("e2e_world").reported(*selecting("a_sound/dp=4"), env=batch, status=0)
    assert statuses(outcome) == {"a_sound/dp=4": "pass"}


@pytest.mark.parametrize(("flag", "status"), [("--list", 0), ("--help", 0), ("--nonsense", 2)])
def test_only_rank_0_speaks(suite, step, flag, status):
    step.start(2, suite, flag)
    outcome = step.finish()
    assert [task.returncode for task in step.tasks] == [status, 0]
    assert outcome.stdout
    assert outcome.stderr == ""


def test_notes_of_a_killed_job_do_not_mislead_the_next(suite, step, tmp_path):
    step.start(2, suite, *selecting("a_sound/dp=2"), ranks=[0])
    wait_until(lambda: list(tmp_path.glob("numparity-join-*/folder")))
    killed = step.tasks.pop()
    killed.kill()
    killed.communicate()
    step.start(2, suite, *selecting("a_sound/dp=2"), ranks=[1])
    wait_until(lambda: list(tmp_path.glob("numparity-world-*/host-1")))
    step.start(2, suite, *selecting("a_sound/dp=2"), ranks=[0])
    assert statuses(step.finish()) == {"a_sound/dp=2": "pass"}
    assert [task.returncode for task in step.tasks] == [0, 0]


def test_the_ranks_of_a_killed_job_process_are_stopped(suite, step, tmp_path):
    step.start(2, suite, *selecting("f_*", "g_afterwards/dp=2"))
    wait_until((tmp_path / "hanging").exists)
    _, runner = children(step.tasks[0].pid)
    (job,) = children(runner)
    os.kill(job, signal.SIGKILL)
    during, afterwards = step.finish().tests.values()
    assert (during["error_kind"], afterwards["status"]) == ("killed", "pass")
    assert_nothing_is_left(tmp_path)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_losing_rank_0_ends_the_others(suite, step, tmp_path, stop):
    step.start(2, suite, *selecting("a_sound/dp=2", "f_*", "g_afterwards/dp=2"))
    wait_until((tmp_path / "hanging").exists)
    step.tasks[0].send_signal(stop)
    outcome = step.finish()
    assert [case.get("error_kind") for case in outcome.tests.values()] == [
        None,
        "interrupted",
        "not-run",
    ]
    assert len(outcome.junit.findall(".//error")) == 2
    assert_nothing_is_left(tmp_path)
    assert not list(tmp_path.glob("numparity-*"))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_losing_another_rank_is_an_error_that_names_it(suite, step, tmp_path, stop):
    step.start(2, suite, *selecting("f_*", "g_afterwards/dp=2"), "--join-timeout", 15)
    wait_until((tmp_path / "hanging").exists)
    step.tasks[1].send_signal(stop)
    outcome = step.finish()
    during, afterwards = outcome.tests.values()
    assert "rank 1 of dp=2,fault=hang: the process that srun started for it" in during["message"]
    assert "rank 1" in afterwards["message"]
    assert outcome.status == 2
    assert_nothing_is_left(tmp_path)


def test_the_prediction_suite_in_too_small_a_world(build, mpirun):
    sweep = ["--filter", "prediction/comes_back_in_order/*/seq=4097"]
    fits, too_large = mpirun(
        "-n", 2, build / "bin/prediction", *sweep, *REPORTS, status=2
    ).tests.values()
    assert (fits["status"], too_large["status"]) == ("pass", "error")
    assert "mpirun -n 4" in too_large["message"]


TORCH = {"RANK": "0", "WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "29500"}


def test_ranks_that_never_come_name_the_variables_and_the_flag(program):
    suite, case = program("e2e_world"), selecting("a_sound/dp=2")
    outcome = suite.reported(*case, "--join-timeout", 0.1, env=TORCH, status=2)
    message = case_of(outcome, "a_sound/dp=2")["message"]
    assert "RANK=0 and WORLD_SIZE=2 say that torchrun started 2 ranks" in message
    assert "--launcher none" in message
    outcome = suite.reported(*case, "--launcher", "none", env=TORCH | {"RANK": "1"}, status=0)
    assert statuses(outcome) == {"a_sound/dp=2": "pass"}


def test_the_flag_chooses_between_two_launchers(suite, step):
    step.start(2, suite, *selecting("a_sound/dp=2"), "--launcher=srun", env=TORCH)
    case = case_of(step.finish(), "a_sound/dp=2")
    assert case["status"] == "pass"
    assert "a launcher's variable" not in case["output"]


@pytest.mark.parametrize(
    ("name", "words"), [("srun", "SLURM_STEP_NUM_TASKS"), ("aprun", "takes auto, none, mpirun")]
)
def test_a_launcher_that_is_not_there_is_an_error(program, name, words):
    assert words in program("e2e_world")("--launcher", name, env=TORCH, status=2).stderr


def test_ranks_of_two_builds_do_not_join(suite, step, tmp_path):
    other = Path(shutil.copy(suite, tmp_path))
    with other.open("ab") as file:
        file.write(b"another build")
    for rank, path in enumerate([suite, other]):
        step.start(2, path, *selecting("a_sound/dp=2"), "--join-timeout", 2, ranks=[rank])
    outcome = step.finish()
    assert [task.returncode for task in step.tasks] == [2, 2]
    assert "the same build" in case_of(outcome, "a_sound/dp=2")["message"]


def test_two_jobs_of_one_build_on_torchruns_default_port_keep_their_ranks(suite, tmp_path):
    jobs = {name: Step(tmp_path / name) for name in ("a", "b")}
    flags = [*selecting("a_sound/dp=2"), "--run-dir", tmp_path / "shared"]
    for count, (name, rank) in enumerate([("a", 0), ("b", 1), ("b", 0), ("a", 1)]):
        jobs[name].folder.mkdir(exist_ok=True)
        env = TORCH | {"RANK": str(rank), "WORLD_MARK": name}
        jobs[name].start(2, suite, *flags, ranks=[rank], env=env)
        if count < 2:
            wait_until(lambda n=rank: list(tmp_path.glob(f"shared/numparity-join-*/claim-{n}")))
    for name, job in jobs.items():
        output = case_of(job.finish(), "a_sound/dp=2")["output"]
        assert output.count(f"mark {name}\n") == 2


def is_locked(path):
    return f":{path.stat().st_ino} " in Path("/proc/locks").read_text()


@pytest.mark.parametrize("rank", [0, 1])
def test_two_claims_to_one_rank_give_no_verdict(suite, step, tmp_path, rank):
    step.start(2, suite, *selecting("a_sound/dp=2"), ranks=[rank])
    wait_until(lambda: any(map(is_locked, tmp_path.glob("numparity-join-*/claim-*"))))
    step.start(2, suite, *selecting("a_sound/dp=2"), ranks=[rank])
    outcome = step.finish()
    assert [task.returncode for task in step.tasks] == [2, 2]
    assert outcome.output.count("two processes claim one rank") == 2
