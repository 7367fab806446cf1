"""The built-in models, on model-written and model-labelled inputs."""

import random
import unicodedata

import pytest

import tellapart
from helpers import SAMPLES, answers, texts

SENTENCES = {
    "en": "The children walked home because the last bus had already left.",
    "fr": "Les élèves sont rentrés à pied parce que le dernier bus était déjà parti.",
    "de": "Die Schüler gingen zu Fuß nach Hause, weil der Bus schon weg war.",
    "pl": "Dzieci wróciły do domu pieszo, bo ostatni autobus już odjechał.",
    "tr": "Son otobüs çoktan gittiği için çocuklar eve yürüyerek döndü.",
    "vi": "Bọn trẻ đi bộ về nhà vì chuyến xe buýt cuối cùng đã chạy rồi.",
    "uk": "Діти пішли додому пішки, бо останній автобус уже поїхав.",
    "el": "Τα παιδιά γύρισαν σπίτι με τα πόδια γιατί το λεωφορείο είχε φύγει.",
    "ko": "막차가 이미 떠나서 아이들은 집까지 걸어갔습니다.",
    "ja": "最終バスが出てしまったので、子供たちは歩いて帰りました。",
    "zh": "末班車已經開走了，孩子們只好走路回家。",
    "th": "เด็ก ๆ เดินกลับบ้านเพราะรถเมล์คันสุดท้ายออกไปแล้ว",
    "ar": "عاد الأطفال إلى البيت مشيا لأن الحافلة الأخيرة غادرت.",
    "hi": "आख़िरी बस निकल चुकी थी, इसलिए बच्चे पैदल घर गए।",
}


def restyle(text, capital_a, small_a):
    return "".join(
        chr(ord(c) - 65 + capital_a)
        if "A" <= c <= "Z"
        else chr(ord(c) - 97 + small_a)
        if "a" <= c <= "z"
        else c
        for c in text
    )


DISGUISES = {
    "plain": str,
    "capitals": str.upper,
    "titles": str.title,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no accents": lambda text: unicodedata.normalize(
        "NFC",
        "".join(c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f"),
    ),
    "full width": lambda text: restyle(text, 0xFF21, 0xFF41),
    "bold": lambda text: restyle(text, 0x1D400, 0x1D41A),
    "invisible": "\u200b".join,
    "markup": lambda text: (
        f'<div class="main content with the title"><a href="/all/the/news">{text}</a></div>'
    ),
    "addresses": lambda text: (
        f"@the_weather_people {text} https://example.com/read-all-about-this-and-that"
    ),
    "names": lambda text: f"{text} (Microsoft Windows, New York)",
    "stretched": lambda text: text.replace("a", "aaaa").replace("o", "ooooo"),
    "long": lambda text: (text + " ") * 3000,
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_real_text(languages, disguise):
    assert answers(languages, map(DISGUISES[disguise], SENTENCES.values())) == list(SENTENCES)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \t",
        "12:45 (3.5%)",
        "🚲🌧️",
        "https://example.org/a/long-path",
        "me@example.net",
        "shop.example.se",
        "fe80::a:b:c",
        "9f86d081884c7d659a2feaa0c55ad015",
        "dGhpcyBpcyBub3QgYSBzZW50ZW5jZQ==",
        "sdkjfh lkjsdf hjkdfg",
        "asdfghjkl",
        "ывапр олдж фыва",
        "aaaaaaaa",
        ":D",
        "ⵜⴰⵎⴰⵣⵉⵖⵜ ⵜⴰⵏⴰⵡⴰⵢⵜ",
    ],
)
def test_what_is_no_language_gets_no_answer(languages, text):
    assert languages.predict([text]) == [{"text": text, "prediction": None, "confidence": 0}]


def invented(seed, count):
    """Sentences of a language that no one speaks, with a few common words and many rare ones."""
    maker = random.Random(1)
    words = [
        "".join(
            maker.choice(["tl", "q", "xw", "r", "m", "zh"]) + maker.choice(["aa", "u", "ei", "o"])
            for _ in range(maker.randint(1, 4))
        )
        for _ in range(900)
    ]
    chooser = random.Random(seed)
    return [
        " ".join(chooser.choices(words, [1 / rank for rank in range(1, 901)], k=12))
        for _ in range(count)
    ]


def test_an_unknown_language_is_not_passed_off(languages):
    assert sum(row["confidence"] < 0.5 for row in languages.predict(invented(0, 60))) >= 40


def test_extending_adds_labels_and_harms_no_other(languages):
    romanised = [
        "mujhe kal subah bazaar jaana hai",
        "tum kya kar rahe ho",
        "yeh bahut accha hai lekin mujhe nahi chahiye",
    ]
    tellapart.train(texts(xx=invented(0, 150)), "markov", extend="languages").save("once.jsonl")
    tellapart.train(texts(hi=romanised), "markov", extend="once.jsonl").save("twice.jsonl")
    model = tellapart.load("twice.jsonl")
    assert model.labels == sorted([*languages.labels, "xx"])
    assert set(answers(model, invented(1, 40))) == {"xx"}
    assert answers(model, ["mujhe yeh nahi chahiye", *SENTENCES.values()]) == ["hi", *SENTENCES]


def test_a_model_without_a_lexicon_can_be_extended():
    model = tellapart.train(texts(xx=" ".join(invented(0, 50)).split()), "markov", extend="origins")
    assert answers(model, ["xwaatluqei", "philosophy"]) == ["xx", "greek"]


def spans_of(languages, text):
    spans = languages.predict([text], spans=True)[0]["spans"]
    return [(text[span["start"] : span["end"]].strip(), span["label"]) for span in spans]


@pytest.mark.parametrize(
    "tags", [("en", "de", "fr"), ("zh", "en"), ("uk", "pl", "uk"), ("de", "en") * 40]
)
def test_spans(languages, tags):
    parts = [(SENTENCES[tag], tag) for tag in tags]
    assert spans_of(languages, " ".join(text for text, _ in parts)) == parts


def test_a_loan_or_a_name_starts_no_span(languages):
    text = (
        "We talked about schadenfreude and déjà vu with people from the Universidad Autónoma de "
        "Nuevo León"
    )
    assert spans_of(languages, text) == [(text, "en")]


def test_the_quick_confidence_matches_the_full_distribution(languages):
    lines = [" ".join(text.split()[:size]) for text in SENTENCES.values() for size in (1, 2, 4, 99)]
    for row in languages.predict(lines, top=999):
        assert sum(own["probability"] for own in row["candidates"]) == pytest.approx(1, abs=2e-4)
        assert row["candidates"][0] == {
            "label": row["prediction"],
            "probability": row["confidence"],
        }


def test_the_built_in_models_are_as_documented(languages):
    docs = (SAMPLES.parent / "docs/languages.md").read_text()
    assert len(languages.labels) >= 180
    assert all(f"| `{label}` |" in docs for label in languages.labels)
    assert answers(tellapart.load("origins"), ["photosphere", "circumambulate", "thwart"]) == [
        "greek",
        "latin",
        "germanic",
    ]
