"""What configuring needs, with the options that pip gives it."""

import shlex

from harness import ROOT
from installation import shell

CONFIGURE = (
    f"cmake -S {shlex.quote(str(ROOT))} -B b -DPARITY_MAIN=OFF -DPARITY_MPI=OFF -DPARITY_CUDA=OFF"
)


def hide(folder, pattern):
    """Returns an environment whose pkg-config lacks the modules that match."""
    script = folder / "pkg-config"
    script.write_text(f'#!/bin/sh\ncase "$*" in {pattern}) exit 1;; esac\nexec pkg-config "$@"\n')
    script.chmod(0o755)
    return {"PKG_CONFIG": str(script)}


def test_the_library_alone_needs_no_criterion_or_openblas(tmp_path):
    env = hide(tmp_path, "*criterion*|*openblas*")
    shell(CONFIGURE, tmp_path, env=env)
    assert "libcriterion-dev" in shell(f"{CONFIGURE} -DPARITY_MAIN=ON", tmp_path, status=1, env=env)


def test_each_missing_library_is_named_by_its_package(tmp_path):
    printed = shell(CONFIGURE, tmp_path, status=1, env=hide(tmp_path, "*yaml*|*libzip*"))
    assert "libyaml-dev" in printed and "libzip-dev" in printed
    assert printed.count("CMake Error") == 2
