"""Every setting of a letter-chain model. A recipe sets them, and the model's header keeps them."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from tellapart.errors import BadValueError, TellapartError, listed, quoted
from tellapart.records.settings import read_settings
from tellapart.text.words import Tokeniser

MAX_ORDER = 8


@dataclass(frozen=True)
class Recipe:
    """docs/markov.md describes each setting. Scores and priors are in nats."""

    # Reading
    symbols: bool = False
    clean: bool = False
    name_weight: float = 1.0
    # The chain
    order: int = 5
    mean_of_orders: int = 1
    first_letter: str = "leading"
    smoothing: str = "interpolated"
    kneser_ney: bool = False
    discount: float = 0.75
    back_off: float = 1.0
    count_power: float = 0.25
    # The lexicon
    lexicon: bool = True
    chain_share: float = 0.2
    cap: float = 10.0
    character_cap: float = 10.0
    margin: float = 20.0
    margin_per_word: float = 3.0
    # The training data
    sources: dict[str, float] = field(default_factory=dict)
    least_words: int = 0
    least_script_share: float = 0.0
    donors: list[str] = field(default_factory=list)
    unaccented: float = 0.0
    keyboards: list[str] = field(default_factory=list)
    max_size: float = 0.0
    # Answers
    answers: dict[str, str] = field(default_factory=dict)
    priors: dict[str, float] = field(default_factory=dict)
    default_prior: float = 0.0
    temperature: float = 1.0
    temperature_power: float = 0.0
    trust: list[float] = field(default_factory=list)
    max_surprise: float = 0.0
    # Credit
    licence: str = ""
    credits: list[str] = field(default_factory=list)

    @property
    def tokeniser(self) -> Tokeniser:
        return Tokeniser(self.symbols, self.clean)


TRUST_TERMS = 8
_ITEMS = {"sources": float, "priors": float, "trust": float}
_CHOICES = {"first_letter": ("any", "leading"), "smoothing": ("add-one", "interpolated")}
_RANGES = {
    "order": (1, MAX_ORDER),
    "mean_of_orders": (1, MAX_ORDER),
    "discount": (0, 0.99),
    "back_off": (0.001, 1000),
    "count_power": (0, 1),
    "chain_share": (0.001, 1),
    "cap": (1, 15),
    "character_cap": (1, 15),
    "temperature": (0.01, 1000),
    "temperature_power": (0, 1),
    "name_weight": (0, 1),
    "least_script_share": (0, 0.2),
    "unaccented": (0, 1),
    "sources": (0, 1000),
    "priors": (-1000, 1000),
    "default_prior": (-1000, 1000),
    "trust": (-1000, 1000),
}


def check_settings(settings: dict[str, Any]) -> None:
    defaults = Recipe()
    for name, value in settings.items():
        names = [setting.name for setting in fields(Recipe)]
        if name not in names:
            raise BadValueError(f"no setting {quoted(name)}. The settings are: {listed(names, 40)}")
        kind = type(getattr(defaults, name))
        if kind in (list, dict):
            _check_value(name, value, kind)
            for item in value.values() if kind is dict else value:
                _check_value(name, item, _ITEMS.get(name, str))
        else:
            _check_value(name, value, kind)
    if len(settings.get("trust", ())) not in (0, TRUST_TERMS):
        raise BadValueError(f"trust takes {TRUST_TERMS} numbers")


def _check_value(name: str, value: Any, kind: type) -> None:
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise BadValueError(f"{name} has {quoted(value)} where it takes a {kind.__name__}")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise BadValueError(f"{name} is {quoted(value)}. Choose from: {listed(_CHOICES[name])}")
    low, high = _RANGES.get(name, (0, 1e9))
    if kind in (int, float) and not (math.isfinite(value) and low <= value <= high):
        raise BadValueError(f"{name} has {value}. Give a number from {low} to {high:g}")


def read_recipe(name: str) -> dict[str, Any]:
    """The settings in a recipe file, or in the built-in recipe of this name."""
    settings = read_settings(name, "--recipe", built_in=("languages",))
    try:
        check_settings(settings)
    except BadValueError as error:
        raise TellapartError(f"{name}: {error}") from None
    return settings
