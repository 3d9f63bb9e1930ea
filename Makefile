PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

ifneq ($(shell uname -s),Linux)
UNCONFINED := --unconfined
endif

.PHONY: demo test test-slow lint

demo: $(VENV)/.engine
ifdef UNCONFINED
	@echo "Student code can be confined only on Linux. This class is our own, so it runs --unconfined."
endif
	$(BIN)/python examples/as_canvas.py out/canvas
	$(BIN)/grader grade linear_regression out/canvas/submissions.zip \
		--gradebook out/canvas/export.csv --out out/demo $(UNCONFINED)

test: $(VENV)/.test
	$(BIN)/python -m pytest -n auto --dist loadscope -m 'not slow'

test-slow: $(VENV)/.test
	$(BIN)/python -m pytest -n auto --dist loadscope -m slow

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.engine: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: $(VENV)/.engine
	$(BIN)/python -m pip install --quiet --editable '.[$*]' $(PINS)
	@touch $@
