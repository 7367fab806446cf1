"""Answers to metrics, gates and reports."""
