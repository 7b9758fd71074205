"""Runs printed SQL on PostgreSQL, SQLite and DuckDB, and compares it with the engine."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import duckdb
import pytest
from flows import PRINT, Node, Runner
from servers import Rows
from sql_cases import write_tables

Query = Callable[[str], Rows]
DATABASE_ERRORS = (sqlite3.Error, duckdb.Error, AssertionError)  # the last has what psql wrote
NO_ROWS: Node = {"type": "filter", "where": "FALSE"}


def comparable(value: Any) -> Any:
    """One spelling for a value, whichever database or the engine gave it."""
    if value is None:
        return "null"
    if isinstance(value, bool | int | float | Decimal) or value in ("true", "false"):
        value = {"true": 1, "false": 0}.get(value, value)
        return f"{float(value) + 0.0:.13g}"
    if isinstance(value, date):
        return str(value)
    for parse in (float, date.fromisoformat, datetime.fromisoformat):
        try:
            return comparable(parse(value))
        except ValueError:
            continue
    return repr(value)


@pytest.fixture(params=["postgres", "sqlite", "duckdb"])
def dialect(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def query(request: pytest.FixtureRequest, runner: Runner, dialect: str) -> Iterator[Query]:
    """Runs SQL on a database that holds the same tables as the runner's folder. Each test has a seed of its own."""
    script = write_tables(runner, sum(request.node.name.encode()))
    if dialect == "postgres":
        server = request.getfixturevalue("postgres")
        server.execute(script)
        yield lambda sql: server.rows(sql.rstrip(";\n"))
    else:
        with closing(sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect()) as database:
            (database.executescript if dialect == "sqlite" else database.execute)(script)
            yield lambda sql: database.execute(sql).fetchall()


def assert_same_rows(runner: Runner, nodes: list[Node], dialect: str, query: Query) -> Rows:
    sql = runner.sql(nodes, dialect).succeeded()
    expected = runner.run([*nodes, PRINT]).table()[1:]
    found = query(sql)
    arrange: Any = sorted if "the rows come in any order" in sql else list
    assert arrange([*map(comparable, row)] for row in found) == arrange([*map(comparable, row)] for row in expected), (
        sql
    )
    return found


def assert_sql_fails(runner: Runner, nodes: list[Node], dialect: str, query: Query, words: str) -> None:
    sql = runner.sql(nodes, dialect).succeeded()
    with pytest.raises(DATABASE_ERRORS, match=words):
        query(sql)
