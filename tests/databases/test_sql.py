"""The SQL that the runner prints: run on real databases."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb
import pytest
from flows import ODI_PIVOT, ODI_RESULT, ODI_ROWS, PRINT, Node, Runner, inline, sink, source
from servers import PASSWORD, Postgres
from sql_cases import CASES, LACKING, ORDERED, T, aggregate, pivot, sort, table, unpivot, write_tables
from sql_databases import DATABASE_ERRORS, NO_ROWS, Query, assert_same_rows


@pytest.mark.parametrize("case", CASES)
def test_sql_gives_the_rows_of_the_engine(runner: Runner, dialect: str, query: Query, case: str) -> None:
    if case in LACKING.get(dialect, ()):
        return runner.sql(CASES[case], dialect).failed(2, f"the {dialect} dialect has no way to say")
    found = assert_same_rows(runner, CASES[case], dialect, query)
    if case == "casts to text":
        assert [list(row) for row in found] == runner.run([*CASES[case], PRINT]).table()[1:]
    assert found or case == "no set"


def test_an_aggregate_without_keys_gives_a_row_for_no_input(runner: Runner, dialect: str, query: Query) -> None:
    nodes = [*ORDERED, NO_ROWS, aggregate([], "count s", "count_distinct s", "sum j", "first s", "group_concat s")]
    assert query(runner.sql(nodes, dialect).succeeded()) == [(0, 0, None, None, None)]


def test_odi_pivot_never_leaves_the_database(runner: Runner, postgres: Postgres) -> None:
    postgres.execute(ODI_ROWS + "INSERT INTO by_year VALUES (1999)")
    nodes = [source(postgres, table="SALES", order_by="YEAR"), ODI_PIVOT, sink(postgres, "BY_YEAR", mode="replace")]
    script = runner.sql([*nodes, sink(postgres, "copy")], "postgres").succeeded()
    assert postgres.tables() == {"sales", "by_year"}
    assert PASSWORD[:4] not in script
    (note,) = (line for line in script.splitlines() if line.startswith('-- "pivot_1"'))
    assert '"sorted" is not checked' in note
    postgres.execute(script)
    assert postgres.rows("SELECT * FROM by_year ORDER BY year") == ODI_RESULT
    assert postgres.rows('SELECT "Q4_SALES" FROM copy ORDER BY "YEAR"') == [("8.7",), ("7.6",)]

    postgres.execute("DROP TABLE copy; INSERT INTO sales VALUES (2013, 'Q4', 99)")
    with pytest.raises(DATABASE_ERRORS, match="duplicate_key"):
        postgres.execute(script)
    assert postgres.rows("SELECT * FROM by_year ORDER BY year") == ODI_RESULT


def test_a_query_keeps_its_values_and_its_tables(runner: Runner, postgres: Postgres) -> None:
    postgres.execute(ODI_ROWS)
    text = "SELECT year, sales -? AS s, '?\n' || ? FROM sales -- ?\nWHERE quarter = 'Q1';"
    nodes = [source(postgres, id="sales", query=text, bind=[-1, "${word}"], types={"s": "decimal(4,1)"}), sort("s")]
    nodes.append({"type": "derive", "columns": {"year": 'LEFT(year, 2) + "xx"'}})
    expected = [("20xx", "10.5", "?\nit's"), ("20xx", "11.5", "?\nit's")]
    assert postgres.rows(runner.sql(nodes, "postgres").succeeded().rstrip(";\n")) == expected
    assert [tuple(row) for row in runner.run([*nodes, PRINT]).table()[1:]] == expected


@pytest.mark.parametrize("read", ["sales", "all_sales"])
def test_a_script_reads_before_it_changes(runner: Runner, postgres: Postgres, read: str) -> None:
    postgres.execute(ODI_ROWS + "CREATE VIEW all_sales AS SELECT * FROM sales")
    first = {"type": "filter", "where": 'quarter == "Q1"', "id": "first"}
    nodes = [source(postgres, table=read, id="all"), first, sink(postgres, "sales", mode="replace")]
    postgres.execute(runner.sql([*nodes, sink(postgres, "copy") | {"from": "all"}], "postgres").succeeded())
    assert postgres.rows("SELECT (SELECT count(*) FROM sales), (SELECT count(*) FROM copy)") == [(2, 8)]


def test_a_child_is_emptied_before_its_parent(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("""CREATE TABLE parent (n INT PRIMARY KEY); CREATE TABLE child (n INT REFERENCES parent);
                        INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1)""")
    nodes = [
        inline(["n"], [[2]], types="int32"),
        *(sink(postgres, name, mode="replace") for name in ["parent", "child"]),
    ]
    postgres.execute(runner.sql(nodes, "postgres").succeeded())
    assert postgres.rows("SELECT * FROM parent, child") == [(2, 2)]


def test_a_replace_that_would_cascade_is_refused(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE parent (n INT PRIMARY KEY)")
    postgres.execute("CREATE TABLE child (n INT REFERENCES parent ON DELETE CASCADE)")
    nodes = [source(postgres, query="SELECT 2 AS n"), sink(postgres, "parent", mode="replace")]
    runner.sql(nodes, "postgres").failed(2, '"child"', "ON DELETE CASCADE")
    postgres.execute(runner.sql([*nodes, sink(postgres, "child", mode="replace")], "postgres").succeeded())
    assert postgres.rows("SELECT * FROM parent, child") == [(2, 2)]


@pytest.mark.parametrize("name", ["sqlite", "duckdb"])
def test_a_stand_in_is_read_before_it_is_replaced(runner: Runner, name: str) -> None:
    tables = write_tables(runner, 0)
    out = {"type": "odbc_sink", "connection": "DSN=nowhere", "table": "r", "mode": "replace"}
    script = runner.sql([table("r"), {"type": "filter", "where": "8 / (n + 1) > 2"}, out], name).succeeded()
    with closing(sqlite3.connect(":memory:") if name == "sqlite" else duckdb.connect()) as database:
        (database.executescript if name == "sqlite" else database.execute)(tables + script)
        assert database.execute("SELECT n, label FROM r ORDER BY n").fetchall() == [(0, "label 0"), (1, "label 1")]


@pytest.mark.parametrize(("kind", "value"), [("NUMERIC(5,1)", "10.55"), ("INT", "2.5"), ("VARCHAR(2)", "'ab '")])
def test_a_value_that_its_column_would_change_fails(runner: Runner, postgres: Postgres, kind: str, value: str) -> None:
    postgres.execute(f"CREATE TABLE target (x {kind})")
    nodes = [source(postgres, query=f"SELECT {value} AS x"), sink(postgres, "target")]
    runner.run(nodes).failed(1, "rejected")
    script = runner.sql(nodes, "postgres").succeeded()
    with pytest.raises(DATABASE_ERRORS, match=": rejected: "):
        postgres.execute(script)


def test_a_uuid_is_sorted_as_text_and_stored_as_it_was(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE a AS SELECT md5(n::text)::uuid AS id FROM generate_series(1, 9) n")
    postgres.execute("CREATE TABLE b (id UUID)")
    nodes = [source(postgres, table="a"), {"type": "filter", "where": 'LEFT(id, 1) > "1"'}, sort("id")]
    assert len(assert_same_rows(runner, nodes, "postgres", lambda sql: postgres.rows(sql.rstrip(";\n")))) == 8
    postgres.execute(runner.sql([*nodes, sink(postgres, "b")], "postgres").succeeded())
    assert postgres.rows("SELECT count(*) FROM a JOIN b USING (id)") == [(8,)]


def test_a_variable_of_a_connection_is_never_printed(runner: Runner) -> None:
    def sql(value: str) -> Any:
        out = {"type": "odbc_sink", "connection": "DSN=x;PWD=${env.KEY}", "table": "t"}
        return runner.call("sql", [inline(["a"], [[value]], id="it"), out], KEY="hunter2", SHOP="Harbour")

    assert "'Harbour'" in sql("${env.SHOP}").succeeded()
    refused = sql("it is ${env.KEY}")
    refused.failed(2, 'node "it"', "${env.KEY} is part of a connection string")
    assert "hunter2" not in refused.out + refused.err


def test_a_variable_is_followed_through_parameters(runner: Runner) -> None:
    out = {"type": "odbc_sink", "connection": "${database}", "table": "t"}
    command = runner.command("sql", [inline(["a"], [[1]]), {"type": "derive", "columns": {"b": "@[User::copy]"}}, out])
    package = Path(command[-1])
    parameters = {"database": "${env.DB}", "copy": "${database}"}
    package.write_text(json.dumps(json.loads(package.read_text()) | {"parameters": parameters}))
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | {"DB": "PWD=hunter2"})
    assert (done.returncode, done.stdout) == (2, "")
    assert "${env.DB} is part of a connection string" in done.stderr


def test_a_script_runs_in_one_database(runner: Runner, postgres: Postgres) -> None:
    postgres.execute(ODI_ROWS)
    elsewhere = sink(postgres, "t", id="out") | {"connection": "DSN=elsewhere"}
    runner.sql([source(postgres, table="sales"), elsewhere], "postgres").failed(2, 'node "out"', "one database")


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([T, pivot(values="d", id="it"), PRINT | {"from": "it.error"}], "error output"),
        ([T, aggregate("g", "first s") | {"id": "it"}], "first depends on the order"),
        ([T, sort("g", distinct=True, id="it")], "distinct depends on the order"),
        ([*ORDERED, pivot(values="d", input="runs", id="it")], '"runs"'),
        ([T, {"type": "pivot", "on": "k", "values": "d", "id": "it"}, PRINT], "come from the data"),
        ([T, {"type": "fill_down", "columns": "g", "id": "it"}], "fill_down"),
        ([T, unpivot(columns="s", types={"value": {"type": "date", "format": "%d/%m/%Y"}}, id="it")], '"format"'),
        ([inline(["a", "A"], [], id="it")], "only in case"),
        ([inline(["a"], [["x"]], types="int32", id="it")], "cannot convert"),
    ],
)
def test_what_sql_cannot_say_is_refused_by_name(runner: Runner, nodes: list[Node], words: str) -> None:
    write_tables(runner, 0)
    outcome = runner.sql(nodes, "sqlite")
    outcome.failed(2, 'node "it"', words)
    assert outcome.out == ""
