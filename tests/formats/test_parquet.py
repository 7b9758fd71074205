"""Parquet, to and from DuckDB, Polars and pyarrow."""

import math
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tables import PARQUET_READERS, PARQUET_WRITERS, SHAPES, assert_same, extremes, numbered, read_arrow, write_arrow

TEXTS = {
    "few values": ["ham", None, "", "soda"] * 20_000,
    "all different": [f"order {i}" for i in range(80_000)],
    "few, then many": ["ham"] * 50_000 + [f"{i:040}" for i in range(50_000)],
    "long": ["é" * 1_500_000, None, "short", "z" * 70_000],
}


def write_ours(rowturn, table, flags=(), **options):
    write_arrow(table, "in.arrow", rows=30_000)
    rowturn.copy("in.arrow", {"type": "parquet_sink", "path": "out.parquet", **options}, flags=flags)
    return pq.read_metadata("out.parquet")


def assert_all_read(expected):
    for read in PARQUET_READERS.values():
        assert_same(read("out.parquet"), expected)


def assert_we_read(rowturn, expected, **options):
    rowturn.copy("in.parquet", "out.arrow", **options)
    assert_same(read_arrow("out.arrow"), expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_others_read_every_type(rowturn, shape):
    write_ours(rowturn, SHAPES[shape]())
    assert_all_read(SHAPES[shape]())


@pytest.mark.parametrize("writer", PARQUET_WRITERS)
@pytest.mark.parametrize("shape", SHAPES)
def test_we_read_every_type(rowturn, shape, writer):
    PARQUET_WRITERS[writer](SHAPES[shape](), "in.parquet")
    assert_we_read(rowturn, SHAPES[shape]())


@pytest.mark.parametrize(("ours", "stored"), [("snappy", "SNAPPY"), ("zstd", "ZSTD"), ("none", "UNCOMPRESSED")])
def test_others_read_each_compression(rowturn, ours, stored):
    table = extremes(5000)
    assert write_ours(rowturn, table, compression=ours).row_group(0).column(0).compression == stored
    assert_all_read(table)


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("pages", ["1.0", "2.0"])
def test_we_read_each_compression(rowturn, compression, pages):
    pq.write_table(extremes(500), "in.parquet", compression=compression, data_page_version=pages)
    assert_we_read(rowturn, extremes(500))


@pytest.mark.parametrize(
    "options",
    [
        {"use_dictionary": False},
        {"use_dictionary": False, "store_decimal_as_integer": True, "store_schema": False},
        {"use_deprecated_int96_timestamps": True},
        {"dictionary_pagesize_limit": 64, "data_page_size": 64, "write_batch_size": 7},
        {
            "use_dictionary": False,
            "column_encoding": {
                "text": "DELTA_BYTE_ARRAY",
                "large": "DELTA_BINARY_PACKED",
                "real": "BYTE_STREAM_SPLIT",
            },
        },
    ],
    ids=["plain", "integer decimals", "int96", "tiny pages", "deltas"],
)
def test_we_read_each_encoding(rowturn, options):
    pq.write_table(extremes(500), "in.parquet", **options)
    assert_we_read(rowturn, extremes(500))


@pytest.mark.parametrize("kind", TEXTS)
def test_text_goes_both_ways(rowturn, kind):
    table = pa.table({"text": TEXTS[kind]})
    pq.write_table(table, "in.parquet", row_group_size=60_000)
    rowturn.copy("in.parquet", "out.parquet")
    assert_all_read(table)
    write_ours(rowturn, table)
    assert_all_read(table)


@pytest.mark.parametrize("group_rows", [500, 200_000], ids=["many row groups", "one large row group"])
def test_rows_keep_their_order(rowturn, group_rows):
    table = numbered(200_000)
    pq.write_table(table, "in.parquet", row_group_size=group_rows)
    rowturn.copy("in.parquet", "out.parquet", flags=["--threads", "4"])
    assert_all_read(table)


def test_tiny_batches_make_a_sound_file(rowturn):
    write_ours(rowturn, extremes(200), flags=["--batch-rows", "3", "--threads", "4"])
    assert_all_read(extremes(200))


@pytest.mark.parametrize("make", [extremes, lambda: numbered(300_000)], ids=["extremes", "many rows"])
def test_statistics_are_right(rowturn, make):
    metadata = write_ours(rowturn, make())
    file = pq.ParquetFile("out.parquet")
    for group in range(metadata.num_row_groups):
        for index, column in enumerate(file.read_row_group(group).columns):
            said = metadata.row_group(group).column(index).statistics
            assert said.null_count == column.null_count
            assert said.has_min_max or not pa.types.is_integer(column.type)
            if said.has_min_max:
                assert {"min": said.min, "max": said.max} == pc.min_max(column).as_py(), file.schema.names[index]


def test_statistics_hide_no_row_from_a_filter(rowturn):
    texts = ["z" * 5000, "é", "a", "a" * 5000, "b"]
    table = pa.table({"real": [math.nan, 1.0, -math.inf, math.inf, -0.0], "text": texts})
    write_ours(rowturn, table)
    assert_all_read(table)
    for condition in ["real = 1", "real < 0", "real = 0", "real = 'nan'", "text = 'é'", f"text = '{texts[0]}'"]:
        assert duckdb.sql(f"select count(*) from 'out.parquet' where {condition}").fetchone() == (1,), condition[:20]


def test_a_timestamp_loses_no_digit_unasked(rowturn):
    table = pa.table({"fine": pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))})
    pq.write_table(table, "in.parquet")
    assert rowturn.copy("in.parquet").out == "fine\n2023-11-14 22:13:20.123456789\n"


def test_types_converts_columns(rowturn):
    pq.write_table(pa.table({"n": ["12"], "at": pa.array([1500], pa.timestamp("ms"))}), "in.parquet")
    expected = pa.table({"n": [12], "at": [datetime(1970, 1, 1, 0, 0, 1, 500000)]})
    assert_we_read(rowturn, expected, types={"n": "int64", "at": "timestamp"})


def test_an_unused_column_is_not_read(rowturn):
    pq.write_table(pa.table({"Shop": ["S1"], "Note": ["unread"], "Product": ["Ham"], "Qty": [2]}), "in.parquet")
    note = pq.read_metadata("in.parquet").row_group(0).column(1)
    with Path("in.parquet").open("r+b") as file:
        file.seek(note.dictionary_page_offset)
        file.write(b"\xff" * note.total_compressed_size)
    pivot = {"type": "pivot", "keys": "Shop", "on": "Product", "values": "Qty", "columns": ["Ham"]}
    assert rowturn.copy("in.parquet", through=[pivot]).out == "Shop,Ham\nS1,2\n"
    assert "in.parquet" in rowturn.copy("in.parquet", status=1).err


def test_a_pivot_matches_keys_across_dictionaries(rowturn):
    table = pa.table({"Shop": list("aaabbb"), "Product": list("xyzzyx"), "Qty": range(6)})
    pq.write_table(table, "in.parquet", row_group_size=2)
    assert rowturn("pivot", "in.parquet", "--on", "Product", "--values", "Qty").out == "Shop,x,y,z\na,0,1,2\nb,5,4,3\n"
