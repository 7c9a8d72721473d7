PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo serve setup test check fix bench lock

demo: setup  ## serve the example studies, and print a sign-in link
	@exec $(BIN)/able demo --port $(PORT)

serve: setup  ## serve without the examples
	@exec $(BIN)/able serve --port $(PORT)

setup: .venv/.installed  ## build .venv

.venv/.installed: requirements-dev.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ABLe needs Python 3.11 or later. Try: make PYTHON=python3.12 demo")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --require-hashes -r requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

test: setup  ## run the tests
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile $(ARGS)

check: setup  ## lint, check types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check --quiet templates
	$(BIN)/mypy
	$(BIN)/lint-imports

fix: setup  ## format, and mend what the linter can
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(BIN)/djlint --reformat --quiet --warn templates

bench: setup  ## time every feature, beside its peer
	$(BIN)/python -m benchmarks $(ARGS)

LOCK := uv pip compile --quiet pyproject.toml --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
lock:  ## pin the dependencies anew; needs uv
	$(LOCK) --extra dev -o requirements-dev.txt
	$(LOCK) -c requirements-dev.txt -o requirements.txt
