"""Flows over the tables of sql_cases whose last node meets a fault, by the fault's code."""

from flows import Node, inline
from sql_cases import ORDERED, aggregate, pivot, table, unpivot


def expression(text: str) -> list[Node]:
    return [*ORDERED, {"type": "derive", "columns": {"e": text}}]


def typed(column: str, kind: object) -> list[Node]:
    return [*ORDERED, {"type": "select", "columns": ["id", column], "types": {column: kind}}]


def parsed(kind: object, *texts: str) -> list[Node]:
    return [inline(["x"], [[text] for text in (*texts, None)]), {"type": "select", "types": {"x": kind}}]


EXPRESSIONS = [
    "j / (j - 1)",
    "j % (j - 1)",
    "d / (j - 1)",
    "f / (j - 1)",
    "b ? 1 / (j - 1) : 0",
    "b && 1 / (j - 1) > 0",
    "REPLACENULL(1 / (j - 1), 5)",
    "LN(j - 1)",
    "LOG(d)",
    "SQRT(d)",
    "POWER(d, 0.5)",
    "LEFT(s, j - 2)",
    "RIGHT(s, j - 2)",
    "REPLICATE(s, j - 2)",
    "SUBSTRING(s, j - 1, 1)",
    "SUBSTRING(s, 1, j - 2)",
    'REPLACE(g, s, "x")',
    "ROUND(f, j - 2)",
]
OVERFLOWS = [
    "j * 4000000000000000000",
    "9223372036854775805 + j",
    "(DT_I4)(i + 1)",
    "(DT_I2)(j * 10000)",
    "(DT_UI1)(j - 2)",
    "(DT_NUMERIC,3,1)d",
    "ABS((DT_I4)(-2147483646 - (j > 1 ? 2 : 0)))",
]
FAULTS: dict[str, tuple[str, list[Node]]] = {
    **{text: ("expression", expression(text)) for text in EXPRESSIONS},
    **{text: ("overflow", expression(text)) for text in OVERFLOWS},
    "a filter": ("expression", [*ORDERED, {"type": "filter", "where": "4 / (j - 1) > 1"}]),
    "a cell": ("expression", [*ORDERED, pivot(values={"expr": "6 / (j - 1)"}, aggregate="max")]),
    "a group": ("expression", [*ORDERED, unpivot(groups=[{"v": "j"}, {"v": {"expr": "6 / (j - 1)"}}])]),
    "an unlisted key": ("unmatched_key", [*ORDERED, pivot(values="d", aggregate="sum", on_error={})]),
    "a null key": (
        "unmatched_key",
        [*ORDERED, pivot(values="d", aggregate="sum", columns=["x", "y", "z", "it's"], on_error={})],
    ),
    "two rows for a cell": ("duplicate_key", [*ORDERED, pivot(values="d")]),
    "two rows for a set": ("duplicate_key", [*ORDERED, aggregate("g", "none d")]),
    "two rows without keys": ("duplicate_key", [*ORDERED, aggregate([], "none d")]),
    "a miss": (
        "no_match",
        [table("r"), *ORDERED, {"type": "lookup", "reference": "r", "on": {"i": "n"}, "columns": "label"}],
    ),
    "a long text": ("truncation", expression("(DT_WSTR,2)s")),
    "a long number": ("truncation", typed("d", "string(5)")),
    "decimals": ("truncation", typed("d", "decimal(9,1)")),
    "decimals of a float": ("truncation", typed("f", "decimal(9,1)")),
    "decimals in a text": ("truncation", parsed("decimal(4,1)", "2.5", "2.67", "-2.67")),
    "a time of day": ("truncation", typed("at", "date")),
    "a time of day in a text": ("truncation", parsed("date", "2024-03-04", "2024-03-04 05:00:00")),
    "a fraction": ("conversion", typed("d", "int64")),
    "a fraction in a text": ("conversion", parsed("int32", " +12 ", "3.0", "1e3", "2.6")),
    "no number": ("conversion", parsed("int64", "9223372036854775807", "12abc", "", "n/a", "0x10")),
    "no float": ("conversion", parsed({"type": "float64", "thousands": ","}, "1,250.5", "-")),
    "no bool": ("conversion", parsed("bool", "YES", "0", "t")),
    "no bool in a number": ("conversion", typed("j", "bool")),
    "no date": ("conversion", parsed("date", "2024-02-29", "2023-02-29", "never")),
    "no timestamp": ("conversion", parsed("timestamp", "2024-02-29T05:06:07.25", "2024-02-29 25:00:00")),
    "many digits": ("overflow", typed("d", "decimal(4,2)")),
    "many digits in a text": ("overflow", parsed("int32", "2147483647", "3000000000")),
}

# Some databases raise an error of their own for these, which nothing can ignore.
BEYOND_ANY_RANGE = ["f * 1e307 * 1e307", "EXP(j * 500)", 'DATEADD("year", j * 3000, at)', "d * 1" + "0" * 34 + ".0"]
