"""A Slurm cluster of one node: its three daemons, on loopback, with all their files in a folder."""

import contextlib
import os
import shutil
import socket
import subprocess

import pytest
from processes import wait_until

CONFIGURATION = """\
ClusterName=numparity
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
MpiDefault=none
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=16
PartitionName=all Nodes=node Default=YES State=UP
"""
TOOLS = ["munged", "slurmctld", "slurmd", "srun", "sbatch", "sinfo", "squeue", "scancel"]


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


@contextlib.contextmanager
def daemon(folder, env, *words):
    with (
        (folder / f"{words[0]}.log").open("w") as log,
        subprocess.Popen(words, env=env, stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.terminate()


@contextlib.contextmanager
def cluster(folder):
    """Gives the variables that make Slurm's commands use this cluster."""
    if os.geteuid() != 0:
        pytest.skip("Slurm's daemons need root")
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        pytest.skip(f"Slurm is not installed: {missing[0]} is missing")
    host = socket.gethostname().partition(".")[0]
    configuration = CONFIGURATION.format(folder=folder, host=host, ports=free_ports())
    (folder / "slurm.conf").write_text(configuration)
    (folder / "munge.key").write_bytes(os.urandom(64))
    (folder / "munge.key").chmod(0o600)
    added = {"SLURM_CONF": str(folder / "slurm.conf")}
    env = os.environ | added

    def ask(*words):
        return subprocess.run(words, env=env, capture_output=True, text=True, check=False).stdout

    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    munged = ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files]
    with daemon(folder, env, *munged):
        wait_until((folder / "munge.socket").exists)
        with (
            daemon(folder, env, "slurmctld", "-D"),
            daemon(folder, env, "slurmd", "-D", "-N", "node"),
        ):
            wait_until(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle\n")
            try:
                yield added
            finally:
                ask("scancel", "--partition=all")
                wait_until(lambda: not ask("squeue", "--noheader"))
