"""The flags that nvcc gets for CMake's names of architectures."""

import subprocess

import pytest
from harness import ROOT


@pytest.fixture
def flags(tmp_path):
    def flags(setting_names):
        script = tmp_path / "flags.cmake"
        script.write_text(f"""
            include("{ROOT}/cmake/CudaArchitectures.cmake")
            {setting_names}
            parity_cuda_architecture_flags(flags "${{names}}")
            message("${{flags}}")""")
        done = subprocess.run(["cmake", "-P", script], capture_output=True, text=True)
        return done.returncode, done.stderr.strip()

    return flags


def test_names_mean_what_they_do_to_cmake(flags):
    assert flags("set(names native)") == (0, "-arch=native")
    status, text = flags("set(names 80 90a-real 120-virtual)")
    assert status == 0
    assert text.replace("-gencode=arch=", "").split(";") == [
        "compute_80,code=sm_80",
        "compute_80,code=compute_80",
        "compute_90a,code=sm_90a",
        "compute_120,code=compute_120",
    ]


@pytest.mark.parametrize(("toolkit", "knows_it"), [("12.6", False), ("12.8", True)])
def test_blackwell_is_built_for_where_the_toolkit_knows_it(flags, toolkit, knows_it):
    _, text = flags(f"parity_default_cuda_architectures(names {toolkit})")
    assert "code=sm_90" in text
    assert ("code=sm_100" in text, "code=sm_120" in text) == (knows_it, knows_it)


@pytest.mark.parametrize("name", ["70", "sm_90"])
def test_an_old_or_unknown_name_is_refused(flags, name):
    status, text = flags(f"set(names {name})")
    assert status != 0 and f"'{name}' is no CUDA architecture" in text
