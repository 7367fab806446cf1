"""Making one vocabulary per label from sources of unequal size and purity."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from tellapart.arrays import Array, distinct
from tellapart.markov.recipe import Recipe
from tellapart.markov.vocabulary import Vocabulary, merge
from tellapart.text.alphabet import script
from tellapart.text.spelling import EDGE, Spellings

# A source of this many words gets half of its weight.
_HALF_WEIGHT_WORDS = 60_000
# Words seen once or twice are rarer than their counts say.
_COUNT_DISCOUNT = 0.6
# Borrowed nouns and boilerplate are this much commoner than a donor's function words suggest.
_LOAN_FACTOR = 5
_STROKES = str.maketrans("đłøıħ", "dloih")

Source = tuple[float, Vocabulary]


def mix_sources(sources: dict[str, list[Source]], recipe: Recipe) -> dict[str, Vocabulary]:
    """Each label's word frequencies, which add up to 1, from its weighted sources."""
    shares = {label: _as_shares(parts, recipe) for label, parts in sources.items()}
    donors = {label: _blend(shares[label]) for label in recipe.donors if label in shares}
    mixed = {}
    for label, parts in shares.items():
        others = [donor for name, donor in donors.items() if name != label]
        vocabulary = _blend([(weight, _without_loans(words, others)) for weight, words in parts])
        if len(vocabulary) >= recipe.least_words:
            mixed[label] = _with_unaccented(vocabulary, recipe.unaccented)
    return mixed


def _as_shares(sources: Sequence[Source], recipe: Recipe) -> list[Source]:
    least = recipe.least_script_share
    whole = merge([words.with_counts(words.counts / words.counts.sum()) for _, words in sources])
    usual = {name for name, share in script_shares(whole).items() if share >= least}
    shared = []
    for weight, words in sources:
        names, of_word = _scripts(words)
        words = words.take(np.flatnonzero(np.array([name in usual for name in names])[of_word]))
        if len(words):
            total = words.counts.sum()
            discounted = np.maximum(
                words.counts - _COUNT_DISCOUNT, words.counts * (1 - _COUNT_DISCOUNT)
            )
            weight *= total / (total + _HALF_WEIGHT_WORDS)
            shared.append((weight, words.with_counts(discounted / total)))
    return shared


def _scripts(words: Vocabulary) -> tuple[list[str], Array]:
    initials, _, of_word = distinct(words.spellings.letters[words.spellings.heads + 1])
    return [script(chr(letter)) for letter in initials.tolist()], of_word


def script_shares(words: Vocabulary) -> dict[str, float]:
    names, of_word = _scripts(words)
    shares = dict.fromkeys(names, 0.0)
    for name, count in zip(names, np.bincount(of_word, words.counts) / words.counts.sum()):
        shares[name] += count
    return shares


def _blend(sources: Sequence[Source]) -> Vocabulary:
    total = sum(weight for weight, _ in sources)
    return merge([words.with_counts(words.counts * weight / total) for weight, words in sources])


def _without_loans(words: Vocabulary, donors: Sequence[Vocabulary]) -> Vocabulary:
    """Distrust words that text in a donor language, mixed into this source, would explain."""
    foreign = np.zeros(len(words))
    for donor in donors:
        common = donor.commonest(100)
        admixture = np.quantile(words.counts_of(donor.hashes[common]) / donor.counts[common], 0.25)
        if 0 < admixture < 0.1:  # More than this is kinship, not admixture.
            foreign += min(admixture * _LOAN_FACTOR, 0.15) * donor.counts_of(words.hashes)
    return words.with_counts(
        words.counts * np.maximum(1 / (1 + (foreign / words.counts) ** 2), 0.02)
    )


def _with_unaccented(words: Vocabulary, share: float) -> Vocabulary:
    """Add each Latin-script word as it is typed without accents, at a share of its frequency."""
    if not share:
        return words
    letters, _, of_letter = distinct(words.spellings.letters)
    bare = np.array([_bare(chr(letter)) for letter in letters.tolist()], np.uint32)[of_letter]
    owners = np.repeat(np.arange(len(words)), words.spellings.sizes)
    changed = np.flatnonzero(np.bincount(owners, bare != words.spellings.letters))
    if not len(changed):
        return words
    sizes = np.bincount(owners, bare > 0).astype(np.intp)
    plain = Spellings(bare[bare > 0], sizes).take(changed)
    return merge([words, Vocabulary.of_spellings(plain, words.counts[changed] * share)])


def _bare(char: str) -> int:
    """The letter without its accents, or 0 for an accent on its own."""
    if "\u0300" <= char <= "\u036f":
        return 0
    base = unicodedata.normalize("NFD", char.translate(_STROKES))[0]
    return ord(base if base.isascii() else char)


def keyboard_mash(keyboards: Sequence[str], words_each: int = 20_000) -> Vocabulary:
    """What hands type at random: mostly along a row or on the home row, now and then elsewhere.

    A keyboard is its rows of letters, top first, with spaces between them.
    """
    random = np.random.default_rng(0)
    parts = []
    for keyboard in keyboards:
        rows = keyboard.split() or ["a"]
        widths = np.array([len(row) for row in rows])
        keys = np.array([[ord(key) for key in row.ljust(widths.max())] for row in rows], np.uint32)
        liking = np.array([3.0 if number == 1 else 1.0 for number in range(len(rows))])
        row = random.choice(len(rows), words_each, p=liking / liking.sum())
        column = random.integers(0, widths[row]) * (random.random(words_each) < 0.75)
        onward = random.choice([0.15, 0.5, 0.95], words_each)
        sizes = random.integers(3, 13, words_each)
        letters = np.full((words_each, 14), EDGE, np.uint32)
        for place in range(1, 13):
            letters[:, place] = np.where(place <= sizes, keys[row, column], EDGE)
            along = random.random(words_each) < onward
            # The top row holds most vowels, so wandering along it would spell real words.
            moves = ~along & (random.random(words_each) < np.where(row == 1, 0.12, 0.6))
            row = np.where(
                moves, random.choice(len(rows), words_each, p=liking / liking.sum()), row
            )
            jump = random.choice([-1, -1, -1, -2, 2, -3, 3, 4, -4, 5], words_each)
            column = (column + np.where(along, 1, jump)) % widths[row]
        spellings = Spellings(letters[np.arange(14) < sizes[:, None] + 2], sizes + 2)
        parts.append(Vocabulary.of_spellings(spellings, np.ones(words_each)))
    return merge(parts)
