"""Letter chains and their tables, held to plain loops."""

import math
import random
from collections import Counter
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest

import tellapart
from helpers import SAMPLES, accuracy, answers, saved, texts
from tellapart.markov.chains import Chains
from tellapart.markov.recipe import Recipe
from tellapart.markov.smoothing import train_chain
from tellapart.markov.spans import viterbi
from tellapart.markov.table import ScoreTable
from tellapart.text.spelling import Spellings


def random_words(seed, count=60, letters="abcd"):
    chooser = random.Random(seed)
    return [
        "".join(chooser.choices(letters, range(1, len(letters) + 1), k=chooser.randint(1, 7)))
        for _ in range(count)
    ]


def add_one(words, word, order, first_letter):
    def link(text, at):
        return ("^" + text)[max(at + 2 - order, 0) : at + 2]

    links = Counter(link(own, at) for own in words for at in range(len(own)))
    letters, total = Counter("".join(words)), 0
    for at in range(len(word)):
        if not at and first_letter == "any":
            total += math.log((letters[word[0]] + 1) / (letters.total() + 4))
        else:
            context = sum(count for own, count in links.items() if own[:-1] == link(word, at)[:-1])
            total += math.log((links[link(word, at)] + 1) / (context + 4))
    return total


@pytest.mark.parametrize(("order", "first_letter"), list(product([1, 2, 3], ["any", "leading"])))
def test_textbook_chains_match_a_plain_loop(order, first_letter):
    lists = {"p": random_words(1), "q": random_words(2, 25, "dcba")}
    model = tellapart.train(
        texts(**lists), "markov", textbook=True, order=order, first_letter=first_letter
    )
    for row in model.predict(random_words(3), probability="p"):
        p, q = (
            math.exp(add_one(words, row["text"], order, first_letter)) for words in lists.values()
        )
        assert row["probability"] == pytest.approx(p / (p + q), rel=1e-4)


def interpolated(words, word, recipe):
    grams = Counter(
        f" {own} "[max(end - n, 0) : end]
        for own in words
        for end in range(2, len(own) + 3)
        for n in range(1, min(recipe.order, end) + 1)
    )

    def chance(gram):
        if not gram:
            return 1 / 5
        peers = {
            own: count
            for own, count in grams.items()
            if len(own) == len(gram) and own[:-1] == gram[:-1]
        }
        total = sum(peers.values()) + recipe.back_off * len(peers)
        shares = {own: (count - recipe.discount) / total * 0.999 for own, count in peers.items()}
        return shares.get(gram, 0) + (1 - sum(shares.values())) * chance(gram[1:])

    return sum(
        math.log(chance(f" {word} "[max(end - recipe.order, 0) : end]))
        for end in range(2, len(word) + 3)
    )


def chain_of(words, recipe, most=None):
    weights = train_chain(Spellings.of_strings(words), np.ones(len(words)), recipe, 5, most)
    return Chains.build([weights], recipe.order, compact=False)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_interpolated_chains_match_a_plain_loop(order):
    recipe, words, tried = Recipe(order=order), random_words(4), random_words(5, 20)
    scores = chain_of(words, recipe).score(Spellings.of_strings(tried))[:, 0]
    assert scores.tolist() == pytest.approx(
        [interpolated(words, word, recipe) for word in tried], abs=1e-4
    )


@pytest.mark.parametrize(("most", "kneser_ney"), list(product([None, 8], [False, True])))
def test_a_chain_sums_to_one_even_when_pruned(most, kneser_ney):
    chain = chain_of(
        [word[:2] for word in random_words(6, 300)], Recipe(order=3, kneser_ney=kneser_ney), most
    )
    every_word = ["".join(letters) for size in range(9) for letters in product("abcd", repeat=size)]
    assert 0.95 < np.exp(chain.score(Spellings.of_strings(every_word))).sum() <= 1.0001


