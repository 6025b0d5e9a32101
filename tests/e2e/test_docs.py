"""The manual's examples are real.

Each page is followed from top to bottom, in a folder that holds suites/, tests/data/, build/ and a
passing pair, baseline.safetensors and candidate.safetensors. A fenced block is treated by its kind:

    c, cpp     built without warnings, and run; GPUs are emulated
    fortran    saved as example.f90
    yaml       saved as policy.yaml, and loaded
    python     run under pytest if it defines tests, and else as one script with the page's others
    console    each `$` line is run, and must print the lines shown under it, though with any
               figures. It must exit as they imply, or as `# exits N` says.
    diff       applied to the file that was saved last
    sh         not run, since it needs a cluster or the reader's files; its flags are checked

C or Python that starts with a file's name in a comment is only saved, for later commands.
Python that imports from transformers, which the tests do not install, is only parsed.
Without NUMPARITY_TORCH_PYTHON, Python is only parsed, and a page ends at its first saved script.
"""

import json
import os
import re
import shutil

import pytest
from harness import GRADIENTS, ROOT, Program
from installation import environment_of, flags_in, shell, subcommands
from manual import PAGES, anchors, blocks, commands, file_name, links, opening
from transports import require_mpi

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
RUNNABLE = {"c", "cpp", "console", "diff", "fortran", "python", "yaml", "json"}
MOST_WORDS = 25_000
PYTHON = os.environ.get("NUMPARITY_TORCH_PYTHON")


def defines_tests(source):
    return re.search(r"^def test_", source, re.M)


def runs_alone(source):
    return not defines_tests(source) and "from transformers " not in source


class Reader:
    """Follows one page from top to bottom, in a folder like the root of a built checkout."""

    def __init__(self, folder, build, prefix):
        self.folder, self.build, self.prefix = folder, build, prefix
        self.env = {
            "PATH": f"{environment_of(prefix)['PATH']}:{build}/bin",
            "PYTHONPATH": str(ROOT / "bindings/python"),
            "NUMPARITY_LIBRARY": str(build / "lib/libnumparity.so"),
        }
        shutil.copytree(ROOT / "suites", folder / "suites")
        shutil.copytree(ROOT / "tests/data", folder / "tests/data")
        (folder / "build").mkdir()
        for name in ["bin", "lib"]:
            (folder / "build" / name).symlink_to(build / name)
        shutil.copy(GRADIENTS / "fp32/baseline.safetensors", folder)
        shutil.copy(GRADIENTS / "fp32/good_dp2.safetensors", folder / "candidate.safetensors")
        (folder / ".exports").touch()
        self.saved = None
        self.doubles = {"NUMPARITY_DEVICE_DOUBLE": str(build / "lib/selftest/libdevice_double.so")}

    def shell(self, command, status=0):
        installed = f'pytest() {{ {PYTHON} -m pytest -p numparity.pytest_plugin "$@"; }}'
        return shell(f"{installed}\n{command}", self.folder, self.prefix, status, self.env)

    def follow(self, page):
        for kind, text in blocks(page):
            if kind == "python":
                compile(text, page.name, "exec")
            if name := file_name(text):
                if kind == "python" and not PYTHON:
                    break
                self.saved = self.folder / name
                self.saved.write_text(text)
            elif kind in RUNNABLE:
                getattr(self, kind)(text)

    def diff(self, change):
        old, new = ("".join(re.findall(rf"^[{sign} ](.*\n)", change, re.M)) for sign in "-+")
        source = self.saved.read_text()
        assert source.count(old) == 1, old
        self.saved.write_text(source.replace(old, new))

    def c(self, source):
        (self.folder / "suite.c").write_text(source)
        is_suite = "int main(" not in source or "parity_main(" in source
        module = "numparity-main" if is_suite else "numparity"
        flags = "-std=gnu11 -Wall -Wextra -Wpedantic -Werror"
        uses_mpi = "<numparity/mpi.h>" in source
        if uses_mpi:
            require_mpi(self.build)
        cc = "mpicc" if uses_mpi else "cc"
        self.shell(f"{cc} {flags} suite.c -o suite $(pkg-config --cflags --libs {module})")
        Program(self.folder / "suite", self.folder)(status=0, env=self.doubles)

    def cpp(self, source):
        (self.folder / "test.cpp").write_text(source)
        libraries = "$(pkg-config --cflags --libs numparity gmock_main)"
        self.shell(f"c++ -std=c++17 -Wall -Wextra -Werror test.cpp -o test {libraries} && ./test")

    def fortran(self, source):
        (self.folder / "example.f90").write_text(source)

    def yaml(self, policy):
        (self.folder / "policy.yaml").write_text(policy)
        self.shell("numparity explain y --policy policy.yaml")

    def json(self, text):
        json.loads(text)

    def python(self, source):
        """Plain scripts are left to test_python_scripts_run."""
        if PYTHON and defines_tests(source):
            (self.folder / "example.py").write_text(source)
            self.shell("pytest example.py --parity-update-golden && pytest example.py")

    def console(self, block):
        """Exported variables last to the end of the page, and `cd` to the end of the block."""
        exports, place = self.folder / ".exports", self.folder / ".place"
        place.write_text(str(self.folder))
        assert commands(block), "a console block needs a `$ ` prompt"
        for command in commands(block):
            before = f'source {exports}; cd "$(<{place})"'
            after = f"trap 'export -p >{exports}; pwd >{place}' EXIT"
            printed = self.shell(f"{before}; {after}\n{command.text}", command.status)
            assert command.missing_from(printed) == [], printed


