"""SQL Server's ways, through the real FreeTDS driver and a stand-in for the server."""

from datetime import UTC, datetime, timedelta
from typing import Any

import pytest
import tds
from flows import PRINT, Runner, inline, sink, source
from sql_server import Row, SqlServer, Table

DIVISION = tds.message(8134, "Divide by zero error encountered.")


def rejected_values(runner: Runner, server: SqlServer, values: list[Any]) -> list[str]:
    nodes = [inline(["v"], [[value] for value in values]), sink(server, "t", id="t"), PRINT | {"from": "t.error"}]
    errors = runner.run(nodes).records()
    assert {row["error_code"] for row in errors} <= {"rejected"}
    return [row["v"] for row in errors]


@pytest.mark.parametrize(("column", "value"), [("int", 1), ("nvarchar(max)", "a")])
@pytest.mark.parametrize("count", [0, 1, 5, 16, 1000])
@pytest.mark.parametrize("when", ["breaks_off", "then_raises"])
def test_an_error_after_some_rows_fails_the_run(
    runner: Runner, sql_server: SqlServer, column: str, value: Any, count: int, when: str
) -> None:
    sql_server.tables["t"] = Table({"v": column}, [(value,)] * count, **{when: DIVISION})
    runner.run([source(sql_server, table="t"), {"type": "csv_sink", "path": "out.csv"}]).failed(1, "Divide by zero")
    assert not (runner.folder / "out.csv").exists()


def test_counts_and_remarks_before_the_rows_are_passed_over(runner: Runner, sql_server: SqlServer) -> None:
    before = tds.message(0, "starting", 0) + tds.done(tds.DONE_IN_PROC, tds.MORE, 9) * 2
    sql_server.tables["t"] = Table({"n": "int"}, [(1,), (2,)], before_rows=before)
    assert runner.run([source(sql_server, table="t"), PRINT]).table() == [["n"], ["1"], ["2"]]


@pytest.mark.parametrize("beside", ["nvarchar(5)", "nvarchar(max)"])
def test_a_real_keeps_its_shortest_spelling(runner: Runner, sql_server: SqlServer, beside: str) -> None:
    sql_server.tables["t"] = Table({"r": "real", "s": beside}, [(r, "") for r in (0.1, 19.99, 16777215, None, 1e-30)])
    read = runner.run([source(sql_server, table="t"), PRINT]).records()
    assert [row["r"] for row in read] == ["0.1", "19.99", "16777215", None, "1e-30"]


@pytest.mark.parametrize("column", ["datetime2(7)", "datetimeoffset(7)"])
def test_a_seventh_decimal_is_read_and_written(runner: Runner, sql_server: SqlServer, column: str) -> None:
    spelt = {
        "2024-03-04 05:06:07.1234567": "2024-03-04 05:06:07.1234567",
        "2024-03-04 05:06:07.5000000": "2024-03-04 05:06:07.5",
        "0001-01-01 00:00:00.0000001": "0001-01-01 00:00:00.0000001",
        "9999-12-31 11:59:59.9999999": "9999-12-31 11:59:59.9999999",
        None: None,
    }
    sql_server.tables = {"t": Table({"v": column}, [(held,) for held in spelt]), "copy": Table({"v": column})}
    read = runner.run([source(sql_server, table="t"), sink(sql_server, "copy"), PRINT]).records()
    assert [row["v"] for row in read] == list(spelt.values())
    assert sql_server.tables["copy"].rows == [(value,) for value in spelt.values()]

    typed = source(sql_server, table="t", types={"v": "timestamp"})
    runner.run([typed, PRINT]).failed(1, "finer than a microsecond")
    cut = runner.run([typed | {"on_error": {"truncation": "ignore"}}, PRINT])
    assert cut.records()[0] == {"v": "2024-03-04 05:06:07.123456"}


