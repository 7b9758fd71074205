"""The dialects for which no database is at hand: their SQL is parsed, and read for what each one needs."""

from typing import Any

import pytest
import sqlglot
from flows import ODI_ROWS, PRINT, Node, Runner, inline, sink, source
from servers import Postgres
from sql_cases import CASES, LACKING, derive, sort, write_tables
from sql_faults import FAULTS

GRAMMARS = {"ansi": "", "sqlserver": "tsql", "oracle": "oracle", "snowflake": "snowflake"}


def parsed(runner: Runner, nodes: list[Node], name: str) -> list[Any]:
    return [each for each in sqlglot.parse(runner.sql(nodes, name).succeeded(), read=GRAMMARS[name]) if each]


def in_one_line(runner: Runner, nodes: list[Node], name: str) -> str:
    write_tables(runner, 0)
    assert parsed(runner, nodes, name)
    return " ".join(runner.sql(nodes, name).out.split())


@pytest.mark.parametrize("name", GRAMMARS)
def test_every_case_parses(runner: Runner, name: str) -> None:
    write_tables(runner, 0)
    nowhere = {"type": "odbc_sink", "connection": "DSN=nowhere", "table": "a.b", "mode": "replace"}
    for case, nodes in CASES.items():
        if case in LACKING[name]:
            runner.sql([*nodes, PRINT, nowhere], name).failed(2, "no way to say")
        else:
            kinds = [each.key for each in parsed(runner, [*nodes, PRINT, nowhere], name)]
            assert [kinds[0], *kinds[-3:]] == ["select", "delete", "insert", "commit"], case


@pytest.mark.parametrize("name", GRAMMARS)
def test_every_fault_raises_an_error(runner: Runner, name: str) -> None:
    write_tables(runner, 0)
    for case, (code, nodes) in FAULTS.items():
        if name == "ansi" and case.startswith("REPLICATE"):
            continue
        (statement,) = parsed(runner, nodes, name)
        steps = {step.alias: step.this for step in statement.ctes}
        assert any(
            f'": {code}: ' in str(text) for text in steps["faults"].find_all(sqlglot.exp.Literal, sqlglot.exp.National)
        ), case
        assert steps["checked"].left.args["where"].find(sqlglot.exp.Cast).this.name == "fault", case
        assert statement.args["from_"].name == "checked", case


@pytest.mark.parametrize("name", ["sqlserver", "oracle", "snowflake"])
def test_reshapes_are_native_where_that_means_the_same(runner: Runner, name: str) -> None:
    def native(case: str) -> list[bool]:
        return [each.unpivot for each in parsed(runner, CASES[case], name)[0].find_all(sqlglot.exp.Pivot)]

    write_tables(runner, 0)
    assert native("pivot") == native("pivot of sorted rows") == native("pivot on numbers") == [False]
    assert native("unpivot dropping nulls") == [True]
    assert native("unpivot") == ([] if name == "sqlserver" else [True])
    assert native("pivot with fill") == native("unpivot of groups") == []


@pytest.mark.parametrize(
    ("name", "expression", "sql"),
    [
        ("sqlserver", "(DT_WSTR,30)at", "FORMAT(CAST([at] AS DATETIME2(6)), 'yyyy-MM-dd HH:mm:ss.FFFFFF', 'en-US')"),
        ("sqlserver", "(DT_WSTR,30)day", "CONVERT(NVARCHAR(10), [day], 23)"),
        ("sqlserver", "(DT_WSTR,30)f", "FORMAT([f], 'R', 'en-US')"),
        ("sqlserver", "j / 3000000000", "CAST([j] AS BIGINT) / CAST(3000000000 AS BIGINT)"),
        ("sqlserver", "j / -0x80000000", "CAST([j] AS BIGINT) / CAST(-2147483648 AS BIGINT)"),
        ("sqlserver", "s", "CAST([s] AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2 AS [s]"),
        (
            "oracle",
            'REPLACENULL(s, "") + g',
            """OR (1 = 1)) AND "g" IS NOT NULL THEN COALESCE("s", '') || "g" END""",
        ),
        ("oracle", 'TRIM(s) + "x"', """CASE WHEN "s" IS NOT NULL THEN TRIM("s") || 'x' END"""),
        ("oracle", "LEN(TRIM(s))", """LENGTH(CASE WHEN "s" IS NOT NULL THEN '.' || TRIM("s") END) - 1"""),
        ("oracle", 's != ""', """CASE WHEN "s" IS NOT NULL THEN '.' || "s" END <> ('.' || '')"""),
        ("oracle", "ISNULL(LEFT(s, 0))", """CASE WHEN "s" IS NOT NULL THEN 1 ELSE 0 END = 0"""),
        ("oracle", 'DATEPART("hour", at)', 'EXTRACT(HOUR FROM CAST("at" AS TIMESTAMP))'),
        ("oracle", 'DATEPART("second", at)', 'EXTRACT(SECOND FROM CAST("at" AS TIMESTAMP))'),
        ("oracle", 'DATEADD("ms", 1, at)', 'CAST("at" AS TIMESTAMP) + 1 * INTERVAL'),
    ],
)
def test_an_expression_allows_for_the_database(runner: Runner, name: str, expression: str, sql: str) -> None:
    assert sql in in_one_line(runner, derive(expression), name)


