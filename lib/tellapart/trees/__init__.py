"""One histogram grower, with pruning and boosting on top of it."""