@each_page
def test_examples_run(page, tmp_path, build, prefix):
    Reader(tmp_path, build, prefix).follow(page)


def test_python_scripts_run(tmp_path, build, prefix):
    """They share an interpreter, because importing PyTorch takes longer than any of them."""
    if not PYTHON:
        pytest.skip("NUMPARITY_TORCH_PYTHON is not set")
    for page in PAGES:
        plain = [text for kind, text in blocks(page) if kind == "python" and runs_alone(text)]
        (tmp_path / f"page_{page.stem}.py").write_text("".join(plain))
    each = 'for path in sys.argv[1:]: runpy.run_path(path, run_name="__main__")'
    Reader(tmp_path, build, prefix).shell(f"{PYTHON} -c 'import runpy, sys\n{each}' page_*.py")


def test_shown_output_may_differ_only_in_figures_and_spaces():
    (command,) = commands("$ x\nPASS  a/dp=2   2.1× headroom\n...\n  off by 4e-07\n")
    assert command.missing_from("PASS a/dp=2 13× headroom, more\nother\n off by 0.5\n") == []
    assert len(command.missing_from("FAIL a/dp=2 2.1× headroom\noff by much\n")) == 2
    assert len(command.missing_from("PASS a/dp=3 2.1× headroom\noff by 4e-07\n")) == 1


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_a_page_starts_with_its_purpose_and_an_example(page):
    purpose, kind = opening(page)
    assert len(purpose.split()) >= 10
    assert kind in RUNNABLE


def test_the_readme_lists_every_page():
    index = PAGES[0].read_text().partition("\n## Manual\n")[2]
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in index] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in PAGES[1:]) <= MOST_WORDS


def test_pages_that_the_sources_name_exist():
    folders = "bindings ci cmake fixtures framework reports runner suites tests"
    named = shell(rf"grep -rhoI 'docs/[a-z-]*\.md' {folders}", ROOT).split()
    assert {name for name in named if not (ROOT / name).exists()} == set()


def unknown_flags(script, numparity, suite):
    """Of the calls of numparity, and of suites, which the manual names ./NAME or build/bin/NAME."""
    script = re.sub(r"'[^'\n]*'|\"[^\"\n]*\"|<\(.*?\)|#.*", "X", script.replace("\\\n", " "))
    calls = (
        r"(?:^|[\s/])(?:numparity ([a-z]+)|(?:\./|build/bin/)(?!bench_|numparity)\w+)([^|;&\n]*)"
    )
    unknown = []
    for subcommand, rest in re.findall(calls, script, re.M):
        usage = numparity(subcommand, "--help", status=0) if subcommand else suite("--help")
        unknown += set(re.findall(r" (--[\w-]+)", rest)) - flags_in(usage.stdout)
    return unknown


def test_commands_that_are_not_run_have_real_flags(numparity, program):
    suite = program("e2e_runner")
    wrong = "srun --mpi=pmix ./suite --jobs 2 --jbos 2\nnumparity report a \\\n --seed 1 --html b"
    assert unknown_flags(wrong, numparity, suite) == ["--jbos", "--seed"]
    for page in PAGES:
        script = "".join(text for kind, text in blocks(page) if kind == "sh")
        assert unknown_flags(script, numparity, suite) == [], page.name


@each_page
def test_links_resolve(page):
    for link in links(page):
        if not re.match(r"\w+://", link):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_example_in_each_help_runs(numparity, tmp_path):
    baseline = shutil.copy(
        GRADIENTS / "fp32/baseline.safetensors", tmp_path / "one_gpu.safetensors"
    )
    for name in ["dp2.safetensors", "model.safetensors"]:
        shutil.copy(GRADIENTS / "fp32/good_dp2.safetensors", tmp_path / name)
    for name in ["policy.yaml", "main/policy.yaml"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("version: 1\n")
    for gpu in ["a100", "h100"]:
        numparity("compare", baseline, baseline, f"--hardware=gpu={gpu}", f"--json={gpu}.json")
    for name in ["python", "torchrun"]:
        (tmp_path / name).write_text(f'#!/bin/bash\ncp {baseline} "${{@: -1}}"\n')
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}:{numparity.path.parent}:{os.environ['PATH']}"

    names = subcommands(numparity)
    assert {"compare", "run", "report", "audit", "tune"} <= set(names)
    for name in names:
        usage = numparity(name, "--help", status=0).stdout
        assert max(map(len, usage.splitlines())) <= 100, usage
        example = usage.partition("\nExample:\n")[2]
        assert f"numparity {name}" in example
        shell(example, tmp_path, env={"PATH": path})
