"""Runs the commands of each CI template in a small project, in the order that its service would."""

import itertools
import os
import re
import shutil
from dataclasses import dataclass

import pytest
import yaml
from harness import GRADIENTS, ROOT, read_junit
from installation import shell

TEMPLATES = ROOT / "ci/templates"
GIT = "git -c user.name=t -c user.email=t"
POLICY = "version: 1\nrules:\n  - match: '*'\n    norm: {bound: %s}\n"

LISTS = """
cmake_minimum_required(VERSION 3.22)
project(app C)
find_package(numparity REQUIRED)
numparity_add_suite(parity suite.c)
"""

SUITE = """
#include <numparity/numparity.h>
#include <stdlib.h>

static void count(parity_run *run)
{
    float total = (float)parity_split(run, "dp", 12).count;
    if (!getenv("FORGET"))
        parity_allreduce(run, "dp", &total, 1, PARITY_F32);
    PARITY_RECORD(run, "total", &total);
}

PARITY_TEST(count, anywhere, .workload = count, .layouts = "dp=2; dp=3");
PARITY_TEST(count, on_gpu, .workload = count, .layouts = "dp=2,device=cuda", .tags = "gpu");
"""

SBATCH = """#!/bin/bash
for word; do
    case $word in
    --array=*) last=${word##*-} ;;
    --wrap=*) job=${word#*=} ;;
    --partition=*) [[ ${word#*=} == "$DOWN" ]] && exit 1 ;;
    esac
done
for task in $(seq "$last"); do SLURM_PROCID=0 SLURM_ARRAY_TASK_ID=$task sh -c "$job"; done
"""


@dataclass
class Pipeline:
    jobs: list  # of (machine, script)
    report: str
    audit: str


def github():
    jobs = yaml.safe_load((TEMPLATES / "github.yml").read_text())["jobs"]
    run, report, audit = (
        "\n".join(step["run"] for step in jobs[name]["steps"] if "run" in step)
        for name in ["run", "report", "audit"]
    )
    matrix = jobs["run"]["strategy"]["matrix"]

    def expand(machine, shard):
        values = {f"machine.{key}": value for key, value in machine.items()} | {"shard": str(shard)}
        return machine["name"], re.sub(r"\${{ matrix\.(\S+) }}", lambda key: values[key[1]], run)

    cells = itertools.product(matrix["machine"], matrix["shard"])
    return Pipeline([expand(*cell) for cell in cells], report, audit)


def gitlab():
    jobs = yaml.safe_load((TEMPLATES / "gitlab.yml").read_text())
    run, report, audit = (
        "\n".join(jobs[f"parity{end}"]["script"]) for end in ["", "-report", "-audit"]
    )
    cells = [
        (row["MACHINE"], f"MACHINE={row['MACHINE']} FLAGS='{row['FLAGS']}' SHARD={shard}\n{run}")
        for row in jobs["parity"]["parallel"]["matrix"]
        for shard in row["SHARD"]
    ]
    return Pipeline(cells, report, audit)


def jenkins():
    text = (TEMPLATES / "Jenkinsfile").read_text()
    assert text.count("{") == text.count("}")
    *run, report, audit = (step for _, step in re.findall(r"\bsh ('''|')(.*?)\1", text, re.S))
    axes = (re.findall(r"'(\w+)'", values) for values in re.findall("; values (.*)", text))
    cells = [
        (machine, "\n".join([f"MACHINE={machine} SHARD={shard}", *run]))
        for machine, shard in itertools.product(*axes)
    ]
    return Pipeline(cells, report, audit)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Its last commit keeps the policy of origin/main."""
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(TEMPLATES, folder / "ci")
    (folder / "CMakeLists.txt").write_text(LISTS)
    (folder / "suite.c").write_text(SUITE)
    (folder / "parity").mkdir()
    shutil.copy(GRADIENTS / "fp32/baseline.safetensors", folder / "parity")
    shell(f"git init -q; {GIT} commit -q --allow-empty -m empty; git tag empty", folder)
    (folder / "parity/policy.yaml").write_text(POLICY % "1e-5")
    shell(f"git add .; {GIT} commit -qm first; git branch origin/main", folder)
    shell(f"{GIT} commit -q --allow-empty -m second", folder)
    return folder


@pytest.fixture
def ci(repository, prefix, build):
    """Runs a script as a job would. The GPUs are the test double's."""
    shell("git checkout -q .; rm -rf parity-results", repository)
    common = {
        "NUMPARITY_DEVICE_DOUBLE": str(build / "lib/selftest/libdevice_double.so"),
        "GITHUB_STEP_SUMMARY": "step-summary.md",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": "origin/main",
        "CHANGE_TARGET": "main",
    }
    return lambda script, status=0, **env: shell(script, repository, prefix, status, common | env)


