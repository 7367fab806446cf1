"""The formats that `featurize` reads, each turned into records."""