@pytest.mark.parametrize(
    ("column", "fits", "changes"),
    [
        ("smalldatetime", "2024-03-04 05:06:00", "2024-03-04 05:06:30"),
        ("datetime", "2024-03-04 05:06:07.997", "2024-03-04 05:06:07.999"),
        ("datetime", "1960-03-04 05:06:07.003", "1960-03-04 05:06:07.005"),
        ("datetime2(2)", "2024-03-04 05:06:07.12", "2024-03-04 05:06:07.123"),
        ("datetime2(7)", "2024-03-04 05:06:07.1234567", "2024-03-04 05:06:07.12345678"),
        ("time(0)", "05:06:07.000", "05:06:07.6"),
        ("time(7)", "05:06:07.1234567", "05:06:07.12345678"),
        ("time(7)", "05:06", "2024-03-04 05:06"),
        ("varchar(20)", "é€", "日本"),
        ("varchar(max)", "é€", "Łódź"),
    ],
)
def test_a_value_that_would_change_is_rejected(
    runner: Runner, sql_server: SqlServer, column: str, fits: str, changes: str
) -> None:
    sql_server.tables["t"] = Table({"v": column})
    assert rejected_values(runner, sql_server, [fits, changes]) == [changes]
    assert sql_server.tables["t"].rows == [(fits,)]


@pytest.mark.parametrize(("page", "lacking"), [("1250", ["日本", "à"]), ("932", ["Łódź", "à"]), ("65001", [])])
def test_the_code_page_is_the_columns(runner: Runner, sql_server: SqlServer, page: str, lacking: list[str]) -> None:
    sql_server.tables["t"] = Table({"v": "varchar(20)"}, code_page=page)
    assert rejected_values(runner, sql_server, ["a", "Łódź", "日本", "à"]) == lacking


def test_a_text_that_the_server_finds_too_long_costs_one_row(runner: Runner, sql_server: SqlServer) -> None:
    def too_long(row: Row) -> bytes:
        return tds.message(2628, "String or binary data would be truncated.") * (len(row[0].encode("utf-16-le")) > 6)

    sql_server.tables["t"] = Table({"v": "nvarchar(3)"}, refuses=too_long)
    assert rejected_values(runner, sql_server, ["a", "🙂🙂", "b", "c"]) == ["🙂🙂"]
    assert sql_server.tables["t"].rows == [("a",), ("b",), ("c",)]


def test_a_row_that_the_server_skips_is_rejected(runner: Runner, sql_server: SqlServer) -> None:
    sql_server.tables["t"] = Table({"v": "int"}, skips=lambda row: row == ("2",))
    assert rejected_values(runner, sql_server, [1, 2, 3]) == ["2"]
    assert sql_server.tables["t"].rows == [("1",), ("3",)]


def test_an_identity_column_is_not_blamed_on_rows(runner: Runner, sql_server: SqlServer) -> None:
    error = tds.message(544, "Cannot insert explicit value for identity column when IDENTITY_INSERT is set to OFF.")
    sql_server.tables["t"] = Table({"n": "int"}, [(7,)], refuses=lambda _: error)
    lenient = sink(sql_server, "t", mode="replace", on_error="ignore", max_errors="100%")
    runner.run([inline(["n"], [[1], [2]]), lenient]).failed(1, 'cannot write to table "t"', "IDENTITY_INSERT")
    assert sql_server.tables["t"].rows == [(7,)]


def test_a_long_text_is_not_sent_as_ntext(runner: Runner, sql_server: SqlServer) -> None:
    sql_server.tables["t"] = Table({"v": "nvarchar(max)"})
    texts = ["a", "é🙂" * 3000, "b" * 2000]
    assert rejected_values(runner, sql_server, texts) == []
    assert sql_server.tables["t"].rows == [(text,) for text in texts]


@pytest.mark.parametrize("flags", [[], ["--memory=1MB", "--batch-rows=7"]])
def test_a_source_does_not_wait_for_our_own_changes(runner: Runner, sql_server: SqlServer, flags: list[str]) -> None:
    old = [(f"old {n}",) for n in range(100)]
    sql_server.tables["t"] = Table({"v": "nvarchar(9)"}, old.copy())
    replace = sink(sql_server, "t", mode="replace")
    runner.run([inline(["v"], [["new"]]), replace, source(sql_server, table="t"), replace], *flags).succeeded()
    assert sql_server.tables["t"].rows == [("new",), *old]


def test_getdate_is_the_right_instant_in_a_datetimeoffset(runner: Runner, sql_server: SqlServer) -> None:
    sql_server.tables["t"] = Table({"n": "int", "v": "datetimeoffset(7)"})
    now = {"type": "derive", "columns": {"v": "GETDATE()"}}
    runner.run([inline(["n"], [[1]]), now, sink(sql_server, "t")], TZ="EAST-9").succeeded()
    written = datetime.fromisoformat(sql_server.tables["t"].rows[0][1]).replace(tzinfo=UTC)
    assert abs(datetime.now(UTC) - written) < timedelta(hours=1)