def test_snowflake_joins_only_nulls_to_null(runner: Runner) -> None:
    cell = {"value": "s", "aggregate": "group_concat"}
    nodes = [inline(["s"], [[None]]), {"type": "aggregate", "keys": [], "columns": cell}]
    assert 'CASE WHEN COUNT("s") > 0 THEN LISTAGG("s", \',\')' in in_one_line(runner, nodes, "snowflake")


@pytest.mark.parametrize(
    ("query", "is_limited"),
    [
        ("SELECT year FROM sales ORDER BY year -- last", True),
        ("SELECT year FROM sales ORDER BY year OFFSET 1 ROWS", True),
        ("SELECT 'ORDER BY' AS a, RANK() OVER (ORDER BY year) AS b FROM sales", False),
    ],
)
def test_sql_server_orders_a_step_only_with_an_offset(
    runner: Runner, postgres: Postgres, query: str, *, is_limited: bool
) -> None:
    postgres.execute(ODI_ROWS)
    (statement,) = parsed(runner, [source(postgres, query=query)], "sqlserver")
    assert len(list(statement.find_all(sqlglot.exp.Offset))) == is_limited


@pytest.mark.parametrize("name", ["sqlserver", "oracle"])
def test_the_steps_of_a_query_join_the_outer_with(runner: Runner, postgres: Postgres, name: str) -> None:
    postgres.execute(ODI_ROWS)
    text = "/* ( */ with a (y) AS (SELECT year FROM sales), b AS (SELECT y, ')' AS z FROM a) -- ,\nSELECT y FROM b"
    (statement,) = parsed(runner, [source(postgres, query=text, id="q")], name)
    assert len(list(statement.find_all(sqlglot.exp.With))) == 1
    assert [step.alias for step in statement.ctes] == ["a", "b", "q_query"]
    twice = [source(postgres, query=text, id="p"), source(postgres, query=text, id="q")]
    runner.sql([*twice, {"type": "union", "from": ["p", "q"]}], name).failed(2, 'defines "a"', "rename it")


def test_sql_server_collates_a_uuid_as_text(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE things (id UUID)")
    (statement,) = parsed(runner, [source(postgres, table="things"), sort("id")], "sqlserver")
    assert {each.this.key for each in statement.find_all(sqlglot.exp.Collate)} == {"cast"}


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("ansi", ["START", "CREATE", "DELETE", "INSERT", "DROP", "COMMIT"]),
        ("sqlserver", ["SET", "BEGIN", "WITH", "DELETE", "INSERT", "DROP", "COMMIT"]),
        ("oracle", ["CREATE", "COMMIT", "SET", "DELETE", "INSERT", "COMMIT", "DROP"]),
        ("snowflake", ["CREATE", "BEGIN", "DELETE", "INSERT", "COMMIT", "DROP"]),
    ],
)
def test_a_temporary_table_ends_no_transaction(
    runner: Runner, postgres: Postgres, name: str, starts: list[str]
) -> None:
    postgres.execute(ODI_ROWS)
    script = runner.sql([source(postgres, table="sales"), sink(postgres, "sales", mode="replace")], name).succeeded()
    assert [statement.split()[0] for statement in script.split("\n\n", 1)[1].split(";")[:-1]] == starts
