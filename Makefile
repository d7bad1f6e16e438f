PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
AGENT_PREFIX ?= .tools/agents
GITVOW ?= .tools/gitvow

# Reading transcripts, scrubbing and the layers, with real commits recorded and shown.
QUICK := tests/test_source.py tests/test_docs.py tests/core tests/agents/test_readers.py tests/agents/test_traps.py \
	tests/scrub/test_scrubber.py tests/scrub/test_secret_files.py tests/scrub/test_secret_places.py \
	tests/layers/test_intent.py tests/layers/test_reasoning.py tests/layers/test_flag_rules.py \
	tests/layers/test_verification.py tests/layers/verification_checks \
	tests/store/test_format_1.py tests/queries/test_show.py tests/cli/test_failure_log.py

.PHONY: demo quick test test-agents bench lint clean

demo: $(VENV)/.ready
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python examples/demo.py

quick: $(VENV)/.ready
	$(BIN)/python -m pytest -q -n auto $(QUICK) $(ARGS)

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
