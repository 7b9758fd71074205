"""What takes a real server: exact types, secrets, memory, and connections that break."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from flows import ODI_PIVOT, ODI_RESULT, ODI_ROWS, PRINT, Node, Runner, inline, sink, source
from servers import PASSWORD, Postgres


def test_odi_pivot_from_table_to_table(runner: Runner, postgres: Postgres) -> None:
    postgres.execute(ODI_ROWS)
    runner.run([source(postgres, table="SALES", order_by="YEAR"), ODI_PIVOT, sink(postgres, "BY_YEAR")]).succeeded()
    assert postgres.rows("SELECT * FROM by_year ORDER BY year") == ODI_RESULT


def test_a_number_without_a_scale_is_exact_text(runner: Runner, postgres: Postgres) -> None:
    numbers = ["1.250", "1.5", "0." + "123456789" * 50, "NaN"]
    postgres.execute("CREATE TABLE t (n NUMERIC); INSERT INTO t VALUES " + ", ".join(f"('{n}')" for n in numbers))
    assert [row["n"] for row in runner.run([source(postgres, table="t"), PRINT]).records()] == numbers
    runner.run([source(postgres, table="t"), {"type": "sort", "by": "n"}, PRINT]).failed(2, '"types"')
    typed = source(postgres, table="t", types={"n": "decimal(5,3)"}, on_error="ignore")
    assert [row["n"] for row in runner.run([typed, PRINT]).records()] == ["1.250", "1.500", "0.123", None]


def test_what_the_driver_would_change_arrives_as_it_is(runner: Runner, postgres: Postgres) -> None:
    values = {
        "'2024-01-01 00:00:00.5+02'::timestamptz": "2023-12-31 22:00:00.5",
        "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "'01:02:03.000004'::time": "01:02:03.000004",
        "0.1::real": "0.1",
        "'NaN'::float8": "NaN",
        "'-Infinity'::float8": "-inf",
        "'a'::char(3)": "a  ",
        "repeat('x', 300)::varchar": "x" * 300,
        "ARRAY[1, 2]": "{1,2}",
    }
    read = runner.run([source(postgres, query="SELECT " + ", ".join(values) + " -- the end"), PRINT])
    assert read.table()[1] == list(values.values())


def test_types_convert_the_value_or_rescue_its_text(runner: Runner, postgres: Postgres) -> None:
    query = "SELECT DATE '2024-03-04' AS a, true AS b, DATE 'infinity' AS c, 1.50 AS d"
    types = {"a": {"type": "string", "format": "%d/%m/%Y"}, "b": "int32", "c": "string", "d": "float64"}
    read = runner.run([source(postgres, query=query, types=types), PRINT])
    assert read.table()[1] == ["04/03/2024", "1", "infinity", "1.5"]


def test_a_date_that_we_cannot_hold_is_an_error_row(runner: Runner, postgres: Postgres) -> None:
    dates = ["0044-03-15 BC", "infinity", "12345-01-01"]
    query = f"SELECT unnest('{{2024-01-01,{','.join(dates)}}}'::date[]) AS d"
    errors = runner.run([source(postgres, query=query, id="q"), PRINT | {"from": "q.error"}]).records()
    assert [(row["d"], row["error_line"]) for row in errors] == list(zip(dates, "234", strict=True))


@pytest.mark.parametrize(
    ("column", "fits", "changes"),
    [
        ("NUMERIC(5,1)", "10.50", "10.55"),
        ("INT", "3.0", "2.6"),
        ("VARCHAR(3)", "ab ", "abc "),
        ("TEXT", "ab", "a\0b"),
        ("REAL", "0.1", "0.123456789012"),
        ("FLOAT8", "0.1", "9007199254740993"),
        ("DATE", "2024-01-02", "2024-01-02 03:04:05"),
        ("DATE", "4 Mar 2024", "04/03/2024"),
        ("TIMESTAMP(0)", "2024-01-02 03:04:05", "2024-01-02 03:04:05.6"),
    ],
)
def test_a_value_that_would_change_is_rejected(
    runner: Runner, postgres: Postgres, column: str, fits: str, changes: str
) -> None:
    postgres.execute(f"CREATE TABLE t (v {column})")
    nodes = [inline(["v"], [[fits], [changes]]), sink(postgres, "t", id="t"), PRINT | {"from": "t.error"}]
    errors = runner.run(nodes).records()
    assert [(row["v"], row["error_code"], row["error_column"]) for row in errors] == [(changes, "rejected", "v")]
    assert postgres.rows("SELECT count(v) FROM t") == [(1,)]


@pytest.mark.parametrize("driver", ["psqlodbca.so", "psqlodbcw.so"])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_text_rests_on_no_encoding(runner: Runner, postgres: Postgres, driver: str, locale: str) -> None:
    postgres.execute("DROP DATABASE IF EXISTS latin; CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    latin = {"connection": postgres.connect_by(driver, "latin")}
    nodes = [inline(["größe"], [["é"], ["🙂"]]), sink(postgres, "t", on_error="ignore") | latin]
    runner.run(nodes, LC_ALL=locale).succeeded()
    read = runner.run([source(postgres, query="SELECT *, ascii(größe) FROM t") | latin, PRINT], LC_ALL=locale)
    assert read.table() == [["größe", "ascii"], ["é", "233"]]


def test_a_table_in_a_schema_and_one_with_a_dot(runner: Runner, postgres: Postgres) -> None:
    runner.run([inline(["n"], [[1]]), sink(postgres, "public.a"), sink(postgres, 'public."b.""c"')]).succeeded()
    assert postgres.tables() == {"a", 'b."c'}


def test_a_deferred_constraint_stops_every_commit(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE t (n INT UNIQUE DEFERRABLE INITIALLY DEFERRED)")
    other = sink(postgres, "other") | {"connection": postgres.connection + ";pqopt={options=-cwork_mem=5MB}"}
    nodes = [inline(["n"], [[1], [1]]), other, sink(postgres, "t"), {"type": "csv_sink", "path": "out.csv"}]
    runner.run(nodes).failed(1, 'cannot commit table "t"', "duplicate key")
    assert postgres.tables() == {"t"}
    assert not (runner.folder / "out.csv").exists()


def test_a_fault_of_the_table_is_not_blamed_on_rows(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE VIEW t AS SELECT 1 AS n")
    runner.run([inline(["n"], [[1]]), sink(postgres, "t", on_error="ignore")]).failed(1, "cannot insert into view")


def test_validate_reads_no_rows_and_leaves_sinks_alone(runner: Runner, postgres: Postgres) -> None:
    nowhere = sink(postgres, "t") | {"connection": "Driver=/no/such/driver.so"}
    nodes = [source(postgres, query="SELECT 1 / (n - 1) AS n FROM generate_series(1, 2) n"), nowhere]
    runner.call("validate", nodes).succeeded()
    runner.call("validate", [*nodes, {"type": "sort", "by": "m"}]).failed(2, '"m"')


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("psqlodbcw.so", "nosuch.so", ["ODBC driver", "nosuch.so"]),
        (";Database", "/elsewhere;Database", ["cannot connect", "elsewhere"]),
        ("Database=postgres", "Database=nosuch", ["cannot connect", '"nosuch" does not exist']),
        ("UID=tester", "UID=stranger", ["cannot connect", "password authentication failed"]),
        ("Database=postgres", "Database={pa55;w}}rd}", ['"***" does not exist']),
    ],
)
def test_a_wrong_connection_is_explained_without_secrets(
    runner: Runner, postgres: Postgres, old: str, new: str, words: list[str]
) -> None:
    summary = runner.folder / "summary.json"
    wrong = source(postgres, table="t") | {"connection": postgres.connection.replace(old, new)}
    outcome = runner.run([wrong, PRINT], "--log-level=trace", f"--summary={summary}")
    outcome.failed(1, *words)
    assert json.loads(summary.read_text())["status"] == "failed"
    assert PASSWORD[:4] not in outcome.err + summary.read_text()


def test_a_misplaced_connection_is_not_quoted(runner: Runner, postgres: Postgres) -> None:
    outcome = runner.run([source(postgres, table="t") | {"connection": [postgres.connection]}, PRINT])
    outcome.failed(2, "connection string")
    assert PASSWORD[:4] not in outcome.err


@pytest.mark.parametrize("on_error", ["fail", "ignore"])
def test_a_sink_that_loses_its_connection_commits_nothing(runner: Runner, postgres: Postgres, on_error: str) -> None:
    postgres.execute("""
        CREATE FUNCTION survives(n INT) RETURNS BOOL RETURN n < 4000 OR pg_terminate_backend(pg_backend_pid());
        CREATE TABLE t (n INT CHECK (survives(n))); INSERT INTO t VALUES (7)""")
    nodes = [inline(["n"], [[n] for n in range(5000)]), sink(postgres, "t", mode="replace", on_error=on_error)]
    runner.run(nodes).failed(1, 'table "t"', "connection was lost")
    assert postgres.rows("SELECT * FROM t") == [(7,)]


@pytest.mark.parametrize(
    ("mishap", "words"),
    [("pg_terminate_backend(pg_backend_pid())", "connection was lost"), ("n / (n - 5000) = 0", "division by zero")],
)
def test_a_query_that_breaks_off_fails_the_run(runner: Runner, postgres: Postgres, mishap: str, words: str) -> None:
    query = f"SELECT n FROM generate_series(1, 9000) n WHERE CASE WHEN n = 5000 THEN {mishap} ELSE true END"
    runner.run([source(postgres, query=query), sink(postgres, "t")]).failed(1, words)
    assert postgres.tables() == set()


def test_a_signal_cancels_the_query(runner: Runner, postgres: Postgres) -> None:
    command = runner.command("run", [source(postgres, query="SELECT 1 AS n FROM pg_sleep(40)"), sink(postgres, "t")])
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        postgres.wait_until("wait_event = 'PgSleep'")
        process.terminate()
        assert "stopped" in process.communicate()[1]
    assert process.returncode == 128 + signal.SIGTERM
    assert postgres.rows("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == []
    assert postgres.tables() == set()


def peak_megabytes(runner: Runner, nodes: list[Node]) -> float:
    command = runner.command("run", nodes, "--quiet", "--threads=2")
    peak = 0
    with subprocess.Popen(command) as process:
        # The peak that wait4 reports may be that of this process, from which the runner was forked.
        while process.poll() is None:
            with Path(f"/proc/{process.pid}/status").open() as status:
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.005)
    assert process.returncode == 0
    return peak / 1024


@pytest.mark.parametrize(("rows", "width"), [(400_000, 250), (1000, 200_000)])
def test_the_result_is_never_held_whole(runner: Runner, postgres: Postgres, rows: int, width: int) -> None:
    def reading(count: int) -> list[Node]:
        query = f"SELECT repeat('x', {width})::bytea FROM generate_series(1, {count})"
        return [source(postgres, query=query), {"type": "aggregate", "keys": [], "columns": counted}, discard]

    counted = {"value": "repeat", "aggregate": "count"}
    discard = {"type": "csv_sink", "path": os.devnull}
    assert peak_megabytes(runner, reading(rows)) < peak_megabytes(runner, reading(rows // 4)) + 30
