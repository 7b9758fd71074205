"""Printed SQL fails where the engine does, and ignores what the package ignores."""

import json
from typing import Any

import pytest
from flows import PRINT, Node, Runner, inline
from sql_cases import T, aggregate, pivot, sort, table
from sql_databases import NO_ROWS, Query, assert_same_rows, assert_sql_fails
from sql_faults import BEYOND_ANY_RANGE, FAULTS, expression, parsed


def with_options(nodes: list[Node], **options: Any) -> list[Node]:
    return [*nodes[:-1], nodes[-1] | options]


@pytest.mark.parametrize("case", FAULTS)
def test_sql_fails_with_the_engine_unless_told_to_ignore(runner: Runner, dialect: str, query: Query, case: str) -> None:
    code, nodes = FAULTS[case]
    runner.run([*nodes, PRINT]).failed(1, code)
    ours = f'node "[a-z_0-9]+": {code}: '
    # DuckDB works on the rows while it checks them, and may meet the fault there first.
    assert_sql_fails(runner, nodes, dialect, query, f"{ours}|^Out of Range Error|^Conversion Error")
    # Without rows, the result does not need the faulty value.
    assert_sql_fails(runner, [*nodes, NO_ROWS], dialect, query, ours)
    on_error = nodes[-1].get("on_error", {}) | {code: "ignore"}
    assert assert_same_rows(runner, with_options(nodes, on_error=on_error), dialect, query)


@pytest.mark.parametrize("text", BEYOND_ANY_RANGE)
def test_a_result_beyond_any_range_fails(runner: Runner, dialect: str, query: Query, text: str) -> None:
    runner.run([*expression(text), PRINT]).failed(1, "overflow")
    assert_sql_fails(runner, [*expression(text), NO_ROWS], dialect, query, "(?i)overflow|out of range")


def test_a_sum_past_64_bits_fails(runner: Runner, dialect: str, query: Query) -> None:
    nodes = [inline(["n"], [[2**62], [2**62]], types="int64"), aggregate([], "sum n"), NO_ROWS]
    runner.run([*nodes, PRINT]).failed(1, "does not fit")
    assert_sql_fails(runner, nodes, dialect, query, "overflow|out of range")


def test_a_repeated_reference_key_fails(runner: Runner, dialect: str, query: Query) -> None:
    def flow(*keys: Any) -> list[Node]:
        reference = inline(["k", "v"], [[key, n] for n, key in enumerate(keys)], id="keys")
        return [reference, inline(["k"], [["a"]]), {"type": "lookup", "reference": "keys", "on": "k"}]

    assert assert_same_rows(runner, flow("a", None, None), dialect, query) == [("a", 0)]
    runner.run([*flow("a", "b", "b"), PRINT]).failed(1, "second row")
    assert_sql_fails(runner, flow("a", "b", "b"), dialect, query, "repeats a key")


@pytest.mark.parametrize("case", ["j / (j - 1)", "a cell", "two rows for a cell", "a miss", "a long text"])
def test_max_errors_counts_as_the_engine_does(runner: Runner, dialect: str, query: Query, case: str) -> None:
    def capped(most: Any) -> list[Node]:
        return with_options(FAULTS[case][1], id="it", on_error="ignore", max_errors=most)

    summary = runner.folder / "summary.json"
    runner.run([*capped("100%"), PRINT], "--summary", str(summary)).succeeded()
    (node,) = (node for node in json.loads(summary.read_text())["nodes"] if node["id"] == "it")
    share = 100 * node["rows_ignored"] / node["rows_in"]
    for enough, too_few in [(node["rows_ignored"], node["rows_ignored"] - 1), (f"{share + 0.1}%", f"{share - 0.1}%")]:
        assert_same_rows(runner, capped(enough), dialect, query)
        assert_sql_fails(runner, capped(too_few), dialect, query, "max_errors")


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("float64", "1,250.50"),
        ("float64", "inf"),
        ("int64", "1_000"),
        ({"type": "int64", "thousands": ","}, "1,25"),
        ({"type": "float64", "decimal": ","}, "1.250"),
        ("date", "04.03.2024"),
        ("timestamp", "2024-03-04T06:00:00+01:00"),
    ],
)
def test_a_spelling_that_sql_might_misread_is_never_ignored(
    runner: Runner, dialect: str, query: Query, kind: Any, text: str
) -> None:
    nodes = with_options(parsed(kind, text), on_error="ignore")
    assert_sql_fails(runner, [*nodes, NO_ROWS], dialect, query, "all that the SQL reads")


@pytest.mark.parametrize(
    "nodes",
    [
        [T, sort("j"), aggregate("g", "first id")],
        [T, sort("j"), aggregate("b", "last id")],
        [T, sort("j"), aggregate("g", "group_concat id")],
        [T, sort("j"), sort("g", distinct=True)],
        [T, sort("j"), pivot(keys="b", values="id", on_error="ignore")],
        [T, pivot(values="d", aggregate="sum", **{"pass": "id"})],
        [
            T,
            sort("j", id="a"),
            table("r"),
            {
                "type": "lookup",
                "reference": "a",
                "on": "k",
                "columns": "id",
                "duplicates": "first",
                "on_error": "ignore",
            },
        ],
    ],
)
def test_a_tie_that_decides_the_result_fails(runner: Runner, dialect: str, query: Query, nodes: list[Node]) -> None:
    assert_sql_fails(runner, nodes, dialect, query, "rows that tie")


def test_a_tie_that_decides_nothing_passes(runner: Runner, dialect: str, query: Query) -> None:
    nodes = [T, {"type": "derive", "columns": {"v": "j == 1 ? 7 : id"}}, sort("j")]
    assert assert_same_rows(runner, [*nodes, aggregate([], "first v")], dialect, query) == [(7,)]
    assert_sql_fails(runner, [*nodes, aggregate([], "group_concat v")], dialect, query, "rows that tie")
