import pytest

from helpers import read
from tellapart import TellapartError

CLEAN = "name,size,ok,kind\nAnn,1.5,true,a\nBo,20,false,b\nCy,,true,a\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("true", "TRUE"),
        CLEAN.replace("kind", " KIND"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sizes, spring\n\n" + CLEAN,
        "Sizes,,,\n,,,\n" + CLEAN + ",,,\n\n",
        "Exported,2024-01-05,,\n" + CLEAN,
        "\n" * 60 + CLEAN,
        CLEAN + "\nSource: our shop\n",
        CLEAN + "Total,21.5,,\n",
        CLEAN.replace("Ann", '"Ann"'),
        "".join(f"{row or ''},{line}\n" for row, line in enumerate(CLEAN.split())),
    ],
)
def test_a_table_as_people_save_it(content):
    assert read(content, label="kind") == [
        {"label": "a", "features": {"name": "Ann", "size": 1.5, "ok": True}},
        {"label": "b", "features": {"name": "Bo", "size": 20, "ok": False}},
        {"label": "a", "features": {"name": "Cy", "size": None, "ok": True}},
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "Di,3\n", "line 5: the row has 2 cells"),
        (CLEAN + 'Di,3,"true,a\nEd,4,true,b\n', "line 5: a quote"),
        ("kind,kind\n1,2\n", 'line 1: .*"kind" twice'),
        ("a,b\n1,2\n", 'no column "kind".*a, b'),
        ("a,kind\n" + "1,2,3\n" * 9, "line 2: the row has 3 cells"),
        ("a,b,kind\nkg,cm,\n" + "1,2,x\n" * 5, "line 2: this looks like units"),
        (",".join(map(str, range(20_001))) + ",kind\n", "over 20,000 columns"),
    ],
    ids=range(7),
)
def test_a_fault_names_its_line(content, cause):
    with pytest.raises(TellapartError, match=cause):
        read(content, label="kind")


def test_columns_take_their_roles():
    content = 'id,body,w,g,zip,line\n007,"two\nlines",2,x,1000,9\n'
    options = {"text": "body", "weight": "w", "group": "g", "drop": "id,line", "categorical": "zip"}
    assert read(content, keep="i*,line", **options) == [
        {
            "text": "two\nlines",
            "text_column": "body",
            "weight": 2,
            "group": "x",
            "features": {"zip": "1000"},
            "id": "007",
            "input_line": "9",
        }
    ]


def test_a_doubtful_cell_stays_a_string_unless_a_flag_settles_it():
    content = "a;b;c\n1.234;007;03/04/2021\n"
    assert read(content)[0]["features"] == {"a": "1.234", "b": "007", "c": "03/04/2021"}
    assert read(content, decimal="comma", dates="day-first")[0]["features"] == {
        "a": 1234,
        "b": "007",
        "c": "2021-04-03",
    }


def test_a_tsv_cell_may_begin_with_a_quotation():
    assert read('t\tn\n"Hi," she said\t1\n', "in.tsv", text="t")[0]["text"] == '"Hi," she said'


def test_many_distinct_numbers_keep_their_values():
    numbers = [row / 7 for row in range(20_000)]
    assert [row["features"]["x"] for row in read("x\n" + "\n".join(map(str, numbers)))] == numbers


def test_the_extension_decides_never_the_content():
    assert read("a,b\n1,2\n", "in.txt") == [{"text": "a,b"}, {"text": "1,2"}]


def test_a_split_goes_by_the_row_and_keeps_groups_whole():
    content = "x,g\n" + "".join(f"{row % 700},{row % 70}\n" for row in range(1400))

    def side(content, part, **options):
        return {
            row["features"]["x"] for row in read(content, split=part, test_share=0.25, **options)
        }

    train, test = side(content, "train"), side(content, "test")
    assert (len(train | test), train & test) == (700, set())
    assert 140 < len(test) < 210
    assert side(content[: content.index("\n300,")], "test") == {x for x in test if x < 300}
    train, test = ({x % 70 for x in side(content, part, group="g")} for part in ("train", "test"))
    assert (len(train | test), train & test) == (70, set())
