# Every workflow here is safe against a command that is killed outright: `pipefail` fails the
# recipe, and a result is moved into place only after the whole pipe has succeeded.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := all
.PHONY: all clean

# Ends a recipe's pipe: `featurize ... | train-tree $(SAVE)`.
SAVE = -o $@.new && mv $@.new $@ || { rm -f $@.new; false; }

build:
	mkdir -p build

clean:
	rm -rf build
