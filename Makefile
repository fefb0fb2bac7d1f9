VENV ?= .venv
# Written for GNU Make 3.81 and BSD tools, which macOS has. On Windows it needs Git Bash or MSYS2;
# the README gives the commands for PowerShell and cmd.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
else
PYTHON ?= python3
BIN := $(VENV)/bin
endif
CLASS ?= 313
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Tests run one per core, so each gets one BLAS thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --dist worksteal --no-skips
NO_AVX2 := NPY_DISABLE_CPU_FEATURES="AVX2 FMA3 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL"
OLDEST := $(abspath $(VENV)/oldest)
PAGES := compmath/render/site
# Node's packages stay out of the source tree, and so out of the wheel.
NODE := $(abspath $(VENV)/node)
PARTS := $(sort $(foreach d,$(notdir $(wildcard classes/part-*)),part-$(word 2,$(subst -, ,$(d)))))
BENCH ?= commands interfaces other_commands diagnose tables training_step pretrained tokenizer train_jobs practice project grading site

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help run all $(PARTS) verify golden test test-all test-heavy test-gpu faults fuzz mutants \
	portable lint types imports scripts format site bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-11s %s\n", $$1, $$2}' $(MAKEFILE_LIST)
	@for part in $(PARTS); do printf "  %-11s %s\n" $$part "Run every class of that part"; done

run: $(VENV)/.core ## Set up and run class 313 (or CLASS=325)
	@$(BIN)/compmath run $(CLASS)

all: $(VENV)/.core ## Run every class
	@$(BIN)/compmath run --all

$(PARTS): part-%: $(VENV)/.core
	@$(BIN)/compmath run --part $*

verify: $(VENV)/.core ## Compare every lab with its golden, and prove its exercise
	@$(BIN)/compmath verify

golden: $(VENV)/.core ## Rewrite the golden values that moved
	@$(BIN)/compmath verify --update

test: $(VENV)/.test ## Run the tests that need no PyTorch
	@$(BIN)/python -m compileall -q compmath classes
	$(PYTEST)

test-all: test test-heavy ## Run those, and the ones against PyTorch, real weights and browsers

test-heavy: $(VENV)/.dev
	$(PYTEST) tests/reference tests/slow tests/faults

test-gpu: $(VENV)/.dev ## Run every task on a CUDA GPU
	$(PYTEST) --maxprocesses 6 tests/gpu

faults: $(VENV)/.test ## Show a wrong formula turning each check false
	$(PYTEST) tests/faults

fuzz: $(VENV)/.dev ## Try many drawn programs and inputs, then every parameter at its bounds
	$(BIN)/python -m tests.reference.programs.run 10000
	FUZZ=$${FUZZ:-8} $(PYTEST) tests/slow/test_any_input.py tests/lab/test_typed_values.py tests/data/test_any_file.py
	$(BIN)/python -m tests.slow.bounds

mutants: $(VENV)/.dev ## Count the arithmetic mutants that verify and the tests catch
	$(BIN)/python -m tests.mutation.run

portable: $(VENV)/.oldest $(VENV)/.test ## Check the goldens and the lessons under other arithmetic
	$(BIN)/compmath verify --jobs 1
	$(NO_AVX2) OPENBLAS_NUM_THREADS=1 PYTHONPATH=$(OLDEST) $(BIN)/compmath verify
	$(NO_AVX2) PYTHONPATH=$(OLDEST):$(CURDIR)/tests/slow/other_blas $(PYTEST) tests/slow/test_lesson_commands.py

lint: $(VENV)/.lint ## Check style with ruff
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

types: $(VENV)/.dev ## Check types with pyright
	$(BIN)/pyright --pythonpath $(BIN)/python

imports: $(VENV)/.lint ## Check that imports point one way
	$(BIN)/lint-imports --no-logo

scripts: $(VENV)/.node ## Check the site's scripts with Biome and TypeScript
	cd $(PAGES) && $(NODE)/node_modules/.bin/biome check --error-on-warnings
	rm -rf $(NODE)/static $(NODE)/tools
	cp -R $(PAGES)/static $(PAGES)/tools $(PAGES)/tsconfig*.json $(NODE)
	cd $(NODE) && node_modules/.bin/tsc && node_modules/.bin/tsc -p tsconfig.workers.json

format: $(VENV)/.lint ## Reformat the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

site: $(VENV)/.site ## Build the course site in site/
	@$(BIN)/compmath site site

bench: $(VENV)/.dev ## Measure beside the alternatives (or BENCH=commands)
	@$(BIN)/python -m compileall -q compmath classes
	@for name in $(BENCH); do $(BIN)/python -m benchmarks.$$name || exit 1; done

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "compmath needs Python 3.11 or newer: install it from python.org, or add PYTHON=python3.13."; \
		echo "compmath necesita Python 3.11 o posterior: instálalo desde python.org, o añade PYTHON=python3.13."; \
		exit 1; } >&2
	$(PYTHON) -m venv $(VENV)
	$(PIP) --upgrade pip

$(VENV)/.core: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(PIP) -c constraints.txt -e .
	@$(BIN)/python -m compileall -q compmath classes
	@touch $@

$(addprefix $(VENV)/.,test lint site dev): $(VENV)/.%: $(VENV)/.core
	$(PIP) -c constraints.txt -e ".[$*]"
	@touch $@

$(VENV)/.node: $(PAGES)/tools/package-lock.json | $(VENV)/pyvenv.cfg
	mkdir -p $(NODE) && cp $(PAGES)/tools/package*.json $(NODE)
	cd $(NODE) && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

$(VENV)/.oldest: $(VENV)/.core
	$(PIP) --upgrade --target $(VENV)/oldest "numpy==2.0.*"
	@touch $@
