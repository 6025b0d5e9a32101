"""Installs the build, and works with it as a user's shell would."""

import os
import re
import subprocess

import pytest


def cached(build, name):
    """A value from the build's CMake cache, or None."""
    found = re.search(rf"^{name}:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)
    return found and found[1]


def skip_if_sanitized(build):
    if cached(build, "PARITY_SANITIZE"):
        pytest.skip("a sanitized library needs sanitized programs")


def install(build, folder):
    """It is moved afterwards, to show that nothing depends on where it was put."""
    skip_if_sanitized(build)
    subprocess.run(["cmake", "--install", build, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved")


def environment_of(prefix):
    (pkgconfig,) = prefix.glob("lib*/**/pkgconfig")
    return {"PKG_CONFIG_PATH": str(pkgconfig), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}


def shell(command, folder, prefix=None, status=0, env=None):
    """Returns all that the command prints. `status` is one that it must give, or several."""
    environment = os.environ | {"TMPDIR": str(folder)} | (environment_of(prefix) if prefix else {})
    done = subprocess.run(
        ["bash", "-ec", command],
        cwd=folder,
        env=environment | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="backslashreplace",
        check=False,
    )
    allowed = status if isinstance(status, tuple) else (status,)
    assert done.returncode in allowed, f"{command}\nexit {done.returncode}\n{done.stdout}"
    return done.stdout


def flags_in(help_text):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.M))


def subcommands(numparity):
    return re.findall(r"^  (\w+)", numparity("--help", status=0).stdout, re.M)
