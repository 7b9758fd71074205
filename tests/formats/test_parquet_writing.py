"""The pages and the footer that we write, which older and simpler readers must understand too."""

from pathlib import Path

import fastparquet
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tables import PARQUET_READERS, assert_same, extremes, numbered, write_arrow

INTEGERS = {
    "one value": ([7] * 40_000, True),
    "runs": ([n // 100 - 2**63 for n in range(150_000)], True),
    "few, far apart, and nulls": ([None if n % 7 == 0 else (n % 3000) << 48 for n in range(40_000)], True),
    "nulls for whole pages": ([None] * 70_000 + [1, 2] * 100, True),
    "as many as a dictionary takes": ([n // 2 for n in range(2**16)], True),
    "one more": ([n // 2 for n in range(2**16 + 2)], False),
    "all different": (list(range(40_000)), False),
    "few, then many": ([1] * 60_000 + list(range(60_000)), False),
    "one row": ([2**63 - 1], False),
}


def write(rowturn, table, **options):
    write_arrow(table, "in.arrow", rows=30_000)
    rowturn.copy("in.arrow", {"type": "parquet_sink", "path": "out.parquet", **options})
    metadata = pq.read_metadata("out.parquet")
    return [metadata.row_group(index) for index in range(metadata.num_row_groups)]


def chunks_of(group):
    return [group.column(index) for index in range(group.num_columns)]


def read_with_fastparquet(name):
    with Path("out.parquet").open("rb") as file:
        column = fastparquet.ParquetFile(file).to_pandas([name])[name]
    return [None if value is pd.NA or value is pd.NaT else value for value in column.astype(object)]


@pytest.mark.parametrize("case", INTEGERS)
def test_integers_get_a_dictionary_where_it_pays(rowturn, case):
    values, pays = INTEGERS[case]
    table = pa.table({"n": pa.array(values, pa.int64())})
    chunk = write(rowturn, table)[0].column(0)
    assert chunk.has_dictionary_page == pays
    assert ("RLE_DICTIONARY" if pays else "PLAIN") in chunk.encodings
    assert read_with_fastparquet("n") == values
    for read in PARQUET_READERS.values():
        assert_same(read("out.parquet"), table)


def test_fastparquet_reads_what_is_held_as_an_integer(rowturn):
    table = numbered(150_000).select(["id", "wild", "small", "price", "day", "few"])
    table = table.append_column("at", pa.array([n * 9_876_543_211 for n in range(150_000)], pa.timestamp("us")))
    write(rowturn, table)
    for name in ["id", "wild", "small", "few"]:
        assert read_with_fastparquet(name) == table[name].to_pylist(), name
    assert read_with_fastparquet("price") == pytest.approx([float(price) for price in table["price"].to_pylist()])
    assert [day.date() for day in read_with_fastparquet("day")] == table["day"].to_pylist()
    assert read_with_fastparquet("at") == table["at"].to_pylist()


@pytest.mark.parametrize("make", [lambda: extremes(5000), lambda: numbered(150_000)], ids=["extremes", "many rows"])
def test_the_footer_names_only_common_encodings_and_true_sizes(rowturn, make):
    unpacked = write(rowturn, make(), compression="none")
    for group in unpacked:
        assert group.total_byte_size == sum(chunk.total_compressed_size for chunk in chunks_of(group))
    groups = write(rowturn, make())
    total = sum(group.total_byte_size for group in unpacked)
    assert sum(group.total_byte_size for group in groups) == pytest.approx(total, rel=0.01)
    for group in groups:
        assert group.total_byte_size == sum(chunk.total_uncompressed_size for chunk in chunks_of(group))
        assert {name for chunk in chunks_of(group) for name in chunk.encodings} <= {"PLAIN", "RLE", "RLE_DICTIONARY"}
