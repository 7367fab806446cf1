# Name the language of each review, and give the table back with the answers beside it.
include ../common.mk

all: build/reviews.csv
	cat $<

build/reviews.csv: reviews.csv | build
	featurize --text review --keep '*' $< | predict --output-format csv $(SAVE)
