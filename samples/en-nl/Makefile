# English or Dutch, three ways: a tree and stumps on eleven conditions, and letter chains.
include ../common.mk

all: build/tree.jsonl build/ada.jsonl build/markov.jsonl
	show-model build/tree.jsonl
	for model in $^; do \
	  featurize --labelled --features en-nl test.dat | predict -m $$model | evaluate --min accuracy=0.9; \
	done

build/tree.jsonl: train.dat | build
	featurize --labelled --features en-nl $< | train-tree --textbook $(SAVE)

build/ada.jsonl: train.dat | build
	featurize --labelled --features en-nl $< | train-ada --textbook --rounds 20 $(SAVE)

build/markov.jsonl: train.dat | build
	featurize --labelled $< | train-markov $(SAVE)
