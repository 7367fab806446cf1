"""Learn to tell things apart: languages, word origins, table rows, or labels of your own."""

__version__ = "0.1.0"
