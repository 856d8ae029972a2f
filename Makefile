PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench bench-learning prolog

demo: .venv/installed prolog
	$(BIN)/grambits reproduce
	$(BIN)/grambits compare grammars/english/grammars --corpus grammars/english/corpus.txt
	$(BIN)/grambits infer grammars/lists/samples.txt --effort 0.2

test: lint prolog
	for suite in prolog/tests/*.plt; do \
		swipl -q --on-warning=status --on-error=status -g run_tests -t halt $$suite || exit; \
	done
	$(BIN)/pytest -q -n auto

lint: .venv/tested
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/tested prolog
	$(BIN)/python -m benchmarks $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.learning)

bench-learning: .venv/tested prolog
	$(BIN)/python -m benchmarks.learning $(ARGS)

prolog:
	@sh scripts/install-prolog.sh

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tested: .venv/installed
	$(BIN)/pip install --quiet --editable ".[test]"
	touch $@
