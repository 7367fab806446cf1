import pytest

import tellapart
from helpers import answers, table
from tellapart.features.column import ColumnBuilder
from tellapart.features.settle import settle


def settled(values):
    builder = ColumnBuilder()
    builder.add(0, values)
    return settle("x", builder.finish(len(values)), True)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, 2.5, None, "", "NA", "N/A", "NaN", "?"], "number"),
        (["EU", "NA", None], "category"),
        (["1", "2"], "category"),
        (["yes", "No", True], "boolean"),
        (["007", 12], "category"),
        (["2021-01-05", "?"], "date"),
        (["1999-00", "2000-01"], "category"),
        ([["a"], None], "tokens"),
        ([2, 3, "5more"], "category"),
    ],
)
def test_a_column_is_typed_from_all_its_values(values, kind):
    assert settled(values).type == kind


@pytest.mark.parametrize(
    ("values", "mark"),
    [
        (["1.234", "1.234,5"], ","),
        (["1,234", "2,5"], ","),
        (["1.234", 950, 12, 7], ","),
        (["1.234", 0.25, 2.5], "."),
        (["1.234"], None),
    ],
)
def test_the_decimal_mark(values, mark):
    assert settled(values).decimal == mark


def test_dates_are_ordered_in_time_whatever_their_spelling():
    days = ["25/12/2019", "01/02/2020", "13/03/2020", "02/01/2021", "01/03/2021", "15/01/2022"]
    model = tellapart.train(table("aaabbb", day=days), "tree", depth=1)
    assert answers(model, table("??", day=["1 April 2020", "2021-06-01"])) == ["a", "b"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["01/02/2020", "03/04/2020"] * 20, "line 1: .*--dates"),
        ([*range(39), "see note"], "line 40: .*see note"),
    ],
)
def test_what_the_column_cannot_settle_is_an_error(values, cause):
    with pytest.raises(tellapart.TellapartError, match=cause):
        tellapart.train(table("ab" * 20, x=values), "tree")
