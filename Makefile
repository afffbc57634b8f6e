# A thin wrapper over the CMake presets; docs/guides/building.md describes the targets.
# Everything but the output of an example, a test or a benchmark goes to standard error.

ROOT := $(patsubst %/,%,$(dir $(abspath $(lastword $(MAKEFILE_LIST)))))
BUILD := $(ROOT)/build
VENV := $(ROOT)/.venv
PYTHON := $(VENV)/bin/python
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

# $(call build,PRESET,OPTIONS)
build = cd "$(ROOT)" && { test -f build/$(1)/build.ninja || cmake --preset $(1); } >&2 && cmake --build --preset $(1) $(2) >&2
install = "$(ROOT)/scripts/install.sh"
# $(call find,WORD): a build folder that is older than the installation of something lacks its word, and has to look again.
find = cd "$(ROOT)" && { grep -qs $(1) build/default/build.ninja || cmake --preset default >&2; }
find_mpi = $(call find,EXAMPLES_HAVE_METIS)
find_netcdf = $(call find,netcdf_host.dir)
find_nanobind = $(call find,nanobind-static)
find_fortran = $(call find,dynamics_generator)
ON_RANKS := shallow_water density_current mesh_shallow_water globe large_eddy

MAKEFLAGS += --no-print-directory
.SILENT:
.NOTPARALLEL:
.PHONY: help demo example build-tests test matrix portability sanitize bench tables lint format clean

help:
	echo 'make demo                          run the transport example and draw a picture'
	echo 'make example NAME=... ARGS="..."   build and run one example'
	echo 'make example NAME=... RANKS=n      the same under MPI'
	echo 'make test                          build and run the tests'
	echo 'make build-tests                   only build them'
	echo 'make matrix ARGS="..."             run the regression suite on every backend, precision and rank count'
	echo 'make portability ARGS="..."        run a short set of the tests with other compilers and processors'
	echo 'make sanitize                      run the tests under the sanitizers'
	echo 'make bench ARGS="..."              build and run the benchmarks'
	echo 'make tables ARGS="FILE..."         write the benchmark results of one commit into the manual'
	echo 'make lint, make format             check or format the sources'
	echo 'make clean                         remove the build folders'

demo: override NAME = transport
demo example:
	test -n "$(wildcard $(ROOT)/examples/$(NAME)/main.*)" || \
	    { echo 'No example "$(NAME)": set NAME to one in docs/examples/examples.md' >&2; exit 2; }
	$(if $(RANKS),$(check_ranks))
	$(install) build $(if $(driver),examples) $(if $(filter mesh_operators,$(NAME)),mesh-formats) $(if $(RANKS),mpi) $(if $(in_fortran),fortran)
	$(if $(RANKS),$(find_mpi))
	$(if $(driver),$(find_nanobind))
	$(if $(in_fortran),$(find_fortran))
	$(call build,default,--target $(NAME))
	$(if $(driver),$(through_driver),$(launcher)) "$(BUILD)/default/examples/$(NAME)" $(ARGS)

driver = $(wildcard $(ROOT)/examples/$(NAME)/main.py)
in_fortran = $(wildcard $(ROOT)/examples/$(NAME)/main.f90)
through_driver = "$(PYTHON)" "$(driver)" $(if $(RANKS),--ranks $(RANKS)) --model
launcher = $(if $(RANKS),"$(ROOT)/examples/common/launch.sh" $(RANKS))
check_ranks = \
    test -n "$(filter $(NAME),$(ON_RANKS))" || \
        { echo '$(NAME) runs on one rank: leave RANKS out, or choose one of $(ON_RANKS)' >&2; exit 2; }; \
    echo '$(RANKS)' | grep -Eqx '[1-9][0-9]{0,5}' || \
        { echo 'RANKS needs a whole number from 1 to 999999, not "$(RANKS)"' >&2; exit 2; }

build-tests:
	$(install) build mpi netcdf fortran kokkos fftw browser examples mesh-formats dev
	$(find_mpi)
	$(find_netcdf)
	$(find_nanobind)
	$(find_fortran)
	$(call build,default)

test: build-tests
	cd "$(ROOT)" && ctest --preset default
	cd "$(ROOT)" && ISOTACH_BUILD_DIR="$(BUILD)/default" "$(PYTHON)" -m pytest

matrix:
	$(install) build mpi dev
	"$(PYTHON)" "$(ROOT)/regression/run.py" $(ARGS)

portability:
	"$(ROOT)/scripts/portability.sh" $(ARGS)

sanitize:
	$(install) build clang sanitizers
	$(call build,sanitize)
	cd "$(ROOT)" && ctest --preset sanitize
	nvidia-smi >/dev/null 2>&1 || { echo 'compute-sanitizer: skipped, as there is no GPU' >&2; exit 0; }; \
	    $(call build,default) && for tool in memcheck racecheck initcheck; do \
	        scripts/sanitize.sh $$tool build/default/bin/*_cuda || exit; done

bench:
	$(install) build peers
	$(call build,perftests)
	"$(PYTHON)" "$(ROOT)/perftests/run.py" --build "$(BUILD)/perftests" $(ARGS)

tables:
	grep -rq --include='*.md' '^<!-- table ' "$(ROOT)/README.md" "$(ROOT)/docs" || { echo 'No page marks a table' >&2; exit 2; }
	grep -rlZ --include='*.md' '^<!-- table ' "$(ROOT)/README.md" "$(ROOT)/docs" | \
	    PYTHONPATH="$(ROOT)/src" xargs -0 python3 -m isotach.perf tables $(ARGS) --layout "$(ROOT)/perftests/tables" --update

lint format:
	$(install) build clang mpi netcdf fortran kokkos examples mesh-formats dev
	"$(ROOT)/scripts/$@.sh"

clean:
	rm -rf "$(BUILD)"
