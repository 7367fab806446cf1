"""Letter chains and lexicons: count, smooth, prune, score."""
