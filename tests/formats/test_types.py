"""Short floats, wide decimals, UUIDs, JSON and views, which Arrow has and rowturn has no name for."""

import json
import random
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tables import read_arrow, write_arrow

LOW, HIGH = "01234567-89ab-cdef-0123-456789abcdef", "f0000000-0000-0000-0000-000000000001"
JSON_LINES = {"type": "jsonl_sink", "path": "-"}


def run(rowturn, table, *nodes, sink="-", **options):
    write_arrow(table, "in.arrow")
    return rowturn.copy("in.arrow", sink, through=nodes, **options).out


@pytest.mark.parametrize("width", [pa.float32(), pa.float16()], ids=str)
def test_a_short_float_is_the_number_that_it_shows(rowturn, width):
    table = pa.table({"f": pa.array([0.1, 2.2, None]).cast(width), "d": [1.5, 2.5, 3.5]})
    assert run(rowturn, table, {"type": "filter", "where": "f == 0.1"}) == "f,d\n0.1,1.5\n"
    assert run(rowturn, table, types="decimal(3,2)") == "f,d\n0.10,1.50\n2.20,2.50\n,3.50\n"
    assert run(rowturn, table[:1], {"type": "unpivot", "columns": ["f", "d"]}) == "name,value\nf,0.1\nd,1.5\n"
    largest = {"type": "pivot", "keys": [], "on": {"const": "x"}, "values": "f", "aggregate": "max"}
    assert run(rowturn, table, largest) == "x\n2.2\n"


def test_any_float32_widens_to_its_shortest_digits(rowturn):
    chance = random.Random(1)
    numbers = [chance.uniform(-1, 1) * 10.0 ** chance.randrange(-14, 7) for _ in range(20_000)]
    floats = pa.array([float(f"{number:.{chance.randrange(1, 10)}g}") for number in numbers], pa.float32())
    run(rowturn, pa.table({"f": floats}), sink="out.arrow", types="float64")
    assert read_arrow("out.arrow")["f"].to_pylist() == [float(text) for text in floats.cast(pa.string()).to_pylist()]


def test_a_fill_is_not_rounded_to_a_float32(rowturn):
    table = pa.table({"k": [1], "q": ["x"], "f": pa.array([1.5], pa.float32())})
    pivot = {"type": "pivot", "on": "q", "values": "f", "columns": ["x", "y"]}
    assert run(rowturn, table, pivot | {"fill": 0.1}) == "k,x,y\n1,1.5,0.1\n"
    assert "fill" in rowturn.copy("in.arrow", through=[pivot | {"fill": 0.123456789123}], status=2).err


def test_a_nested_value_is_spelt_as_its_column_would_be(rowturn):
    members = {
        "at": pa.array([0, 1], pa.timestamp("ns", "Asia/Tokyo")),
        "half": pa.array([0, 0.1]).cast(pa.float16()),
        "doc": pa.array(["", "[1,\n2]"], pa.json_()),
        "map": pa.array([None, [("k", float("nan"))]], pa.map_(pa.string(), pa.float32())),
        "pair": pa.array([None, [1, None]], pa.list_(pa.int8(), 2)),
        "coded": pa.array([5, 7]).dictionary_encode(),
        "either": pa.UnionArray.from_sparse(pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])]),
        "nothing": pa.nulls(2),
    }
    structs = pa.StructArray.from_arrays(members.values(), list(members))
    lines = run(rowturn, pa.table({"s": structs}), sink=JSON_LINES, flags=["--batch-rows", "1"]).splitlines()
    assert json.loads(lines[1])["s"] == {
        "at": "1970-01-01 09:00:00.000000001+0900",
        "half": 0.1,
        "doc": [1, 2],
        "map": [{"key": "k", "value": "NaN"}],
        "pair": [1, None],
        "coded": 7,
        "either": "b",
        "nothing": None,
    }


def test_a_float32_that_is_no_number_is_spelt_as_a_float64(rowturn):
    table = pa.table({"f": pa.array([float("nan"), float("-inf"), -0.0, 3e38], pa.float32())})
    assert run(rowturn, table, sink=JSON_LINES) == '{"f":"NaN"}\n{"f":"-inf"}\n{"f":-0.0}\n{"f":3e+38}\n'


@pytest.mark.parametrize("kind", [pa.float32(), pa.decimal32(4, 2), pa.decimal256(50, 2)], ids=str)
def test_every_number_takes_the_decimal_comma(rowturn, kind):
    table = pa.table({"n": pa.array(["19.99"]).cast(kind)})
    assert run(rowturn, table, sink={"type": "csv_sink", "path": "-", "decimal": ","}) == 'n\n"19,99"\n'


def test_wide_decimals_sort_as_numbers(rowturn):
    table = pa.table({"n": pa.array([Decimal(10), None, Decimal(-2), Decimal(9), Decimal(-10)], pa.decimal256(50, 0))})
    assert run(rowturn, table, {"type": "sort", "by": "n"}) == "n\n-10\n-2\n9\n10\n\n"


@pytest.fixture
def uuids(rowturn):
    rows = f"('{HIGH}'::uuid), (null), ('{LOW}'::uuid)"
    duckdb.sql(f"copy (select id, [id] as ids from (values {rows}) t(id)) to 'in.parquet'")


