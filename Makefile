PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint models

demo: .venv/base.installed
	$(BIN)/verlan parse --lang fr --format pretty --text "slt g t pa la hier, tu vien 2m1 ? :)"
	$(BIN)/verlan parse --lang fr --format pretty --text "RT @lou: jsp pk sa marche pa #enervee"
	$(BIN)/verlan parse --lang en --format pretty --text "im gonna eat alot tmrw! wheres ur dog?"

test: .venv/dev.installed
	$(BIN)/pytest -q -rs

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rebuilds the shipped models from the public data: make models DATA=path/to/data
models: .venv/recipes.installed
	$(BIN)/python -m recipes $(DATA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

# PyTorch comes first, so that the extras do not pull in a newer one.
.venv/%.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q torch==2.13.0
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
