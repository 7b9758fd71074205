"""A row is stored as it was given, or else it is rejected."""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from flows import PRINT, Node, Runner, inline, sink, source
from servers import MariaDb, Postgres, Sqlite


def rejected(runner: Runner, into: Node, values: list[Any]) -> list[dict[str, str]]:
    nodes = [inline(["v"], [[value] for value in values]), into | {"id": "t"}, PRINT | {"from": "t.error"}]
    errors = runner.run(nodes).records()
    assert {row["error_code"] for row in errors} <= {"rejected"}
    return errors


@pytest.mark.parametrize(
    ("column", "fits", "changes"),
    [
        ("MONEY", "10.550", "10.555"),
        ("MONEY", "$1,000.25", "$1,000.255"),
        ("MONEY[]", "{1.25}", "{1.255}"),
        ("NUMERIC(50,2)", "1" * 45 + ".25", "1.255"),
        ("NUMERIC(5,-2)", "1200", "1250"),
        ("NUMERIC(2,4)", "0.0012", "0.00125"),
        ("TIME(0)", "01:02:03.0", "01:02:03.6"),
        ("TIME", "01:02:03.123456", "01:02:03.1234567"),
        ("TIME", "01:02", "2024-03-04 01:02"),
        ("TIME", "01:02", "01:02+03"),
        ("TIMETZ(1)", "01:02:03.5+02", "01:02:03.55+02"),
        ("INTERVAL(0)", "1.5 hours", "1500 milliseconds"),
        ("INTERVAL YEAR TO MONTH", "14 months", "1 year 3 days"),
        ("NUMERIC(5,1)[]", "{{1.50,NULL},{2,3}}", "{1.5,1.55}"),
        ("TENTHS[]", "{1.5}", "{1.55}"),
        ("REAL[]", "{0.1}", "{0.123456789012}"),
        ("VARCHAR(3)[]", '{abc,"\\"\\\\"}', '{"abc "}'),
        ("DATE[]", "{2024-03-04}", '{"2024-03-04 05:06"}'),
        ("TIMESTAMP(0)[]", '{"2024-03-04 05:06:07"}', '{"2024-03-04 05:06:07.6"}'),
        ("NAME", "a" * 63, "a" * 64),
    ],
)
def test_what_postgres_would_round_is_rejected(
    runner: Runner, postgres: Postgres, column: str, fits: str, changes: str
) -> None:
    postgres.execute(f"CREATE DOMAIN tenths AS NUMERIC(5,1); CREATE TABLE t (v {column})")
    errors = rejected(runner, sink(postgres, "t"), [fits, None, changes, fits])
    assert [(row["v"], row["error_column"]) for row in errors] == [(changes, "v")]
    assert postgres.rows("SELECT count(v), count(*) FROM t") == [(2, 3)]


