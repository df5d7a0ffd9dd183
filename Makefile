PYTHON ?= python3
# `make test PROFILE=dev` compiles in seconds, unoptimised.
PROFILE ?= release

BIN := $(CURDIR)/.venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := "$(BIN)/python" -m pip install --quiet --no-compile --disable-pip-version-check

CRATES := . fuzz tests/interop benches/upstream

.PHONY: run test lint format docs bench interop fuzz build lock

run: build
	"$(BIN)/onrecord" validate examples
	"$(BIN)/onrecord" verify examples/log --trust examples/log/trust.json --strict

test: .venv/.dev build
	cargo test --locked --quiet
	"$(BIN)/python" -m pytest -q

lint: .venv/.dev build
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	for crate in $(CRATES); do cargo fmt --check --manifest-path $$crate/Cargo.toml || exit; done
	for crate in $(CRATES); do \
		cargo clippy --locked --quiet --all-targets --all-features --target-dir target \
			--manifest-path $$crate/Cargo.toml -- -D warnings || exit; \
	done
	"$(BIN)/mypy"
	"$(BIN)/python" -m mypy.stubtest onrecord._core

format: .venv/.dev
	"$(BIN)/ruff" check --fix-only --quiet
	"$(BIN)/ruff" format --quiet
	for crate in $(CRATES); do cargo fmt --manifest-path $$crate/Cargo.toml; done

docs: build
	"$(BIN)/python" .ci/tables.py

bench: .venv/.dev build
	"$(BIN)/python" -m benches $(ONLY)

interop: .venv/.dev build
	$(PIP) -r tests/interop/requirements.txt
	"$(BIN)/python" -m pytest -q -o addopts= tests/interop

fuzz: .venv/.dev
	fuzz/run

build: .venv/.base
	PIP_QUIET=1 VIRTUAL_ENV="$(CURDIR)/.venv" \
		"$(BIN)/maturin" develop --quiet --locked --profile $(PROFILE)

lock: .venv/.base
	$(PIP) uv
	"$(BIN)/uv" pip compile --quiet --universal --upgrade --python-version 3.14 --no-header --no-annotate \
		--all-extras --group tools pyproject.toml -o requirements.lock

.venv/.base: requirements.lock
	$(PYTHON) -m venv .venv
	$(PIP) -c requirements.lock maturin click rich
	touch $@

.venv/.dev: .venv/.base
	$(PIP) -r requirements.lock
	touch $@
