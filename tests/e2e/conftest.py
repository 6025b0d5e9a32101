from pathlib import Path

import pytest
from harness import Program
from installation import cached, install


def pytest_addoption(parser):
    parser.addoption("--build", required=True, type=Path, help="the CMake build folder")


def pytest_collection_modifyitems(config, items):
    if cached(config.getoption("--build"), "PARITY_SANITIZE"):
        for item in items:
            if "build" not in item.fixturenames:
                item.add_marker(pytest.mark.skip(reason="it runs nothing of the sanitized build"))


@pytest.fixture(scope="session")
def build(request):
    return request.config.getoption("--build").resolve()


@pytest.fixture
def program(build, tmp_path):
    """program("e2e_faults") runs that program of the build in the test's own folder."""
    return lambda name: Program(build / "bin" / name, tmp_path)


@pytest.fixture
def numparity(program):
    return program("numparity")


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installation of the build."""
    return install(build, tmp_path_factory.mktemp("install"))
