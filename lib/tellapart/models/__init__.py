"""The one Model interface, its file format, and the built-in models."""
