"""Runs that meet other sessions, or their own."""

import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import pytest
from flows import PRINT, Node, Runner, inline, sink, source
from servers import Postgres, Sqlite

ONE_ROW = inline(["n"], [[1]])


@contextmanager
def holding(postgres: Postgres, lock: str) -> Iterator[None]:
    command = [postgres.prefix / "bin/psql", "-XqAt"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=postgres.environment) as psql:
        assert psql.stdin and psql.stdout
        print(f"BEGIN; {lock}; SELECT 'held';", file=psql.stdin, flush=True)
        assert "held\n" in psql.stdout
        yield


@contextmanager
def running(runner: Runner, nodes: list[Node]) -> Iterator[subprocess.Popen[str]]:
    """A run that must succeed. One that hangs is ended."""
    command = ["timeout", "-sKILL", "30", *runner.command("run", nodes)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        yield process
        assert process.wait() == 0, process.communicate()[1]


def says(process: subprocess.Popen[str], words: str) -> bool:
    assert process.stderr
    return any(words in line for line in process.stderr)


@pytest.mark.parametrize("old_rows", [0, 1])
def test_of_two_replaces_at_once_the_later_stays(runner: Runner, postgres: Postgres, old_rows: int) -> None:
    postgres.execute(f"""
        CREATE FUNCTION passes(n INT) RETURNS BOOL RETURN n <> 1 OR pg_advisory_xact_lock(1) IS NOT NULL;
        CREATE TABLE t (n INT CHECK (passes(n))); INSERT INTO t SELECT 7 FROM generate_series(1, {old_rows})""")
    replace = sink(postgres, "t", mode="replace")
    replace["connection"] += ";pqopt={options=-cdefault_transaction_isolation=serializable}"
    with ExitStack() as runs, holding(postgres, "SELECT pg_advisory_xact_lock(1)"):
        runs.enter_context(running(runner, [ONE_ROW, replace]))
        postgres.wait_until("wait_event = 'advisory'")
        runs.enter_context(running(runner, [inline(["n"], [[2]]), replace]))
        postgres.wait_until("wait_event IN ('relation', 'transactionid') OR EXISTS (SELECT FROM t WHERE n = 2)")
    assert postgres.rows("SELECT n FROM t") == [(2,)]


def test_two_spellings_of_a_connection_share_a_transaction(runner: Runner, database: Any) -> None:
    database.execute("CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t VALUES (7)")
    replace = sink(database, "t", mode="replace")
    respelt = replace | {"connection": database.connection.replace("Driver=/", "DRIVER=//") + ";Description=again"}
    runner.run([ONE_ROW, replace, inline(["n"], [[2]]), respelt]).succeeded()
    assert database.rows("SELECT n FROM t ORDER BY n") == [(1,), (2,)]


def test_two_spellings_of_a_table_are_emptied_once(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE t (n INT)")
    runner.run(
        [ONE_ROW, sink(postgres, "t", mode="replace"), ONE_ROW, sink(postgres, "public.t", mode="replace")]
    ).succeeded()
    assert postgres.rows("SELECT n FROM t") == [(1,), (1,)]


def test_sessions_that_differ_stay_apart(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("DROP SCHEMA IF EXISTS other CASCADE; CREATE SCHEMA other")
    elsewhere = sink(postgres, "t") | {"connection": postgres.connection + ";pqopt={options=-csearch_path=other}"}
    runner.run([ONE_ROW, sink(postgres, "t"), inline(["n"], [[2]]), elsewhere]).succeeded()
    assert postgres.rows("SELECT a.n, b.n FROM public.t a, other.t b") == [(1, 2)]


def test_a_wait_for_our_own_lock_fails_the_run(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("CREATE TABLE t (n INT); INSERT INTO t VALUES (7)")
    replace = sink(postgres, "t", mode="replace")
    apart = replace | {"connection": postgres.connection + ";pqopt={options=-cwork_mem=5MB}"}
    runner.run([ONE_ROW, replace, apart]).failed(1, "a lock that it holds itself")
    assert postgres.rows("SELECT n FROM t") == [(7,)]


@pytest.mark.parametrize("role", ["table", "query", "sink"])
def test_a_wait_for_a_lock_is_told(runner: Runner, postgres: Postgres, role: str) -> None:
    postgres.execute("CREATE TABLE t (n INT)")
    nodes = {
        "table": [source(postgres, table="t"), PRINT],
        "query": [source(postgres, query="SELECT * FROM t"), PRINT],
        "sink": [ONE_ROW, sink(postgres, "t")],
    }
    with ExitStack() as runs, holding(postgres, "LOCK t IN SHARE MODE" if role == "sink" else "LOCK t"):
        assert says(runs.enter_context(running(runner, nodes[role])), "waiting for a lock in the database")


def test_a_slow_query_is_no_wait_for_a_lock(runner: Runner, postgres: Postgres) -> None:
    outcome = runner.run([source(postgres, query="SELECT 1 AS n FROM pg_sleep(4.5)"), PRINT])
    assert outcome.records() == [{"n": "1"}]
    assert "waiting" not in outcome.err


def test_a_wait_is_told_where_the_database_cannot_be_asked(runner: Runner, sqlite: Sqlite) -> None:
    sqlite.execute("CREATE TABLE t (n INT)")
    with ExitStack() as runs, closing(sqlite3.connect(sqlite.file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert says(runs.enter_context(running(runner, [ONE_ROW, sink(sqlite, "t")])), "may be waiting for a lock")
    assert sqlite.rows("SELECT n FROM t") == [(1,)]
