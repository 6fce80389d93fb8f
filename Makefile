PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
WORKERS ?= 2

.PHONY: demo test lint lock

demo: $(INSTALLED)
	$(BIN)/supportdesk demo $(if $(PORT),--port $(PORT))

test: $(INSTALLED)
	TEST_DATABASE=sqlite $(BIN)/pytest -q -n $(WORKERS)
	TEST_DATABASE=postgres $(BIN)/pytest -q -n $(WORKERS)

lint: export SUPPORTDESK_DATA_DIR := .venv/lint-data
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/supportdesk makemigrations --check --dry-run

# Needs uv. Pinned versions stay as they are unless pyproject.toml rules them out.
lock:
	uv pip compile -q --universal --python-version 3.11 --extra dev --no-header --no-annotate pyproject.toml -o requirements.lock

$(INSTALLED): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Supportdesk needs Python 3.11 or later. Try: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	@echo "Installing into .venv. The first time, this takes a minute or two."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install -q --disable-pip-version-check --no-deps -r requirements.lock
	@$(BIN)/pip install -q --disable-pip-version-check --no-deps --no-build-isolation -e .
	@touch $@
