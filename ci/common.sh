# shellcheck shell=bash
# Sourced by the scripts beside it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=$(nproc)
torch_test_packages=(cloudpickle ml_dtypes numpy packaging pytest pytest-xdist safetensors)

step() {
    printf '\n== %s\n' "$*"
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 2
    }
}

# configure FOLDER [CMAKE FLAG]...: make would start a cmake for each line of progress.
configure() {
    quietly cmake -B "$@" -DCMAKE_RULE_MESSAGES=OFF
}

# build FOLDER [CMAKE FLAG]...
build() {
    step "Building in $1"
    configure "$@"
    quietly cmake --build "$1" --parallel "$jobs"
}

# Sets NUMPARITY_TORCH_PYTHON to a PyTorch in build/torch, unless the caller has set it.
provide_torch() {
    [[ -z ${NUMPARITY_TORCH_PYTHON:-} ]] || return 0
    local folder=$PWD/build/torch version=2.13
    local installed="$folder/installed $version ${torch_test_packages[*]}"
    export NUMPARITY_TORCH_PYTHON=$folder/bin/python
    [[ ! -e $installed ]] || return 0
    step "Installing PyTorch $version in build/torch"
    rm -rf "$folder"
    if command -v micromamba >/dev/null; then
        quietly micromamba create --yes --prefix "$folder" --channel conda-forge \
            python=3.12 "pytorch-cpu=$version" "${torch_test_packages[@]}"
    else
        echo "pip's default PyTorch brings gigabytes of CUDA; docs/testing.md says how to avoid that."
        /usr/bin/python3 -m venv "$folder"
        quietly "$folder/bin/pip" install "torch==$version.*" "${torch_test_packages[@]}"
    fi
    # At Python's default, collecting garbage takes a fifth of the time that PyTorch needs to load.
    local packages
    packages=$("$NUMPARITY_TORCH_PYTHON" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
    echo 'import gc; gc.set_threshold(100_000)' >"$packages/collect_seldom.pth"
    touch "$installed"
}

# run_tests FOLDER [CTEST FLAG]...: also fails on a skip that is not in ci/allowed-skips.txt.
run_tests() {
    local report whole=100000000
    report=$(realpath "$1")/ctest.xml
    rm -f "$report"
    # OpenBLAS's idle threads would spin, on the cores of other tests.
    OPENBLAS_THREAD_TIMEOUT=4 ctest --parallel "$jobs" --output-on-failure --no-tests=error \
        --test-dir "$@" --output-junit "$report" \
        --test-output-size-passed $whole --test-output-size-failed $whole
    step "Skips"
    ci/check_skips.py "$report"
}
