"""Flows over two seeded random tables, `t` and `r`, that use everything which SQL is made for."""

import csv
import random
from datetime import date, datetime, timedelta
from typing import Any

from flows import HOSTILE_NAMES, NULL, Node, Runner, inline

TYPES = {
    "t": {
        "id": "int64",
        "g": "string",
        "k": "string",
        "i": "int32",
        "j": "int64",
        "d": "decimal(9,2)",
        "f": "float64",
        "s": "string",
        "b": "bool",
        "day": "date",
        "at": "timestamp",
    },
    "r": {"n": "int32", "k": "string", "label": "string", "d": "decimal(9,1)"},
}


def random_rows(seed: int) -> dict[str, list[list[Any]]]:
    chance = random.Random(seed)

    def maybe(value: Any) -> Any:
        return None if chance.random() < 0.15 else value

    def moment() -> str:
        micros = chance.choice([0, 500_000, 123_456, 999_999])
        when = datetime(2019, 12, 20) + timedelta(seconds=chance.randrange(10**8), microseconds=micros)
        return str(when).rstrip("0") if micros else str(when)

    days = [date(2020, 1, 31), date(2020, 2, 29), date(2022, 1, 1), date(2022, 1, 2), date(1850, 12, 31)]
    texts = ["", " a b ", "Abc", "abc", "it's", "a,b;;c", "z\\n", "日本", "two\nlines", "B"]
    t = [
        [
            n,
            maybe(chance.choice("abcdeFG")),
            maybe(chance.choice(["x", "y", "z", "it's"])),
            maybe(chance.choice([2**31 - 1, *range(-9, 10)])),
            maybe(chance.randint(1, 4)),
            maybe(f"{chance.randint(-99_999, 99_999) / 100:.2f}"),
            maybe(chance.choice([0.5, 2.5, -1.5, chance.uniform(-50, 50)])),
            maybe(chance.choice(texts)),
            maybe(chance.random() < 0.5),
            maybe(str(chance.choice([*days, date(2020, 1, 1) + timedelta(chance.randrange(1500))]))),
            maybe(moment()),
        ]
        for n in chance.sample(range(1000), 120)
    ]
    return {"t": t, "r": [[n, chance.choice(["x", "y", None]), f"label {n}", f"{n}.5"] for n in range(6)]}


SQL_TYPES = {"int32": "INT", "int64": "BIGINT", "float64": "DOUBLE PRECISION", "string": "TEXT", "bool": "BOOLEAN"}


