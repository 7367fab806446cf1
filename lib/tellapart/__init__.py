"""Learn to tell things apart: languages, word origins, table rows, or labels of your own."""

from typing import TYPE_CHECKING

from tellapart.errors import TellapartError

if TYPE_CHECKING:
    from tellapart.api import Classifier, evaluate, featurize, load, train

__all__ = ["Classifier", "TellapartError", "evaluate", "featurize", "load", "train"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Loaded on first use, since `featurize` imports this package and mostly needs no NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'tellapart' has no attribute {name!r}")
    from tellapart import api

    return getattr(api, name)
