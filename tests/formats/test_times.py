"""Timestamps with a zone, or in another unit than the microsecond."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NEW_YORK = "America/New_York"


def times(texts, unit="us", zone=None):
    """With a zone, the texts are those of UTC."""
    return pa.array(texts).cast(pa.timestamp(unit)).cast(pa.timestamp(unit, zone))


ROW = pa.table(
    {
        "evening": times(["2024-03-05 01:00:00"], zone=NEW_YORK),
        "before_spring": times(["2024-03-09 17:00:00"], "ms", NEW_YORK),
        "second_half_past_one": times(["2024-11-03 06:30:00"], zone=NEW_YORK),
        "india": times(["2024-03-05 01:00:00"], "ms", "+05:30"),
        "utc": times(["2024-03-05 01:00:00"], zone="UTC"),
        "plain": times(["2024-03-05 01:00:00"]),
        "millis": times(["2024-03-05 01:00:00.123"], "ms"),
        "nanos": times(["1969-12-31 23:59:59.999999999"], "ns"),
        "zoned_nanos": times(["2024-03-05 01:00:00.000000001"], "ns", NEW_YORK),
        "missing": times([None], zone=NEW_YORK),
    }
)


def run(rowturn, table, *nodes, sink="-", **options):
    pq.write_table(table, "in.parquet")
    return rowturn.copy("in.parquet", sink, through=nodes, **options)


def result(rowturn, table, *nodes, **options):
    run(rowturn, table, *nodes, sink="out.parquet", **options)
    return pq.read_table("out.parquet")


def derived(expression):
    return {"type": "derive", "columns": {"x": expression}}, {"type": "select", "columns": "x"}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("evening", "2024-03-04 20:00:00.000000-0500"),
        ("DAY(evening)", "4"),
        ('DATEPART("minute", india)', "30"),
        ("(DT_DBDATE)evening", "2024-03-04"),
        ("(DT_DBTIMESTAMP)evening", "2024-03-04 20:00:00"),
        ("(DT_DBTIMESTAMP)zoned_nanos", "2024-03-04 20:00:00.000000001"),
        ("(DT_WSTR,40)india", "2024-03-05 06:30:00.000+0530"),
        ("YEAR(nanos)", "1969"),
        ('DATEPART("ms", nanos)', "999"),
        ("ISNULL(nanos)", "false"),
        ("evening == utc && india == evening && utc == plain && millis > utc", "true"),
        ("zoned_nanos > evening", "true"),
        ('evening == "2024-03-04 20:00" && evening == "2024-03-05T01:00Z"', "true"),
        ('evening == (DT_DBTIMESTAMP)"2024-03-04 20:00" && evening == (DT_DBTIMESTAMP)"2024-03-05T01:00Z"', "true"),
        ('evening < (DT_DBDATE)"2024-03-05"', "true"),
        ('evening < DATEADD("day", -1, GETUTCDATE())', "true"),
        ('nanos > "1969-12-31 23:59:59.999999998" && nanos < "9999-12-31"', "true"),
        ('DATEADD("day", 1, before_spring)', "2024-03-10 12:00:00.000000-0400"),
        ('DATEADD("hour", 24, before_spring)', "2024-03-10 13:00:00.000000-0400"),
        ('DATEADD("day", 1, DATEADD("minute", -570, before_spring))', "2024-03-10 03:30:00.000000-0400"),
        ('DATEADD("day", 0, second_half_past_one)', "2024-11-03 01:30:00.000000-0500"),
        ('DATEADD("month", 1, nanos)', "1970-01-31 23:59:59.999999999"),
        ('DATEDIFF("hour", before_spring, "2024-03-10 12:00")', "23"),
        ('DATEDIFF("day", evening, before_spring)', "5"),
        ('DATEDIFF("day", evening, utc)', "0"),
        ('DATEDIFF("second", nanos, "1970-01-01")', "1"),
        ('REPLACENULL(missing, "2024-07-01")', "2024-07-01 00:00:00.000000-0400"),
        ("REPLACENULL(missing, zoned_nanos)", "2024-03-04 20:00:00.000000001-0500"),
        ("TRUE ? evening : NULL(DT_DBTIMESTAMP)", "2024-03-04 20:00:00.000000-0500"),
        ("TRUE ? nanos : plain", "1969-12-31 23:59:59.999999999"),
    ],
)
def test_expressions_keep_zones_and_digits(rowturn, expression, value):
    assert run(rowturn, ROW, *derived(expression)).out == f"x\n{value}\n"


@pytest.mark.parametrize("expression", ["evening < plain", 'DATEDIFF("day", plain, evening)', "TRUE ? evening : plain"])
def test_a_zone_is_not_guessed(rowturn, expression):
    assert "DT_DBTIMESTAMP" in run(rowturn, ROW, *derived(expression), status=2).err


def test_the_local_clock_is_an_instant_beside_a_zoned_time(rowturn, monkeypatch):
    monkeypatch.setenv("TZ", "NST3:30")
    same = "REPLACENULL(missing, GETDATE()) == REPLACENULL(missing, GETUTCDATE())"
    assert run(rowturn, ROW, *derived(same)).out == "x\ntrue\n"


def test_sql_does_not_read_a_time_in_another_zone(rowturn):
    run(rowturn, ROW, *derived("DAY(evening)"))
    assert NEW_YORK in rowturn("sql", "package.json", "--dialect", "duckdb", status=2).err


def test_leaving_the_years_of_nanoseconds_is_an_overflow(rowturn):
    assert "overflow" in run(rowturn, ROW, *derived('DATEADD("year", 300, nanos)'), status=1).err


@pytest.mark.parametrize("zone", [NEW_YORK, "Europe/Dublin", "Australia/Lord_Howe", "Asia/Kathmandu", "Africa/Cairo"])
def test_local_times_are_those_of_python(rowturn, zone):
    chance = random.Random(1)
    moments = [datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=chance.randrange(2**32)) for _ in range(3000)]
    table = pa.table({"t": pa.array(moments, pa.timestamp("us", zone))})
    local = [moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None) for moment in moments]
    assert result(rowturn, table, *derived("(DT_DBTIMESTAMP)t"))["x"].to_pylist() == local


def test_an_offset_with_seconds_reads_back(rowturn):
    table = pa.table({"t": times(["1800-01-01 12:00:00"], zone=NEW_YORK)})
    run(rowturn, table, sink="out.csv")
    assert rowturn.copy("out.csv", types="timestamp").out == "t\n1800-01-01 12:00:00\n"


@pytest.mark.parametrize(
    "values",
    [
        times(["2024-11-03 06:10:00", None, "2024-11-03 05:50:00"], "ms", NEW_YORK),
        times(["2024-01-01 00:00:00.000000002", None, "2024-01-01 00:00:00.000000001"], "ns"),
        pa.array([10, None, 9], pa.duration("ms")),
        pa.array([10, None, 9], pa.time32("ms")),
    ],
    ids=["zoned", "nanoseconds", "duration", "time"],
)
def test_ordering_keeps_the_type(rowturn, values):
    table = pa.table({"k": [1, 1, 1], "q": ["x"] * 3, "v": values})
    for aggregate, row in {"max": 0, "min": 2, "first": 0, "last": 2}.items():
        pivot = {"type": "pivot", "keys": "k", "on": "q", "values": "v", "aggregate": aggregate}
        assert result(rowturn, table, pivot)["x"].chunk(0) == values.take([row]), aggregate
    assert result(rowturn, table, {"type": "sort", "by": "v"}) == table.take([2, 0, 1])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["evening", "zoned_nanos"], times(["2024-03-05 01:00:00", "2024-03-05 01:00:00.000000001"], "ns", NEW_YORK)),
        (["evening", "india"], times(["2024-03-05 01:00:00"] * 2, zone="UTC")),
        (["millis", "nanos"], times(["2024-03-05 01:00:00.123", "1969-12-31 23:59:59.999999999"], "ns")),
    ],
)
def test_times_meet_in_a_type_that_holds_both(rowturn, columns, expected):
    unpivot = {"type": "unpivot", "columns": columns, "keep": []}
    assert result(rowturn, ROW, unpivot)["value"].chunk(0) == expected
    for name in columns:
        pq.write_table(pa.table({"t": ROW[name]}), f"part-{columns.index(name)}.parquet")
    rowturn.copy("part-*.parquet", "out.parquet")
    assert pq.read_table("out.parquet")["t"].chunk(0) == expected


def test_a_zoned_time_meets_a_plain_one_only_when_asked(rowturn):
    unpivot = {"type": "unpivot", "columns": ["evening", "plain"], "keep": []}
    assert "types" in run(rowturn, ROW, unpivot, status=2).err
    in_utc = run(rowturn, ROW, unpivot | {"types": {"value": "timestamp"}})
    assert in_utc.out == "name,value\nevening,2024-03-05 01:00:00\nplain,2024-03-05 01:00:00\n"


@pytest.mark.parametrize(("ours", "theirs"), [("evening", "india"), ("utc", "plain"), ("zoned_nanos", "zoned_nanos")])
def test_a_lookup_matches_the_instant(rowturn, ours, theirs):
    pq.write_table(pa.table({"t": ROW[theirs], "found": ["yes"]}), "reference.parquet")
    nodes = [
        {"id": "reference", "type": "parquet_source", "path": "reference.parquet"},
        {"type": "lookup", "from": "parquet_source", "reference": "reference", "on": "t"},
        {"type": "select", "columns": "found"},
    ]
    assert run(rowturn, pa.table({"t": ROW[ours]}), *nodes).out == "found\nyes\n"


def test_types_take_the_local_day_and_drop_no_digit_unasked(rowturn):
    midnight = pa.table({"t": times(["2024-03-04 15:00:00"], zone="Asia/Tokyo")})
    assert run(rowturn, midnight, types="date").out == "t\n2024-03-05\n"
    nanos = ROW.select(["nanos"])
    assert "truncation" in run(rowturn, nanos, types="timestamp", status=1).err
    cut = run(rowturn, nanos, types="timestamp", on_error={"truncation": "ignore"})
    assert cut.out == "nanos\n1969-12-31 23:59:59.999999\n"


def test_a_constant_may_have_nanoseconds(rowturn):
    table = pa.table({"k": [1], "q": ["x"], "v": ROW["nanos"]})
    pivot = {"type": "pivot", "on": "q", "values": "v", "columns": ["x", "y"], "fill": "2000-01-01 00:00:00.000000001"}
    assert run(rowturn, table, pivot).out == "k,x,y\n1,1969-12-31 23:59:59.999999999,2000-01-01 00:00:00.000000001\n"


def test_text_sinks_write_the_zones_time(rowturn):
    table = ROW.select(["zoned_nanos", "millis", "utc"])
    sink = {"type": "csv_sink", "path": "-", "formats": {"zoned_nanos": "%d %T.%f %z", "millis": "%d,%m"}}
    assert run(rowturn, table, sink=sink).out.splitlines()[1] == (
        '04 20:00:00.000000001 -0500,"05,03",2024-03-05 01:00:00.000000Z'
    )
    run(rowturn, table, sink="out.jsonl")
    assert json.loads(Path("out.jsonl").read_text())["zoned_nanos"] == "2024-03-04 20:00:00.000000001-0500"


def test_each_int96_column_gets_a_type_that_holds_it(rowturn):
    fine = times(["2024-03-04 05:06:07.123456789", None], "ns")
    table = pa.table(
        {"fine": fine, "far": times(["9999-12-31", None]), "listed": pa.ListArray.from_arrays([0, 2, 2], fine)}
    )
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, row_group_size=1)
    rowturn.copy("in.parquet", "out.parquet")
    assert pq.read_table("out.parquet") == table


def test_int96_with_nanoseconds_and_far_years_is_text(rowturn):
    table = pa.table({"t": times(["2024-03-04 05:06:07.123456789", "1970-01-01", None], "ns")})
    options = {"compression": "none", "use_dictionary": False}
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, **options)
    file = Path("in.parquet")
    julian_1970, julian_end_of_9999 = (day.to_bytes(4, "little") for day in (2_440_588, 5_373_484))
    file.write_bytes(file.read_bytes().replace(julian_1970, julian_end_of_9999))
    assert rowturn.copy("in.parquet").out == "t\n2024-03-04 05:06:07.123456789\n9999-12-31 00:00:00.000000000\n\n"