@pytest.mark.usefixtures("uuids")
def test_uuids_are_written_as_such(rowturn):
    lines = rowturn.copy("in.parquet", JSON_LINES).out.splitlines()
    assert [json.loads(line) for line in lines] == [{"id": id_, "ids": [id_]} for id_ in (HIGH, None, LOW)]
    rowturn.copy("in.parquet", "out.parquet", through=[{"type": "sort", "by": "id"}], flags=["--memory", "1KB"])
    expected = [(id_, [id_]) for id_ in (UUID(LOW), UUID(HIGH), None)]
    assert duckdb.sql("from 'out.parquet'").fetchall() == expected


@pytest.mark.usefixtures("uuids")
def test_uuids_are_text_in_expressions(rowturn):
    nodes = [
        {"type": "filter", "where": f'id == "{LOW.upper()}"'},
        {"type": "derive", "columns": {"short": "LEFT(id, 8)", "named": '"urn:" + id'}},
        {"type": "select", "columns": ["short", "named"]},
    ]
    assert rowturn.copy("in.parquet", through=nodes).out == f"short,named\n01234567,urn:{LOW}\n"


@pytest.mark.usefixtures("uuids")
def test_the_largest_uuid_is_a_uuid(rowturn):
    largest = {"type": "pivot", "keys": [], "on": {"const": "x"}, "values": "id", "aggregate": "max"}
    rowturn.copy("in.parquet", "out.parquet", through=[largest | {"columns": ["x", "y"], "fill": LOW}])
    assert duckdb.sql("from 'out.parquet'").fetchall() == [(UUID(HIGH), UUID(LOW))]


@pytest.mark.usefixtures("uuids")
def test_a_uuid_finds_its_text(rowturn):
    Path("names.csv").write_text(f"id,name\n{LOW},low\n{HIGH},high\n")
    nodes = [
        {"id": "present", "type": "filter", "where": "!ISNULL(id)"},
        {"type": "csv_source", "path": "names.csv"},
        {"type": "lookup", "from": "present", "reference": "csv_source", "on": "id"},
        {"type": "select", "columns": "name"},
    ]
    assert rowturn.copy("in.parquet", through=nodes).out == "name\nhigh\nlow\n"


def test_a_json_column_stays_json(rowturn):
    table = pa.table({"doc": pa.array(['{"a":\n[1]}', '"text"', None], pa.json_())})
    pq.write_table(table, "in.parquet", store_schema=False)
    assert rowturn.copy("in.parquet", JSON_LINES).out == '{"doc":{"a":[1]}}\n{"doc":"text"}\n{"doc":null}\n'
    for path, read in {"out.parquet": pq.read_table, "out.arrow": read_arrow}.items():
        rowturn.copy("in.parquet", path)
        assert read(path) == table
    assert rowturn.copy("out.arrow", JSON_LINES).out.startswith('{"doc":{"a":[1]}}\n')


@pytest.mark.parametrize("between", ["between.parquet", "between.arrow"])
def test_nested_json_comes_back_from_a_file_of_columns(rowturn, between):
    lines = '{"tags":[1,2],"mixed":"5"}\n{"tags":7,"mixed":{"a":null}}\n'
    Path("in.jsonl").write_text(lines)
    rowturn.copy("in.jsonl", between)
    assert rowturn.copy(between, JSON_LINES).out == lines


def polars_views(rows):
    words = [f"a word too long to lie in its view {row}" for row in range(rows)]
    frame = pl.DataFrame(
        {
            "k": range(rows),
            "tags": [[word, None, "b"] if row % 5 else None for row, word in enumerate(words)],
            "pair": [{"name": word, "more": [[word]]} for word in words],
            "bytes": [word.encode() for word in words],
        }
    )
    return frame.with_columns(
        two=pl.concat_arr(pl.col("k").cast(pl.String), pl.lit("x")),
        kinds=pl.col("tags").cast(pl.List(pl.Categorical)),
    )


@pytest.mark.parametrize("ending", ["arrows", "parquet"])
def test_views_at_any_depth_are_filtered_and_sorted(rowturn, ending):
    frame = polars_views(300)
    frame.write_ipc("in.arrow", compat_level=pl.CompatLevel.newest())
    nodes = [{"type": "filter", "where": "k % 3 != 0"}, {"type": "sort", "by": {"column": "k", "descending": True}}]
    rowturn.copy("in.arrow", f"out.{ending}", through=nodes, flags=["--batch-rows", "64", "--memory", "1KB"])
    got = (pq.read_table if ending == "parquet" else read_arrow)(f"out.{ending}")
    assert got.to_pylist() == frame.filter(pl.col("k") % 3 != 0).to_dicts()[::-1]


def test_a_list_of_views_is_a_key(rowturn):
    pl.DataFrame({"tags": [["b"], ["a"], ["b"]], "q": ["x"] * 3, "v": [1, 2, 3]}).write_ipc("in.arrow")
    pivot = {"type": "pivot", "keys": "tags", "on": "q", "values": "v", "aggregate": "sum", "input": "unsorted"}
    assert rowturn.copy("in.arrow", JSON_LINES, through=[pivot]).out == '{"tags":["b"],"x":4}\n{"tags":["a"],"x":2}\n'
