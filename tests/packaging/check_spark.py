"""rowturn.spark on a local Spark with several partitions, against the same package in one process."""

import datetime
import decimal
import os
import random
import re
import sys
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest
import rowturn
import rowturn.spark
from pyspark.errors import PythonException
from pyspark.sql import SparkSession

ROOT = Path(__file__).parents[2]
PIVOT = {"type": "pivot", "keys": "shop", "on": "product", "values": "qty"}
MEASURES = {"type": "denormalize", "on": "product", "value": "qty", "aggregate": "sum"}


def fixed(name, /, **columns):
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return {"id": name, "type": "inline_source", "columns": list(columns), "rows": rows}


FLOWS = {
    "discovered, with duplicates": [PIVOT | {"pass": "text"}],
    "listed, with unmatched keys": [PIVOT | {"columns": "${products}", "aggregate": "group_concat"}],
    "float sums, by float keys": [PIVOT | {"keys": "a.b", "values": "weight", "aggregate": "sum"}],
    "default keys": [
        {"type": "select", "columns": ["shop", "day", "product", "qty", "text"]},
        {"type": "pivot", "on": "product", "values": "qty", "pass": "text", "aggregate": "last"},
    ],
    "sorted typed columns": [PIVOT | {"on": ["day", "price"], "order": "sorted", "aggregate": "first"}],
    "zoned timestamps as columns": [PIVOT | {"on": "at", "aggregate": "count"}],
    "a faulty row adds no column": [PIVOT | {"on": "text", "values": "text", "as": "int64", "aggregate": "sum"}],
    "an expression as the pivot key": [PIVOT | {"on": {"expr": "12 / (qty % 4)"}, "aggregate": "max"}],
    "one set": [PIVOT | {"keys": [], "aggregate": "first"}],
    "a key made above, and an unpivot below": [
        {"type": "derive", "columns": {"shop": "qty % 7"}},
        PIVOT | {"keys": "SHOP", "aggregate": "sum"},
        {"type": "unpivot", "columns": {"except": "shop"}},
    ],
    "named and calculated keys": [
        MEASURES | {"keys": [{"column": "day", "name": "shop"}, {"expr": "qty % 2", "name": "text"}, {"const": 1}]}
    ],
    "measures from a list": [fixed("list", name=["tea", "jam"]), MEASURES | {"keys": "day", "measures_from": "list"}],
    "aggregate": [{"type": "aggregate", "keys": {"prefix": "d"}, "columns": {"value": "weight", "aggregate": "avg"}}],
    "row-wise only": [
        fixed("codes", product=["ham", "tea"], code=["H", "T"]),
        {"id": "coded", "type": "lookup", "reference": "codes", "on": {"product": "product"}},
        {"id": "parts", "type": "split", "cases": {"big": "qty > 50"}},
        {"type": "union", "from": ["parts.big", "coded.error"]},
    ],
}


@pytest.fixture(scope="module")
def spark():
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.sql.shuffle.partitions": 3,
        "spark.sql.adaptive.enabled": False,  # it would merge these small partitions into one
        "spark.sql.execution.arrow.maxRecordsPerBatch": 50,
        "spark.sql.session.timeZone": "Asia/Tokyo",
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def orders(spark):
    draw = random.Random(1)
    choices = {
        "shop string": [None, "", "a", "A", *map(str, range(40))],
        "product string": ["ham", "tea", "${x}", "007", None],
        "qty long": range(100),
        "text string": ["1", "2", "x"],
        "weight double": [1e16, -1e16, 0.1, 3.3],
        "`a.b` double": [0.0, -0.0, float("nan"), 1.5, None],
        "day date": [None, datetime.date(2024, 3, 4), datetime.date(2023, 12, 1)],
        "price decimal(9,3)": [decimal.Decimal("10.5"), decimal.Decimal("1.25")],
        "at timestamp": [datetime.datetime(2024, 3, 4, hour, tzinfo=datetime.UTC) for hour in (1, 23)],
    }
    rows = [[draw.choice(values) for values in choices.values()] for _ in range(1000)]
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, 4), ", ".join(choices)).cache()


