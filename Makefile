PYTHON ?= python3
BIN := .venv/bin
BUILD ?= build/models

.PHONY: demo test lint models

demo: .venv/base.installed
	$(BIN)/verlan parse --lang fr --format pretty --text "slt g t pa la hier, tu vien 2m1 ? :)"
	$(BIN)/verlan parse --lang fr --format pretty --text "RT @lou: jsp pk sa marche pa #enervee"
	$(BIN)/verlan parse --lang en --format pretty --text "im gonna eat alot tmrw! wheres ur dog?"

# Two processes of one thread each. A file's tests stay together, since they share trained models.
test: .venv/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -rs -n 2 --dist loadfile

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the models in BUILD from the public data, then puts them in the package: make models DATA=path/to/data
models: .venv/recipes.installed
	$(if $(DATA),,$(error Name the data folder: make models DATA=path/to/data. docs/sources.md lists its files))
	$(BIN)/python -m recipes "$(DATA)" "$(BUILD)" --ship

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
