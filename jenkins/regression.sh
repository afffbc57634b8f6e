#!/usr/bin/env bash
# regression.sh COMPILER BACKEND [OPTION...]: one cell of the matrix, in which nothing may be skipped.
source "$(dirname "$0")/common.sh"

(($# >= 2)) || refuse 'give a compiler and a backend, as in: g++ openmp'
compiler=$1 backend=$2
shift 2

packages=(build mpi dev)
case $compiler/$backend in
g++/naive | g++/openmp | g++/checked | nvcc/cuda) cxx=g++ ;;
clang++/naive | clang++/openmp | clang++/checked) cxx=clang++-19 packages+=(clang) ;;
*) refuse 'choose g++ or clang++ with naive, openmp or checked, or nvcc with cuda' ;;
esac

scripts/install.sh "${packages[@]}"
.venv/bin/python regression/run.py --backends "$backend" --require-all -D "CMAKE_CXX_COMPILER=$cxx" \
    --build "$work/$compiler-$backend" --output "$results/$compiler" "$@"