@pytest.mark.parametrize(("width", "brief"), list(product([3, 100, 300], [0, 4])))
def test_a_table_adds_up_as_a_dictionary_does(width, brief):
    generator = np.random.default_rng(width)
    keys = generator.integers(0, 2**64, 3000, np.uint64)
    full = generator.integers(1, 128, (3000, width), np.int8) * (
        generator.random((3000, width)) < generator.random((3000, 1)) ** 5
    )
    full[2000:] = 0
    rows, columns = np.nonzero(full)
    table = ScoreTable.build(keys[rows], columns, full[rows, columns], width, False, brief=brief)
    table = ScoreTable.from_arrays(table.arrays())
    asked, owners = generator.integers(0, 3000, 9000), np.sort(generator.integers(0, 9, 9000) ** 2)
    briefly = np.maximum(full - np.sort(np.pad(full, ((0, 0), (5, 0))))[:, -5:-4], 0)
    for add, matrix in [(table.total, full), (table.skim, briefly)][: 1 + bool(brief)]:
        expected = [matrix[asked[owners == owner]].sum(axis=0) for owner in range(70)]
        assert (add(table.index.rows(keys[asked]), owners, 70) == expected).all()


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_path(seed):
    gains = np.random.default_rng(seed).random((11, 3)) * 4
    found = viterbi(gains, np.array([0, 7]), np.array([7, 4]), np.full(11, 1.5), np.zeros(3))
    expected = [
        max(
            product(range(3), repeat=len(own)),
            key=lambda path, own=own: (
                own[range(len(own)), path].sum() - 1.5 * sum(a != b for a, b in pairwise(path))
            ),
        )
        for own in (gains[:7], gains[7:])
    ]
    assert found.tolist() == [*expected[0], *expected[1]]


def sentences():
    return tellapart.featurize(SAMPLES / "en-nl/train.dat", labelled=True)


def test_the_trainer_suits_its_input():
    words = tellapart.featurize(
        SAMPLES / "origins/latin.txt", SAMPLES / "origins/greek.txt", label_from="file"
    )
    counts = [row | {"weight": 1000 // (place % 30 + 1) ** 2} for place, row in enumerate(words)]
    chosen = [
        saved(tellapart.train(rows, "markov"))[0]["options"]["lexicon"]
        for rows in (words, sentences(), counts)
    ]
    assert chosen == [False, True, True]


@pytest.mark.parametrize("lexicon", [True, False])
def test_texts_of_any_length(lexicon):
    model = tellapart.train(sentences(), "markov", lexicon=lexicon)
    rows = model.predict(["the end\n" + "het is een brug " * 70_000, "x" * 1_000_000, "ᚠᚢᚦ", ""])
    assert [row["prediction"] is None for row in rows] == [False, False, False, True]
    assert rows[0]["prediction"] == "nl"
    assert all(0.5 <= row["confidence"] <= 1 for row in rows[:3])


@pytest.mark.parametrize("lexicon", [True, False])
def test_max_size_bounds_the_file(lexicon):
    tellapart.train(sentences(), "markov", max_size=0.012, lexicon=lexicon).save("small.jsonl")
    assert Path("small.jsonl").stat().st_size <= 12_000
    assert accuracy(tellapart.load("small.jsonl"), sentences()) == 1
    with pytest.raises(tellapart.TellapartError, match="too small"):
        tellapart.train(sentences(), "markov", max_size=0.001)


def test_a_label_is_split_only_by_a_recipe():
    rows = texts(**{"sr": ["добар дан"], "sr-Latn": ["dobar dan"], "en": ["good day"]})
    assert tellapart.train(rows, "markov").labels == ["en", "sr", "sr-Latn"]
    Path("recipe.toml").write_text('[answers]\nsr-Latn = "sr"\n[sources]\n"*/junk/*" = 0\n')
    model = tellapart.train(
        [*rows, {"text": "dobar dobar", "label": "en", "file": "junk/a"}],
        "markov",
        recipe="recipe.toml",
    )
    assert (model.labels, answers(model, ["dobar", "добар"])) == (["en", "sr"], ["sr", "sr"])
    Path("recipe.toml").write_text("ordr = 3\n")
    with pytest.raises(tellapart.TellapartError, match=r'recipe\.toml: no setting "ordr"'):
        tellapart.train(rows, "markov", recipe="recipe.toml")
