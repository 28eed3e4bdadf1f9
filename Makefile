PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test generate bench apps browser clean

demo: browser
	$(BIN)/tabwarden demo

test: browser
	bash tests/prepare.sh
	$(BIN)/tox $(TOX_ARGS)

# Writes what follows from the catalogue: the reference, and the methods of a session.
generate: .venv/installed
	$(BIN)/pip install --quiet --editable ".[test]" ruff
	$(BIN)/python -m tests.harness.reference

bench: browser
	bash tests/prepare.sh
	$(BIN)/pip install --quiet --editable ".[bench]"
	npm install --prefix bench --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error
	# BrowserGym pins an old Playwright, so it gets an environment of its own.
	$(PYTHON) -m venv bench/browsergym/.venv
	bench/browsergym/.venv/bin/pip install --quiet --requirement bench/browsergym/requirements.txt
	$(BIN)/python -m bench $(BENCH_ARGS)

# The applications get an environment of their own, so that they cannot change what tabwarden runs on.
apps: browser
	bash tests/prepare.sh
	$(BIN)/pip install --quiet --editable ".[test]"
	npm install --prefix bench --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error
	$(PYTHON) -m venv bench/apps/.venv
	bench/apps/.venv/bin/pip install --quiet --requirement bench/apps/requirements.txt
	$(BIN)/python -m bench.apps bench/apps/.venv/bin $(APPS_ARGS)

browser: .venv/installed
	$(BIN)/tabwarden doctor --install

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable . tox
	touch $@

clean:
	rm -rf .venv .tox build dist bench/node_modules bench/apps/.venv bench/browsergym/.venv tests/node_modules tests/packages
