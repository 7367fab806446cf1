# Made or missed: learn from the rows that have a label, and answer the rows that have none.
include ../common.mk

all: build/answers.csv
	featurize --label made shots.csv | train-ada --folds 5 | evaluate --table
	head -5 $<

build/model.jsonl: shots.csv | build
	featurize --label made $< | train-ada $(SAVE)

build/answers.csv: shots.csv build/model.jsonl
	featurize --label made --only unlabelled --keep shot_id $< \
	  | predict -m build/model.jsonl --probability 1 --fields shot_id,probability --output-format csv $(SAVE)
