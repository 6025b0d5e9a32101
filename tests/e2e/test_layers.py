"""The check on the arrows between layers can fail."""

import pytest
from harness import ROOT, Program


@pytest.mark.parametrize(
    "layer, line, status",
    [
        ("runner", '#include "fixtures/launch/launch.h"', 0),
        ("framework", '#include "fixtures/launch/launch.h"', 1),
        ("framework", '#include "../../runner/cli/flags.h"', 1),
        ("reports", "#include <numparity/run.h>", 1),
        ("fixtures", "#include <criterion/criterion.h>", 1),
        ("framework", "pid_t child = fork();", 1),
    ],
)
def test_arrow(tmp_path, layer, line, status):
    for name in ("framework", "fixtures/include/numparity", "reports", "runner"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "fixtures/include/numparity/run.h").touch()
    (tmp_path / layer / "code.c").write_text(line + "\n")
    Program(ROOT / "ci/check-layers", tmp_path)(tmp_path, status=status)
