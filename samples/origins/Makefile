# A word's origin: learn it from two lists, and ask the built-in model too.
include ../common.mk

all: build/model.jsonl
	featurize --label-from file latin.txt greek.txt | train-markov --folds 5 | evaluate
	featurize --unit word essay.txt | predict -m $< --fields text,prediction
	featurize --unit word essay.txt | predict -m origins --fields text,prediction

build/model.jsonl: latin.txt greek.txt | build
	featurize --label-from file $^ | train-markov $(SAVE)
