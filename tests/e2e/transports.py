"""What the tests need in order to use each transport."""

import os
import shlex

import pytest

# Open MPI leaks by design, from plug-ins that it has unloaded, where no suppression can reach.
MPI_ENV = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}
MPIRUN_ENV = MPI_ENV | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    # Open MPI 5 would refuse these two as flags.
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
ON_ONE_HOST = shlex.split("--oversubscribe --mca btl self,vader")


def require_mpi(build):
    if not (build / "lib/numparity/transport_mpi.so").exists():
        pytest.skip("built without MPI")
    return MPI_ENV


def environment_for(transport, build):
    """NCCL runs against the test doubles, so that no GPU is needed."""
    if transport == "nccl":
        return {
            "NUMPARITY_DEVICE_DOUBLE": str(build / "lib/selftest/libdevice_double.so"),
            "NUMPARITY_NCCL_LIBRARY": str(build / "lib/selftest/nccl/libnccl.so.2"),
        }
    return require_mpi(build) if transport == "mpi" else {}


def on(transport, case):
    return case if transport == "local" else f"{case},transport={transport}"
