"""Arrow IPC, and what it shares with Parquet: other types, globs, pipes and damage."""

import json
from datetime import datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tables import SHAPES, assert_same, extremes, numbered, read_arrow, write_arrow

OTHER_TYPES = pa.table(
    {
        "list": pa.array([[1, None], None, []]),
        "struct": pa.array([{"a": 1, "b": ["x"]}, None, {"a": None, "b": None}]),
        "map": pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int32())),
        "pair": pa.array([[1.5, 2], [3, 4], [5, 6]], pa.list_(pa.float32(), 2)),
        "bytes": pa.array([b"\xff\x00", None, b""]),
        "code": pa.array([b"abc", None, b"xyz"], pa.binary(3)),
        "int8": pa.array([-128, None, 127], pa.int8()),
        "uint64": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "float32": pa.array([0.1, None, -2], pa.float32()),
        "wide": pa.array([Decimal("1" * 50), None, Decimal(0)], pa.decimal256(50, 0)),
        "time": pa.array([time(23, 59, 59, 1), None, time(0)]),
        "span": pa.array([timedelta(days=2), None, timedelta(0)]),
        "zoned": pa.array([datetime(2024, 3, 4), None, datetime(1960, 1, 1)], pa.timestamp("us", "UTC")),
        "nothing": pa.nulls(3),
        "id": [0, 1, 2],
    }
)


def write(table, path):
    (pq.write_table if path.endswith(".parquet") else write_arrow)(table, path)


def read(path):
    return (pq.read_table if path.endswith(".parquet") else read_arrow)(path)


@pytest.fixture(params=["parquet", "arrow", "arrows"])
def ending(request):
    return request.param


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("ending", "polars"), [("arrow", pl.read_ipc), ("arrows", pl.read_ipc_stream)])
def test_every_type_goes_both_ways(rowturn, shape, ending, polars):
    table = SHAPES[shape]()
    write_arrow(table, f"in.{ending}", rows=3)
    rowturn.copy(f"in.{ending}", f"out.{ending}", flags=["--batch-rows", "2"])
    assert_same(read_arrow(f"out.{ending}"), table)
    assert_same(polars(f"out.{ending}").to_arrow(), table)


@pytest.mark.parametrize("compression", ["uncompressed", "lz4", "zstd"])
def test_we_read_polars(rowturn, compression):
    pl.from_arrow(extremes(300)).write_ipc("in.arrow", compression=compression)
    rowturn.copy("in.arrow", "out.arrow")
    assert_same(read_arrow("out.arrow"), extremes(300))


def test_dictionaries_that_change_are_written_as_plain_text(rowturn):
    parts = [pa.array(texts).dictionary_encode() for texts in (["a", None, "b"], ["c", "a"])]
    write_arrow(pa.table({"text": pa.chunked_array(parts)}), "in.arrows")
    rowturn.copy("in.arrows", "out.arrow")
    assert read_arrow("out.arrow") == pa.table({"text": ["a", None, "b", "c", "a"]})


def test_other_types_pass_through_a_sort_that_spills(rowturn, ending):
    write(OTHER_TYPES, f"in.{ending}")
    backwards = {"type": "sort", "by": {"column": "id", "descending": True}}
    rowturn.copy(f"in.{ending}", f"out.{ending}", through=[backwards], flags=["--batch-rows", "1", "--memory", "1KB"])
    assert_same(read(f"out.{ending}"), read(f"in.{ending}").take([2, 1, 0]))


def test_nested_values_are_reshaped(rowturn, ending):
    table = pa.table({"id": [1, 2], "a": [[1], None], "b": [[2, 3], []]})
    write(table, f"in.{ending}")
    there_and_back = [{"type": "unpivot", "columns": ["a", "b"]}, {"type": "pivot", "on": "name", "values": "value"}]
    rowturn.copy(f"in.{ending}", f"out.{ending}", through=there_and_back)
    assert read(f"out.{ending}").to_pylist() == table.to_pylist()


def test_nested_values_become_json_in_text(rowturn):
    table = pa.table({"list": [[1, None]], "struct": [{"text": 'a"b'}]})
    write(table, "in.arrow")
    assert rowturn.copy("in.arrow").out == 'list,struct\n"[1,null]","{""text"":""a\\""b""}"\n'
    assert json.loads(rowturn.copy("in.arrow", {"type": "jsonl_sink", "path": "-"}).out) == table.to_pylist()[0]


def test_a_glob_matches_columns_by_name(rowturn, ending):
    write(pa.table({"b": ["y"], "a": [2]}), f"2.{ending}")
    write(pa.table({"a": [1], "b": ["x"]}), f"1.{ending}")
    assert rowturn.copy(f"*.{ending}", file_column="file").out == f"a,b,file\n1,x,1.{ending}\n2,y,2.{ending}\n"


def test_files_that_differ_are_merged_only_when_asked(rowturn, ending):
    write(pa.table({"a": [1]}), f"1.{ending}")
    write(pa.table({"a": [2], "b": ["y"]}), f"2.{ending}")
    assert "union_by_name" in rowturn.copy(f"*.{ending}", status=1).err
    assert rowturn.copy(f"*.{ending}", union_by_name=True).out == "a,b\n1,\n2,y\n"


def test_pipes_carry_a_table_in_and_out(rowturn, ending):
    table = numbered(20_000)
    write(table, f"in.{ending}")
    kind = ending.removesuffix("s")
    source, sink = ({"type": f"{kind}_{role}", "path": "-"} for role in ("source", "sink"))
    data = rowturn.copy(source, sink, stdin=Path(f"in.{ending}").read_bytes()).data
    assert_same(
        pq.read_table(pa.BufferReader(data)) if kind == "parquet" else pa.ipc.open_stream(data).read_all(), table
    )


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.99])
def test_a_cut_off_file_fails_and_leaves_the_output_alone(rowturn, ending, share):
    file = Path(f"in.{ending}")
    write(numbered(2000), file.name)
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    Path("out.csv").write_text("as it was")
    assert file.name in rowturn.copy(file.name, "out.csv", status=1).err
    assert Path("out.csv").read_text() == "as it was"


def test_nested_extensions_and_nulls_pass_through_a_sort_that_spills(rowturn):
    tensor = pa.fixed_shape_tensor(pa.int32(), [2])
    table = pa.table(
        {
            "id": [0, 1, 2],
            "tensor": pa.ExtensionArray.from_storage(tensor, pa.array([[1, 2], [3, 4], [5, 6]], tensor.storage_type)),
            "nothings": pa.array([[None, None], [None, None, None], []]),
            "coded": pa.StructArray.from_arrays([pa.array(["x", "y", "x"]).dictionary_encode()], ["code"]),
        }
    )
    write(table, "in.arrows")
    backwards = {"type": "sort", "by": {"column": "id", "descending": True}}
    rowturn.copy("in.arrows", "out.arrows", through=[backwards], flags=["--batch-rows", "2", "--memory", "1KB"])
    assert read("out.arrows").to_pylist() == table.take([2, 1, 0]).to_pylist()
