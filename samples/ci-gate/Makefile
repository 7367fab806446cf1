# Gates for CI. Status 1 from evaluate fails the build, and says by how much.
include ../common.mk

TICKETS ?= tickets.csv
ROWS = featurize --label team --text message $(TICKETS)

all: accuracy translations
.PHONY: accuracy translations

# The classifier must stay good, and must not miss billing tickets.
accuracy: | build
	$(ROWS) | train-ada --folds 5 \
	  | evaluate --min accuracy=0.7 --min labels.billing.recall=0.6 --table

# Each paragraph of docs/de is German.
translations:
	featurize --unit paragraph docs/de | predict | evaluate --expect de
