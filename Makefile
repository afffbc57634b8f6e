# A thin wrapper over the CMake presets; docs/building.md describes the targets.
# Everything but the output of an example, a test or a benchmark goes to standard error.

ROOT := $(patsubst %/,%,$(dir $(abspath $(lastword $(MAKEFILE_LIST)))))
BUILD := $(ROOT)/build
VENV := $(ROOT)/.venv
PYTHON := $(VENV)/bin/python
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

# $(call build,PRESET,OPTIONS)
build = cd "$(ROOT)" && { test -f build/$(1)/build.ninja || cmake --preset $(1); } >&2 && cmake --build --preset $(1) $(2) >&2
install = "$(ROOT)/scripts/install.sh"

MAKEFLAGS += --no-print-directory
.SILENT:
.NOTPARALLEL:
.PHONY: help demo example test sanitize bench lint format clean

help:
	echo 'make demo                          run the transport example and draw a picture'
	echo 'make example NAME=... ARGS="..."   build and run one example'
	echo 'make test                          build and run the tests'
	echo 'make sanitize                      run the tests under the sanitizers'
	echo 'make bench ARGS="..."              build and run the benchmarks'
	echo 'make lint, make format             check or format the sources'
	echo 'make clean                         remove the build folders'

demo: override NAME = transport
demo example:
	test -f "$(ROOT)/examples/$(NAME)/main.cpp" || \
	    { echo 'No example "$(NAME)": set NAME to one in docs/examples.md' >&2; exit 2; }
	$(install) build $(if $(driver),examples)
	$(call build,default,--target $(NAME))
	$(if $(driver),"$(PYTHON)" "$(driver)" --model) "$(BUILD)/default/examples/$(NAME)" $(ARGS)

driver = $(wildcard $(ROOT)/examples/$(NAME)/main.py)

test:
	$(install) build examples dev
	$(call build,default)
	cd "$(ROOT)" && ctest --preset default
	cd "$(ROOT)" && ISOTACH_BUILD_DIR="$(BUILD)/default" "$(PYTHON)" -m pytest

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

lint format:
	$(install) build clang examples dev
	"$(ROOT)/scripts/$@.sh"

clean:
	rm -rf "$(BUILD)"