def test_a_text_that_is_no_interval_costs_one_row(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE t (v INTERVAL(0))")
    assert [row["v"] for row in rejected(runner, sink(postgres, "t"), ["1 day", "soon", "2 days"])] == ["soon"]
    assert postgres.rows("SELECT sum(v) FROM t") == [("3 days",)]


@pytest.mark.parametrize(
    ("column", "fits", "changes"),
    [
        ("DECIMAL(50,2)", "1.250", "1.255"),
        ("TIME", "-101:02:03", "01:02:03.6"),
        ("TIME(3)", "01:02:03.125", "01:02:03.1255"),
    ],
)
def test_what_mariadb_would_round_is_rejected(
    runner: Runner, mariadb: MariaDb, column: str, fits: str, changes: str
) -> None:
    mariadb.execute(f"CREATE TABLE t (v {column})")
    assert [row["v"] for row in rejected(runner, sink(mariadb, "t"), [fits, changes])] == [changes]


def test_a_row_that_a_trigger_skips_is_rejected(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("""
        CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TABLE t (v INT);
        CREATE TRIGGER skip BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.v % 300 = 5) EXECUTE FUNCTION skip()""")
    errors = rejected(runner, sink(postgres, "t"), list(range(700)))
    assert [row["v"] for row in errors] == ["5", "305", "605"]
    assert "allow_skips" in errors[0]["error_message"]
    assert postgres.rows("SELECT count(*) FROM t") == [(697,)]
    assert rejected(runner, sink(postgres, "t", allow_skips=True), [5, 6]) == []


def test_rows_that_all_go_in_are_sent_once(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE t (v INT, id SERIAL)")
    assert rejected(runner, sink(postgres, "t"), list(range(1000))) == []
    assert postgres.rows("SELECT max(id) FROM t") == [(1000,)]


def test_a_row_that_sqlite_ignores_is_rejected(runner: Runner, sqlite: Sqlite) -> None:
    sqlite.execute("CREATE TABLE t (v INT UNIQUE ON CONFLICT IGNORE)")
    assert [row["error_line"] for row in rejected(runner, sink(sqlite, "t"), [1, 2, 1, 3])] == ["3"]


@pytest.mark.parametrize("on_error", ["ignore", "redirect"])
def test_a_sink_that_takes_no_row_fails_the_run(runner: Runner, database: Any, on_error: str) -> None:
    database.execute("CREATE TABLE t (n INT CHECK (n > 5)); INSERT INTO t VALUES (7)")
    rows, errors = inline(["n"], [[1], [2]]), PRINT | {"from": "t.error"}
    replace = sink(database, "t", id="t", mode="replace", on_error=on_error)
    runner.run([rows, replace, errors]).failed(1, "every row was rejected", "max_errors")
    assert database.rows("SELECT * FROM t") == [(7,)]
    runner.run([rows, replace | {"max_errors": "100%"}, errors]).succeeded()
    assert database.rows("SELECT * FROM t") == []


@pytest.mark.parametrize(
    "now", ["GETDATE()", "GETUTCDATE()", 'DATEADD("second", 1, GETDATE())', "(DT_DBTIMESTAMP)GETDATE()"]
)
def test_the_clock_gives_the_right_instant(runner: Runner, postgres: Postgres, now: str) -> None:
    postgres.execute("CREATE TABLE t (n INT, instant TIMESTAMPTZ, wall TIMESTAMP)")
    derive = {"type": "derive", "columns": {"instant": now, "wall": "GETDATE()"}}
    nodes = [inline(["n"], [[1]]), derive, {"type": "sort", "by": "wall"}, sink(postgres, "t")]
    runner.run(nodes, TZ="EAST-9").succeeded()
    hours_ahead = "round(extract(epoch FROM {} - now()) / 3600)"
    assert postgres.rows(f"SELECT {hours_ahead.format('instant')}, {hours_ahead.format('wall')} FROM t") == [(0, 9)]


def test_a_mix_of_clocks_is_refused_for_a_zoned_column(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE t (v TIMESTAMPTZ)")
    rows = inline(["v"], [["2024-03-04 05:06:07"], [None]], types={"v": "timestamp"})
    filled = {"type": "derive", "columns": {"v": "REPLACENULL(v, GETDATE())"}}
    runner.run([rows, filled, sink(postgres, "t")], TZ="EAST-9").failed(2, "GETUTCDATE()")
    runner.run([rows, filled, sink(postgres, "t")], TZ="UTC").succeeded()


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_sqlite_gives_a_text_past_its_nul(runner: Runner, sqlite: Sqlite, encoding: str) -> None:
    sqlite.execute(f"""
        PRAGMA encoding = '{encoding}'; CREATE TABLE t (v TEXT);
        INSERT INTO t VALUES ('é' || char(0) || '"b'), (char(0)), (char(1) || '"c"'), ('d'), (''), (NULL)""")
    read = runner.run([source(sqlite, query="SELECT rowid, v FROM t"), PRINT]).records()
    assert [row["v"] for row in read] == ['é\0"b', "\0", '\1"c"', "d", "", None]


def test_a_table_that_cannot_roll_back_is_left_alone(runner: Runner, mariadb: MariaDb) -> None:
    mariadb.execute("CREATE TABLE t (n INT CHECK (n > 5)) ENGINE = MyISAM; INSERT INTO t VALUES (7)")
    runner.run([inline(["n"], [[1]]), sink(mariadb, "t", mode="replace")]).failed(1, "MyISAM", "InnoDB")
    assert mariadb.rows("SELECT * FROM t") == [(7,)]


def test_a_zoned_time_keeps_its_instant(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE t (v TIMESTAMPTZ)")
    times = pa.array([1_709_528_767 * 10**9, 1_709_528_767 * 10**9 + 1], pa.timestamp("ns", "Asia/Tokyo"))
    pq.write_table(pa.table({"v": times}), runner.folder / "in.parquet")
    nodes = [{"type": "parquet_source", "path": "in.parquet"}, sink(postgres, "t", id="t"), PRINT | {"from": "t.error"}]
    assert [row["error_line"] for row in runner.run(nodes).records()] == ["2"]
    assert postgres.rows("SELECT v FROM t") == [("2024-03-04T05:06:07+00:00",)]


def test_a_created_table_keeps_a_zoned_instant(runner: Runner, postgres: Postgres) -> None:
    pq.write_table(
        pa.table({"v": pa.array([1_709_528_767_000], pa.timestamp("ms", "Asia/Tokyo"))}), runner.folder / "in.parquet"
    )
    runner.run([{"type": "parquet_source", "path": "in.parquet"}, sink(postgres, "t")]).succeeded()
    assert postgres.rows("SELECT v::timestamptz FROM t") == [("2024-03-04T05:06:07+00:00",)]
