PYTHON ?= python3
BIN := .venv/bin

.PHONY: app demo test lint

app: .venv/.demo
	$(BIN)/termtide app

demo: .venv/.demo
	$(BIN)/termtide demo -o demo-report

test: .venv/.dev
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/.%: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