@pytest.mark.parametrize("service", [github, gitlab, jenkins])
def test_a_pipeline(service, ci, repository):
    pipeline, results = service(), repository / "parity-results"
    assert [machine for machine, _ in pipeline.jobs] == ["cpu", "cpu", "gpu", "gpu"]
    for _, job in pipeline.jobs:
        ci(job)
    ci(pipeline.report)
    assert len(list(read_junit(results / "junit.xml").iter("testcase"))) == 2 + 3
    assert "count/on_gpu" in (results / "parity.html").read_text()

    ci(pipeline.jobs[0][1], status=1, FORGET="1")
    ci(pipeline.report, status=1)
    ci(pipeline.jobs[0][1])
    for lost in ["gpu.1.json", "gpu.2.json"]:
        (results / lost).unlink()
        ci(pipeline.report, status=2)

    ci(pipeline.audit)
    (repository / "parity/policy.yaml").write_text(POLICY % "0.2")
    ci(pipeline.audit, status=1)
    reviewed = f"export PARITY_REVIEWED=true\n{pipeline.audit}"
    ci(reviewed)
    (repository / "parity/policy.yaml").write_text(POLICY % "many")
    ci(reviewed, status=2)


def test_slurm(ci, repository, prefix, tmp_path):
    (tmp_path / "sbatch").write_text(SBATCH)
    (tmp_path / "sbatch").chmod(0o755)
    path = f"{tmp_path}:{prefix}/bin:{os.environ['PATH']}"
    assert "5 passed" in ci("ci/slurm.sh origin/main", PATH=path)
    ci("ci/slurm.sh", status=2, PATH=path, DOWN="gpu")
    (repository / "parity/policy.yaml").write_text(POLICY % "0.2")
    ci("ci/slurm.sh origin/main", status=1, PATH=path)


def test_the_guard_wants_a_review_of_another_policy_file(ci, repository):
    ci("git mv parity/policy.yaml parity/new.yaml")
    audit = "PARITY_POLICY=parity/new.yaml ci/parity-ci audit origin/main"
    assert "needs a review" in ci(audit, status=1)
    ci(audit, PARITY_REVIEWED="true")
    ci("git mv parity/new.yaml parity/policy.yaml")
    (repository / "ci/settings").write_text("PARITY_POLICY=parity/policy.yaml\n")
    ci("git add ci/settings && ci/parity-ci audit origin/main", status=1)


def test_a_suite_that_does_not_start_leaves_no_older_result(ci):
    ci("ci/parity-ci run cpu 1/1 --skip-tag gpu && ci/parity-ci report cpu")
    ci("ci/parity-ci run cpu 1/1", status=127, PARITY_SUITE="build/gone")
    ci("ci/parity-ci report cpu", status=2)


def test_the_guard_takes_no_unknown_commit(ci):
    ci("ci/parity-ci audit no-such-branch", status=128)


def test_a_gpu_job_without_a_gpu_fails(ci):
    _, job = github().jobs[-1]
    ci(job, status=2, NUMPARITY_DEVICE_DOUBLE="", CUDA_VISIBLE_DEVICES="")


def test_a_kept_workspace_gets_the_version_that_is_asked_for(tmp_path):
    """The repository stands in for numparity's, and its command prints its version."""
    origin, project = tmp_path / "origin", tmp_path / "project"
    (origin / "ci").mkdir(parents=True)
    project.mkdir()
    (origin / "ci/setup").write_text("#!/bin/sh\necho setting up\n")
    (origin / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n"
        "install(PROGRAMS numparity TYPE BIN)\n"
    )
    for version in ["v1", "v2"]:
        (origin / "numparity").write_text(f"#!/bin/sh\necho this is {version}\n")
        shell(f"chmod +x ci/setup; git init -q; git add .; {GIT} commit -qm m", origin)
        shell(f"git tag {version}", origin)

    def report(version):
        env = {"NUMPARITY_GIT_URL": origin.as_uri(), "NUMPARITY_GIT_REF": version}
        output = shell(f"{TEMPLATES}/parity-ci report cpu", project, env=env)
        return "setting up" in output, output.splitlines()[-1]

    if shutil.which("numparity"):
        pytest.skip("numparity is installed, so the script fetches nothing")
    assert report("v1") == (True, "this is v1")
    assert report("v1") == (False, "this is v1")
    assert report("v2") == (True, "this is v2")


def test_our_own_workflow_calls_real_scripts():
    workflow = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())
    scripts = set(re.findall(r"ci/[\w-]+", str(workflow["jobs"])))
    assert {"ci/test", "ci/aarch64"} <= scripts
    assert all(os.access(ROOT / script, os.X_OK) for script in scripts)
