"""Bytes to batches of records, and back."""