def contents(table):
    """The columns, and the rows in no order, less where an error row stood in its partition."""
    table = pa.table(table)
    kept = table.drop_columns(list({"error_line", "error_message"} & set(table.column_names)))
    return table.column_names, Counter(map(repr, kept.to_pylist()))


@pytest.mark.parametrize("flow", FLOWS.values(), ids=FLOWS)
def test_partitions_give_what_one_process_does(orders, flow):
    nodes, last = [{"id": "orders", "type": "host_source"}], "orders"
    for node in flow:
        if node["type"] != "inline_source":
            node = {"id": f"n{len(nodes)}", "from": last} | node
            node |= {"input": "unsorted"} if node["type"] == "pivot" else {}
            last = node["id"]
        nodes.append(node)
    package = {"parameters": {"products": None}, "nodes": [*nodes, {"id": "out", "type": "host_sink", "from": last}]}
    arguments = {"products": ["tea", "${x}"]}, [f"{last}.error"]

    expected = rowturn.run(package, {"orders": orders.toArrow()}, *arguments)
    frames = rowturn.spark.run(package, {"orders": orders}, *arguments)
    assert len(expected["out"]) > 0
    assert list(frames) == list(expected)
    for name, frame in frames.items():
        assert contents(frame.toArrow()) == contents(expected[name]), name


def test_one_call_reshapes_stay_partitioned(orders):
    wide = rowturn.spark.denormalize(orders, keys="shop", on="product", value="qty", aggregate="sum")
    long = rowturn.spark.unpivot(wide, columns={"except": "shop"})
    assert long.rdd.getNumPartitions() == 3
    assert long.groupBy().sum("value").collect()[0][0] == orders.groupBy().sum("qty").collect()[0][0]


def test_no_rows_give_no_rows(orders):
    wide = rowturn.spark.pivot(orders.limit(0), keys="shop", on="product", values="qty")
    assert (wide.columns, wide.count()) == (["shop"], 0)


def test_faults_are_raised(orders):
    with pytest.raises(PythonException, match="duplicate_key"):
        rowturn.spark.pivot(orders, keys="shop", on="product", values="qty").collect()
    with pytest.raises(rowturn.RunError, match="max_columns"):
        rowturn.spark.pivot(orders, keys="shop", on="qty", values="weight", max_columns=99)
    with pytest.raises(rowturn.PackageError, match='did you mean "product"'):
        rowturn.spark.pivot(orders, on="prodct", values="qty")
    with pytest.raises(rowturn.PackageError, match="cannot run on Spark"):
        rowturn.spark.pivot(orders, on="product", values="qty", input="runs")
    with pytest.raises(rowturn.PackageError, match="binary cannot be discovered"):
        rowturn.spark.pivot(orders.selectExpr("binary(text) AS on", "qty"), on="on", values="qty")


def test_the_manual(spark):
    page = (ROOT / "docs/python.md").read_text().split("\n## Spark")[1].replace('"samples/', f'"{ROOT}/samples/')
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["frames"]["wide"].count() == 2


def test_a_later_node_sees_no_column_for_a_key_of_only_faulty_rows(orders):
    wide = (
        {"id": "wide", "from": "orders"} | PIVOT | {"on": "text", "values": "text", "as": "int64", "aggregate": "sum"}
    )
    nodes = [{"id": "orders", "type": "host_source"}, wide | {"input": "unsorted"}]
    package = {"nodes": [*nodes, {"id": "out", "type": "host_sink", "from": "wide"}]}
    expected = rowturn.run(package, {"orders": orders.toArrow()}, outputs=["wide.error"])
    frames = rowturn.spark.run(package, {"orders": orders}, outputs=["wide", "wide.error"])
    assert frames["wide"].columns == frames["out"].columns == expected["out"].to_arrow().column_names
