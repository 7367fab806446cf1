import pytest

from tellapart.records.dates import read_date, spell_date
from tellapart.records.fields import label_key
from tellapart.records.numbers import read_number


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("1.234", 1.234, 1234),
        ("1,234", 1234, 1.234),
        ("1,234.5", 1234.5, None),
        ("1.234,5", None, 1234.5),
        ("1 234,5", None, 1234.5),
        ("(12)", -12, -12),
        ("12-", -12, -12),
        ("−3.5", -3.5, None),
        ("$1,200.00", 1200, None),
        ("15%", 15, 15),
        ("１２", 12, 12),
        ("+.5", 0.5, None),
        ("1.2.3", None, None),
        ("12 kg", None, None),
        ("1-2", None, None),
        (".", None, None),
    ],
)
def test_numbers(text, point, comma):
    assert (read_number(text, "."), read_number(text, ",")) == (point, comma)


@pytest.mark.parametrize(
    "text",
    [
        "2021-04-30",
        "2021/4/30",
        "30/04/2021",
        "30.04.2021",
        "30-Apr-21",
        "April 30, 2021",
        "30 April 2021",
        "2021-04-30T02:00:00+02:00",
        "2021-04-30 12:00 AM",
        "Fri, 30 Apr 2021 00:00:00 GMT",
    ],
)
def test_dates(text):
    assert spell_date(read_date(text, "day-first")) == "2021-04-30"


def test_a_day_that_does_not_exist_is_no_date():
    assert read_date("30/04/2021", "month-first") is None
    assert read_date("2021-02-30", "day-first") is None


def test_labels_that_are_one():
    assert [label_key(label) for label in ("1", "1.0", "01", "1.10", "e\u0301")] == [
        "1",
        "1",
        "01",
        "1.10",
        "é",
    ]
