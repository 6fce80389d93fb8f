PYTHON ?= python3
BIN := .venv/bin
DEPENDENCIES := .venv/dependencies
INSTALLED := .venv/installed
CATALOGUES := $(wildcard supportdesk/locale/*/LC_MESSAGES/*.po)
LOCALES ?= es
WORKERS ?= 2

.PHONY: demo test lint bench messages lock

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

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.scale $(ARGS)

# Needs GNU gettext. The strings of both packages and of templates/ go into one catalogue for each domain.
messages: $(DEPENDENCIES)
	for domain in django djangojs; do \
		$(BIN)/python -c 'import os, django.conf, django.core.management as commands; \
			django.conf.settings.configure(LOCALE_PATHS=[os.path.abspath("supportdesk/locale")]); \
			commands.execute_from_command_line()' \
			makemessages --domain $$domain $(addprefix --locale ,$(LOCALES)) --add-location file --no-obsolete \
			$(addprefix --ignore ,benchmarks deploy docs tests vendor) || exit; \
	done

# Needs uv. Pinned versions stay as they are unless pyproject.toml rules them out.
lock:
	uv pip compile -q --universal --python-version 3.11 --extra dev --no-header --no-annotate pyproject.toml -o requirements.lock

$(DEPENDENCIES): requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit("Supportdesk needs Python 3.11 or later. Try: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	@echo "Installing into .venv. The first time, this takes a minute or two."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install -q --disable-pip-version-check --no-deps -r requirements.lock
	@touch $@

# Installing the project compiles its catalogues.
$(INSTALLED): $(DEPENDENCIES) pyproject.toml hatch_build.py $(CATALOGUES)
	@$(BIN)/pip install -q --disable-pip-version-check --no-deps --no-build-isolation -e .
	@touch $@
