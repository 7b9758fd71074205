"""The one-call reshapes, and the libraries whose tables they take and give."""

import datetime
import decimal
import pickle

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import rowturn

LONG = pa.table({"shop": ["a", "b", "a"], "product": ["ham", "ham", "tea"], "qty": [1, 2**60 + 1, 3]})
WIDE = {"shop": ["a", "b"], "ham": [1, 2**60 + 1], "tea": [3, None]}
GIVERS = {
    "table": lambda table: table,
    "batch": lambda table: table.to_batches()[0],
    "reader": lambda table: table.to_reader(max_chunksize=1),
    "polars": pl.DataFrame,
    "categorical": lambda table: pl.DataFrame(table).cast({"shop": pl.Categorical, "product": pl.Categorical}),
    "pandas": lambda table: table.to_pandas(),
    "duckdb": lambda table: duckdb.from_arrow(table),
}
TAKERS = {
    "pyarrow": lambda wide: pa.table(wide).to_pydict(),
    "polars": lambda wide: wide.to_polars().to_dict(as_series=False),
    "pandas": lambda wide: pa.table(wide.to_pandas()).to_pydict(),
    "duckdb": lambda wide: pa.table(duckdb.sql("FROM wide")).to_pydict(),
}


@pytest.mark.parametrize("give", GIVERS.values(), ids=GIVERS)
def test_any_library_gives_rows_and_any_takes_them(give):
    wide = rowturn.pivot(give(LONG), on="product", values="qty")
    assert {name: take(wide) for name, take in TAKERS.items()} == dict.fromkeys(TAKERS, WIDE)


def test_unpivot_undoes_pivot():
    wide = rowturn.pivot(LONG, on="product", values="qty")
    long = rowturn.unpivot(wide, columns=["ham", "tea"], name="product", value="qty", nulls="drop")
    assert long.to_arrow().sort_by("product") == LONG


def test_options_that_are_keywords_take_an_underscore():
    texts = pd.DataFrame({"k": [1, 1], "note": ["x", "y"], "m": ["a", "a"], "v": ["0.10", "0.20"]})
    options = {"on": "m", "keys": "k", "as_": "decimal(9,2)", "aggregate": "sum"}
    total = decimal.Decimal("0.30")
    assert rowturn.denormalize(texts, value="v", **options).to_polars().rows() == [(1, total)]
    assert rowturn.pivot(texts, values="v", pass_="note", **options).to_polars().rows() == [(1, "x", total)]


def test_dates_and_decimals_in_options_are_exact():
    day, fill = datetime.date(2024, 3, 4), decimal.Decimal("1E+20")
    rows = pa.table({"day": [day], "v": pa.array([1], pa.decimal128(30, 0))})
    wide = rowturn.pivot(rows, on="day", values="v", columns=[day, day.replace(day=5)], fill=fill)
    assert wide.to_arrow().to_pylist() == [{"2024-03-04": 1, "2024-03-05": 10**20}]


def test_a_name_is_never_expanded():
    long = rowturn.unpivot(pa.table({"${env.HOME}": [1]}), columns="${env.HOME}")
    assert long.to_arrow().to_pylist() == [{"name": "${env.HOME}", "value": 1}]


def test_other_types_pass_through():
    kept = pa.table({"at": pa.array([1], pa.timestamp("ns", "Asia/Tokyo")), "tags": [[1, None]], "bytes": [b"\xff"]})
    long = rowturn.unpivot(kept.append_column("v", [[1]]), columns="v")
    assert long.to_arrow().select(kept.column_names) == kept
    assert "[1 rows x 5 columns]" in repr(long)


def test_no_rows_give_the_columns():
    wide = rowturn.pivot(LONG.slice(0, 0), on="product", values="qty", columns=["ham"])
    assert wide.to_polars().schema == {"shop": pl.String, "ham": pl.Int64}


def test_only_the_named_code_is_redirected():
    options = {"on": "product", "values": "qty", "columns": "ham"}
    wide = rowturn.pivot(LONG, on_error={"unmatched_key": "redirect"}, **options)
    assert wide.errors.to_polars().select("qty", "error_line").rows() == [(3, 3)]
    with pytest.raises(rowturn.RunError, match="unmatched_key"):
        rowturn.pivot(LONG, on_error={"duplicate_key": "redirect"}, **options)


def test_ignored_rows_are_counted():
    wide = rowturn.pivot(LONG, on="product", values="qty", columns="ham", on_error="ignore")
    assert (wide.errors, wide.summary["nodes"][1]["rows_ignored"]) == (None, 1)


def test_errors_have_fields_that_survive_pickling():
    with pytest.raises(rowturn.RunError) as failed:
        rowturn.pivot(LONG, on="product", values="qty", keys=[])
    error = pickle.loads(pickle.dumps(failed.value))
    assert (error.node, error.code, error.line) == ("pivot", "duplicate_key", 2)

    with pytest.raises(rowturn.PackageError, match='did you mean "aggregate"') as refused:
        rowturn.pivot(LONG, on="product", values="qty", agregate="sum")
    assert [problem.node for problem in pickle.loads(pickle.dumps(refused.value)).problems] == ["pivot"]


def test_what_has_no_arrow_stream_is_a_type_error():
    with pytest.raises(TypeError, match="LazyFrame"):
        rowturn.unpivot(pl.LazyFrame({"a": [1]}), columns="a")


def test_a_doubt_is_a_warning_of_the_caller_s_line_or_fails_a_strict_run():
    table = pa.table({"k": ["a", "A"], "p": ["x", "x"], "v": [1, 2]})
    with pytest.warns(rowturn.RunWarning, match="ignore_in_keys") as caught:
        rowturn.pivot(table, on="p", values="v")
    assert [(warning.message.code, warning.filename) for warning in caught] == [("near_keys", __file__)]
    with pytest.raises(rowturn.RunError, match="ignore_in_keys"):
        rowturn.pivot(table, on="p", values="v", strict=True)
