"""The check on the arrows between layers and between modules can fail."""

import pytest
from harness import ROOT, Program


@pytest.mark.parametrize(
    "folder, line, complaint",
    [
        ("runner/cli", '#include "fixtures/launch/launch.h"', None),
        ("framework/base", '#include "fixtures/launch/launch.h"', "may not use fixtures"),
        ("framework/base", '#include "../../runner/cli/flags.h"', "may not use runner"),
        ("reports", "#include <numparity/run.h>", "may not use fixtures"),
        ("fixtures/run", "#include <criterion/criterion.h>", "Criterion"),
        ("framework/base", "pid_t child = fork();", "process"),
        ("framework/judge", '#include "framework/rules/rule.h"', None),
        ("framework/rules", '#include "framework/judge/judge.h"', "follows it"),
        ("framework/reduce/sums", '#include "../../tune/tune.h"', "follows it"),
        ("fixtures/launch", '#include "fixtures/world/world.h"', "follows it"),
        ("runner/cli", '#include "runner/cases/job.h"', "follows it"),
        ("reports", '#include "reports/html/data.h"', "follows it"),
        ("reports/html", '#include "reports/html/data.h"', None),
        ("framework/extras", "", "in no module"),
        ("framework", "", "in no module"),
        ("framework/reduce", '#include "framework/device/device.h"', None),
        ("framework/formats/zip", '#include "framework/device/device.h"', "GPUs"),
        ("reports", '#include "framework/measure/metrics.h"', None),
        ("reports/html", '#include "framework/measure/measure.h"', "only results"),
        ("reports", '#include "framework/audit/audit.h"', "only results"),
    ],
)
def test_arrow(tmp_path, folder, line, complaint):
    for name in ("framework", "fixtures/include/numparity", "reports", "runner", folder):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
    (tmp_path / "fixtures/include/numparity/run.h").touch()
    (tmp_path / folder / "code.c").write_text(line + "\n")
    done = Program(ROOT / "ci/check-layers", tmp_path)(tmp_path, status=1 if complaint else 0)
    assert (complaint or "") in done.stderr
