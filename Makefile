PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
AGENT_PREFIX ?= .tools/agents
GITVOW ?= .tools/gitvow

.PHONY: demo test test-agents bench lint clean

demo: $(VENV)/.ready
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python examples/demo.py

test: $(VENV)/.ready
	$(BIN)/python -m pytest -q -n auto $(ARGS)

test-agents: $(VENV)/.ready
	$(BIN)/python -m agent_tests --prefix "$(AGENT_PREFIX)" --agents "$(AGENTS)" -q $(ARGS)

bench: $(VENV)/.ready $(GITVOW)/bin/gitvow
	$(BIN)/python -m benchmarks.speed --gitvow $(GITVOW)/bin/gitvow $(ARGS)

$(GITVOW)/bin/gitvow:
	$(PYTHON) -m venv $(GITVOW)
	$(GITVOW)/bin/python -m pip install --quiet --disable-pip-version-check gitvow==0.42.0

lint: $(VENV)/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

clean:
	rm -rf $(VENV) build dist
