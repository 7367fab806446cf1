"""A model and records to answers: in one process, on several cores, or on a cluster."""
