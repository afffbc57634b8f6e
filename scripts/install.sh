#!/usr/bin/env bash
# Installs whatever is missing from the named groups, and prints only to standard error.
#   build, mpi, netcdf, fortran, kokkos, fftw, browser,        Debian packages
#   clang, sanitizers
#   aarch64, flang                                             the same, for scripts/portability.sh
#   newest, g++-13, nvcc-12.6, mpich                           conda-forge's packages, each group into .cache/conda/GROUP
#   examples, mesh-formats, dev, peers                         the dependency groups of pyproject.toml, into .venv
set -euo pipefail
cd "$(dirname "$0")/.."
exec >&2

missing=()
need_command() { command -v "$1" >/dev/null || missing+=("$2"); }

# Probing for the header leaves alone a copy from elsewhere, such as another version of Boost.
need_header() {
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
        ${3:-${CXX:-c++}} -x c++ -E - &>/dev/null || [[ -f /usr/include/$1 ]] || missing+=("$2")
}

install_packages() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get)
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. If the build fails, install your system's equivalents of: $*"
        return
    fi
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and there is no sudo. As root, run: apt-get install $*"
            exit 1
        fi
        command=(sudo "${command[@]}")
    fi
    echo "Installing $*"
    "${command[@]}" update -qq || echo "Some package lists could not be updated; using those at hand."
    local options=(--no-install-recommends)
    # Debian holds one version of LLVM's OpenMP at a time, so that package may replace another. No other may.
    [[ " $* " == *" libomp-19-dev "* ]] || options+=(--no-remove)
    "${command[@]}" install -qq --yes "${options[@]}" "$@"
}

install_python_group() {
    local stamp=.venv/installed-$1
    if [[ -x .venv/bin/python ]] && cmp -s pyproject.toml "$stamp"; then return; fi
    echo "Installing the Python group '$1' into .venv"
    [[ -x .venv/bin/pip ]] || python3 -m venv .venv
    .venv/bin/python -m pip install --quiet 'pip>=25.1'  # The first release with --group.
    local options=()
    # GridTools' package asks for a newer Python than Debian 12 has, but only its headers are used.
    [[ $1 != peers ]] || options=(--ignore-requires-python)
    .venv/bin/python -m pip install --quiet "${options[@]}" --group "$1"
    cp pyproject.toml "$stamp"
}

install_from_conda() {
    local folder=.cache/conda/$1
    [[ ! -f $folder/installed ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "The group '$1' comes from conda-forge, which needs micromamba on the PATH."
        exit 1
    fi
    echo "Installing ${*:2} into $folder"
    micromamba create --quiet --yes --prefix "$PWD/$folder" --override-channels --channel conda-forge "${@:2}"
    touch "$folder/installed"
}

python_groups=()
for group in "$@"; do
    case $group in
    build)
        [[ -n ${CXX:-} ]] || need_command c++ g++
        need_command cmake cmake
        need_command ninja ninja-build
        need_header boost/mp11.hpp libboost1.81-dev
        need_header CLI/CLI.hpp libcli11-dev
        need_header nlohmann/json.hpp nlohmann-json3-dev
        need_header gtest/gtest.h libgtest-dev
        need_header benchmark/benchmark.h libbenchmark-dev
        ;;
    mpi)
        need_command mpirun openmpi-bin
        need_header mpi.h libopenmpi-dev mpicxx
        need_header metis.h libmetis-dev
        ;;
    netcdf) need_header netcdf.h libnetcdf-dev ;;
    fortran) need_command gfortran gfortran ;;
    kokkos) need_header trilinos/Kokkos_Core.hpp libtrilinos-kokkos-dev ;;
    fftw) need_header fftw3.h libfftw3-dev ;;
    browser)
        need_command chromium chromium
        need_command chromedriver chromium-driver
        ;;
    clang)
        need_command clang++-19 clang-19
        need_command clang-format-19 clang-format-19
        need_command clang-tidy-22 clang-tidy-22
        need_header omp.h libomp-19-dev clang++-19
        ;;
    sanitizers) need_header sanitizer/asan_interface.h libclang-rt-19-dev clang++-19 ;;
    aarch64)
        need_command aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
        need_command qemu-aarch64 qemu-user
        ;;
    x86-64 | x86-64-v3) ;;
    newest) install_from_conda newest gxx libboost-headers ;;
    g++-13) install_from_conda g++-13 gxx=13 ;;
    nvcc-12.6) install_from_conda nvcc-12.6 cuda-nvcc-impl=12.6 cuda-version=12.6 ;;
    mpich) install_from_conda mpich mpich ;;
    flang) need_command flang-22 flang-22 ;;
    *) python_groups+=("$group") ;;
    esac
done

if ((${#python_groups[@]})); then
    [[ -x .venv/bin/pip ]] || python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    [[ -f $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] || missing+=(python3-dev)
fi
if ((${#missing[@]})); then install_packages "${missing[@]}"; fi
for group in "${python_groups[@]}"; do install_python_group "$group"; done
