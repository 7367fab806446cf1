# A nightly job: train a candidate, and promote it only if it passes. For cron:
#   15 3 * * *  make -s -C /srv/shots
include ../common.mk

DATA ?= ../shots/shots.csv
ROWS = featurize --label made --drop shot_id --test-share 0.3 $(DATA)
LIVE = build/live.jsonl
BASELINE = $(if $(wildcard $(LIVE)),--baseline build/live-scores.json)

all: | build
	$(ROWS) --split train --only labelled | train-ada --quiet -o build/candidate.jsonl
	@# The live model is scored on tonight's test rows too, so that the two are compared fairly.
	$(if $(BASELINE),$(ROWS) --split test --only labelled | predict -m $(LIVE) | evaluate -o build/live-scores.json)
	$(ROWS) --split test --only labelled | predict -m build/candidate.jsonl \
	  | evaluate --min accuracy=0.7 $(BASELINE) -o build/candidate-scores.json
	mv build/candidate.jsonl $(LIVE)
