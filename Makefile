BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test lint bench servers constraints check-wheel check-git-install

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	scripts/install-into .venv --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/hotter index examples/sample/en/pages.jsonl --index build/demo-en
	$(BIN)/hotter search "Explain the causes of the Cold War" --index build/demo-en
	$(BIN)/hotter index examples/sample/de/pages.jsonl --index build/demo-de
	$(BIN)/hotter search "Erkläre die Ursachen des Kalten Krieges" --index build/demo-de

test: lint
	$(BIN)/pytest $(PYTEST_ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench:
	$(if $(DATA),,$(error name the folder of benchmark collections: make bench DATA=FOLDER))
	scripts/install-into .venv --editable '.[dev,bench]'
	$(BIN)/python -m benchmarks "$(DATA)"

servers:
	scripts/install-servers

# Keeps the versions already pinned; UPGRADE=1 moves them all to the newest.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --quiet \
		--no-header --no-annotate --output-file constraints.txt $(if $(UPGRADE),--upgrade)

check-wheel:
	scripts/check-install wheel $(URL)

check-git-install:
	scripts/check-install git $(URL)
