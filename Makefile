SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:

PYTHON ?= python3
# The folder of training and test data, for the benchmarks and the built-in models.
DATA ?= ../shared/data
MODELS := lib/tellapart/data
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo test lint bats wheel bench accuracy models languages origins clean

demo: .venv/.installed
	featurize samples/comments.txt | predict

test: lint
	pytest -n 2

lint: .venv/.developing
	ruff check .
	ruff format --check .
	mypy

# The pipeline tests again, under bats-core.
bats: .venv/.installed
	bats tests/shell

# Builds a wheel, and runs the main job from it and from git, outside the checkout.
wheel: .venv/.developing
	tests/check_install.sh

bench: .venv/.developing .venv-peers/.installed
	python tests/benchmarks/speed.py $(DATA) $(ONLY)

accuracy: .venv/.developing
	python tests/benchmarks/accuracy.py $(DATA)

models: languages origins

# A model is moved into place only after the whole pipe has succeeded.
languages: .venv/.installed
	mkdir -p build
	{ featurize --label-from file --format counts $(DATA)/corpus/*/*.tsv.xz \
	  && featurize --label-from file $(DATA)/corpus/*/*.txt.xz; } \
	  | train-markov --recipe $(MODELS)/languages.toml -o build/languages.jsonl
	mv build/languages.jsonl $(MODELS)/

origins: .venv/.installed
	mkdir -p build
	featurize --labelled $(DATA)/origins/train.tsv $(DATA)/origins/test.tsv \
	  | train-markov --max-size 3 -o build/origins.jsonl
	mv build/origins.jsonl $(MODELS)/

.venv/.installed: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/.developing: .venv/.installed
	.venv/bin/pip install --quiet --editable '.[dev]'
	touch $@

.venv-peers/.installed: tests/benchmarks/peers/requirements.txt
	test -d .venv-peers || $(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet -r $<
	touch $@

clean:
	rm -rf build dist .venv .venv-peers