def write_tables(runner: Runner, seed: int) -> str:
    """Writes the tables as files, and returns a script that makes them."""

    def literal(value: Any) -> str:
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return "NULL" if value is None else str(value)

    script = ""
    for name, rows in random_rows(seed).items():
        with (runner.folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([TYPES[name], *([NULL if v is None else v for v in row] for row in rows)])
        columns = ", ".join(f'"{column}" {SQL_TYPES.get(kind, kind)}' for column, kind in TYPES[name].items())
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
        script += f"CREATE TABLE {name} ({columns}); INSERT INTO {name} VALUES {values};"
    return script


def table(name: str) -> Node:
    return {"id": name, "type": "csv_source", "path": f"{name}.csv", "types": TYPES[name], "null": "<null>"}


def sort(*by: Any, **options: Any) -> Node:
    return {"type": "sort", "by": list(by), **options}


def derive(*expressions: str) -> list[Node]:
    columns = {f"e{n}": text for n, text in enumerate(expressions)}
    return [*ORDERED, {"type": "derive", "columns": columns}, {"type": "select", "columns": list(columns)}]


def pivot(**options: Any) -> Node:
    usual = {"keys": "g", "on": "k", "columns": ["x", "y", "it's"], "input": "unsorted"}
    return {"type": "pivot", "on_error": {"unmatched_key": "ignore"}} | usual | options


def aggregate(keys: Any, *columns: str) -> Node:
    cells = [{"name": name, "aggregate": name.split()[0], "value": name.split()[1]} for name in columns]
    return {"type": "aggregate", "keys": keys, "columns": cells}


def unpivot(**options: Any) -> Node:
    return {"type": "unpivot", "keep": "id"} | options


T = table("t")
ORDERED = [T, sort("id")]
PARTS = ["yyyy", "quarter", "mm", "dayofyear", "day", "week", "weekday", "hour", "n", "second"]
GROUPS = [{"what": {"const": "sizes"}, "a": "i", "b": "d"}, {"what": {"const": "more"}, "a": {"expr": "j * 2"}}]

CASES: dict[str, list[Node]] = {
    "arithmetic": derive(
        "i + i", "i * j - 0x10", "i / j", "i % j", "- -i", "1 - -1", "d * d + 1.5", "d / j", "d / 0.7"
    ),
    "past 32 bits": derive("2000000000 + 2000000000", "LEN(s) * 2000000000", "(i + 1) * 9 / 3000000000", "-(-i - 1)"),
    "skipped sides": derive(
        "j > 1 ? 6 / (j - 1) : 0", "j > 1 && 6 / REPLACENULL(j - 1, 1) > 2", "j == 1 || LN(j - 1) > 1"
    ),
    "a long sum": derive(" + ".join(["j"] * 20)),
    "floats": derive("f / j", "f * 1.5e0", "EXP(j)", "LN(j)", "LOG(j)", "SQRT(j)", "SQUARE(d)", "POWER(j, 0.5)"),
    "rounding": derive("ABS(d)", "CEILING(d)", "FLOOR(f)", "FLOOR(i)", "ROUND(f, 0)", "ROUND(d, 0)", "SIGN(d) / 2"),
    "remainders": derive("d % 7", "(j + 4) % 2.5"),
    "bits": derive("i & j", "i | j", "i ^ j", "~i", "HEX(i)"),
    "logic": derive("b && i > 0", "b || !(s == g)", "(i < j) == b", 'b ? s : "no"', "ISNULL(i > 0) ? d : j"),
    "nulls": derive("REPLACENULL(d, 0)", "REPLACENULL(b, TRUE)", "NULL(DT_I4) + 1", 'REPLACENULL(day, "2000-01-01")'),
    "comparing": derive('s < "a"', "s >= g", "d != j", "f <= d", 'day > "2021-01-01"', "day < at", "i > @least"),
    "texts": derive('s + "-" + @word', "LEN(s)", "UPPER(s)", "LOWER(s)", "TRIM(s)", "LTRIM(s)", "RTRIM(s)"),
    "pieces": derive("LEFT(s, j)", "RIGHT(s, j - 1)", "SUBSTRING(s, j, 2)", "REPLICATE(s, j - 1)", "CODEPOINT(s)"),
    "finding": derive('REPLACE(s, "b", "\\\\")', 'FINDSTRING(s, "b", 1)', 'FINDSTRING("xAbc", s, 1)'),
    "tokens": derive('TOKEN(s, ",; ", j)', 'TOKENCOUNT(s, ",; ")', "REVERSE(s)"),
    "casts to numbers": derive("(DT_I8)d", "(DT_I4)f", "(DT_I4)b", "(DT_R8)i / 2", "(DT_NUMERIC,9,2)(DT_WSTR,9)d"),
    "casts to text": derive(*(f"(DT_WSTR,30){value}" for value in ["i", "d", "FLOOR(d)", "b", "day", "at", "(i > 0)"])),
    "other casts": derive("(DT_BOOL)i", "(DT_DBDATE)at", "(DT_DBTIMESTAMP)day", "(DT_DATE)(DT_WSTR,30)at"),
    "cutting": [*ORDERED, {"type": "derive", "columns": {"s": "(DT_WSTR,2)s"}, "on_error": {"truncation": "ignore"}}],
    "date parts": derive("YEAR(day) / 7", *(f'DATEPART("{p}", {c})' for p in [*PARTS, "ms"] for c in ["day", "at"])),
    "adding to dates": derive(*(f'DATEADD("{part}", j - 2, {column})' for part in PARTS for column in ["day", "at"])),
    "adding milliseconds": derive('DATEADD("ms", j, at)'),
    "between dates": derive(*(f'DATEDIFF("{part}", day, at)' for part in [*PARTS, "ms"])),
    "the clock": derive('DATEDIFF("day", GETDATE(), GETUTCDATE()) < 2'),
    "filter": [T, {"type": "filter", "where": "b"}, {"type": "filter", "where": 'i > 0 || s == ""'}],
    "select": [
        inline(["n", "yes"], [["1.250,5", " Yes"], ["n/a", "0"], [None, None]], id="few"),
        {"type": "union", "from": "few"},
        {
            "type": "select",
            "types": {"n": {"type": "float64", "thousands": ".", "null": "n/a"}, "yes": "bool"},
            "rename": {"n": "yes", "yes": "n"},
        },
    ],
    "sort": [*ORDERED, sort({"column": "s", "descending": True}, {"column": "b", "nulls": "first"})],
    "a replaced sort key": [*ORDERED, {"type": "derive", "columns": {"id": "-id", "j": "id"}}, sort("g")],
    "distinct": [*ORDERED, sort("g", "b", distinct=True)],
    "distinct keys": [T, {"type": "select", "columns": ["g", "j"]}, sort("j", "g", distinct=True)],
    "sums": [T, aggregate("g", "sum i", "sum d", "sum f", "avg j", "avg d", "count s", "count_distinct s")],
    "a divided sum": [T, aggregate("g", "sum j", "selectivity s"), {"type": "derive", "columns": {"x": "[sum j] / 7"}}],
    "extremes": [T, aggregate(["b", "j"], *(f"{how} {c}" for how in ["min", "max"] for c in ["s", "b", "at", "f"]))],
    "spreads": [T, aggregate("g", "var_samp d", "var_pop j", "stddev_samp f", "stddev_pop d")],
    "in order": [*ORDERED, aggregate("g", "first s", "last b", "group_concat d", "concat_distinct k")],
    "one set": [T, aggregate([], "count s")],
    "no set": [T, {"type": "filter", "where": "FALSE"}, pivot(keys=[], values="s", aggregate="count")],
    "pivot": [T, pivot(values="d", aggregate="sum")],
    "pivot of sorted rows": [T, sort("g"), pivot(values={"expr": "10 / j"}, aggregate="avg", input="sorted")],
    "a fault in a row that reaches no cell": [
        T,
        pivot(on="j", values={"expr": "6 / (j - 1)"}, columns=[2, 3], aggregate="sum"),
    ],
    "a wide pivot": [T, pivot(keys="id", on="j", values="d", columns=[*range(1100), None], on_error="fail")],
    "pivot on numbers": [T, pivot(on="j", values="s", aggregate="count", columns=[1, 2])],
    "pivot with fill": [T, pivot(keys=["g", "j"], values="i", aggregate="max", fill=-1, columns=["x", None])],
    "pivot of several": [
        *ORDERED,
        pivot(
            on=["k", "b"], values=["s", "day"], aggregate="last", columns=[["x", True], ["y", None]], **{"pass": "i"}
        ),
    ],
    "pivot keeping the first": [*ORDERED, pivot(values=["b", {"column": "j", "aggregate": "sum"}], on_error="ignore")],
    "denormalize": [
        T,
        {
            "type": "denormalize",
            "keys": ["b", {"const": 1}, {"expr": "j > 2", "name": "large"}],
            "on": "k",
            "value": "j",
            "as": "float64",
            "aggregate": "sum",
            "measures": ["x", "y", "z", "it's", None, "never"],
        },
    ],
    "unpivot": [*ORDERED, unpivot(columns=["i", "j", "d"])],
    "unpivot dropping nulls": [*ORDERED, unpivot(columns=["g", "s"], nulls="drop", keep="b")],
    "unpivot to one type": [T, unpivot(columns=["b", "d", "day"], types={"value": "string"})],
    "unpivot of groups": [*ORDERED, unpivot(groups=GROUPS, nulls="drop")],
    "unpivot and back": [T, unpivot(columns=["day", "at"]), pivot(keys="id", on="name", values="value", columns="at")],
    "lookup": [
        table("r"),
        *ORDERED,
        {"type": "lookup", "reference": "r", "on": {"j": "n"}, "columns": "label"} | {"on_error": "ignore"},
    ],
    "lookup of the first": [
        table("r"),
        sort({"column": "n", "descending": True}, id="last"),
        T,
        {"type": "lookup", "reference": "last", "on": "k", "columns": "n", "duplicates": "first", "on_error": "ignore"},
    ],
    "union": [table("r"), sort("n", id="a"), T, sort("id", id="b"), {"type": "union", "from": ["a", "b", "a"]}],
    "hostile names": [
        inline(HOSTILE_NAMES, [HOSTILE_NAMES], id="new\nline"),
        {"type": "unpivot", "id": HOSTILE_NAMES[0], "columns": HOSTILE_NAMES[:3]},
        pivot(keys=HOSTILE_NAMES[3:], on="name", values="value", columns=HOSTILE_NAMES[:3], id="t"),
    ],
}

LACKING = {
    "ansi": {"bits", "tokens", "pieces", "the clock", "date parts", "between dates"},
    "sqlite": {"tokens", "adding milliseconds", "spreads"},
    "sqlserver": {"tokens"},
    "oracle": {"bits", "tokens", "pieces"},
    "snowflake": {"bits"},
}
