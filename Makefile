# Each target creates the virtual environment and builds the package into it when needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := pyproject.toml CMakeLists.txt $(shell find cpp python -type f -not -name '*.pyc' -not -name '*.so')
CXX_FILES = $(shell find cpp tests tools -name '*.cpp' -o -name '*.hpp')

.PHONY: demo test lint bench sanitize

demo: $(VENV)/.installed
	$(BIN)/coincide report examples/reviews.csv

test: $(VENV)/.installed $(VENV)/.group-test
	$(BIN)/pytest

lint: $(VENV)/.installed $(VENV)/.group-test $(VENV)/.group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)

bench: $(VENV)/.installed $(VENV)/.group-test
	$(BIN)/python bench/speed.py
	$(BIN)/python bench/memory.py

sanitize: $(VENV)/.installed $(VENV)/.group-test
	tools/sanitize.sh $(BIN)/python thread -q tests/test_threads.py \
	  tests/core/test_robustness.py::test_many_threads_share_ratings
	tools/sanitize.sh $(BIN)/python address -q

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	touch $@

$(VENV)/.installed: $(VENV)/.created $(SOURCES)
	$(BIN)/python -m pip install --quiet '.[cli]'
	touch $@

$(VENV)/.group-lint: $(VENV)/.created pyproject.toml
	$(BIN)/python -m pip install --quiet --group lint
	touch $@

$(VENV)/.group-test: $(VENV)/.created pyproject.toml
	$(BIN)/python -m pip install --quiet --group test
	$(BIN)/python -m pip install --quiet --no-deps crowd-kit  # its alpha needs none of its models
	touch $@
