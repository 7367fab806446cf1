"""Records to typed, binned columns, and sets of conditions on text."""
