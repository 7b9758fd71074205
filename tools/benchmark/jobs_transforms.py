"""The transforms around a reshape, from CSV to CSV."""

from dataclasses import replace

import polars as pl
from polars import col

from job import Branch, Job
from tables import Table

CITIES = ["Lisbon", "Zürich", "Malmö", "Oslo", "Besançon", "Leeds", "Gdansk", "Córdoba", "Turin", "Ghent"]
NOTES = ["leave at the door", "gift, wrap it", "call first", "fragile", "second attempt"]

INVOICES = Table(
    "invoices",
    2_000_000,
    f"""SELECT i AS id, 'customer ' || draw(i, 1, 1 + $rows // 4) AS customer, one_of(i, 2, {CITIES}) AS city,
               DATE '2020-01-01' + draw(i, 3, 1500)::INT AS day, 1 + draw(i, 4, 100) AS qty,
               (draw(i, 5, 100000) * 0.01)::DECIMAL(12,2) AS price, draw(i, 6, 1000000) / 64 AS weight,
               draw(i, 7, 2) = 0 AS paid, CASE WHEN draw(i, 8, 5) = 0 THEN one_of(i, 9, {NOTES}) END AS note
        FROM range($rows) r(i)""",
    {"id": "int64", "day": "date", "qty": "int64", "price": "decimal(12,2)", "weight": "float64", "paid": "bool"},
)
CUSTOMERS = Table(
    "customers",
    500_000,
    """SELECT 'customer ' || i AS customer, 'segment ' || draw(i, 1, 20) AS segment, draw(i, 2, 50000) AS credit
       FROM range(1 + $rows) r(i)""",
    {"credit": "int64"},
)


def declaring(*names: str) -> Table:
    """The invoices with only the columns that a job calculates with typed. Every tool carries the rest as text."""
    return replace(INVOICES, types={name: INVOICES.types[name] for name in names})


def aggregate(name: str, key: str, folds: dict[str, tuple[str, str]]) -> Job:
    """`folds` maps each output column to its aggregate and the column that it folds."""
    in_sql = {"count_distinct": "count(DISTINCT {})"}
    in_polars = {"count_distinct": "n_unique", "avg": "mean", "stddev_samp": "std"}
    fields = (in_sql.get(fold, fold + "({})").format(value) + f" AS {out}" for out, (fold, value) in folds.items())
    return Job(
        name,
        INVOICES.scaled(1.5),
        {
            "type": "aggregate",
            "keys": [key],
            "columns": [{"name": out, "value": value, "aggregate": fold} for out, (fold, value) in folds.items()],
        },
        [f"SELECT {key}, {', '.join(fields)} FROM input GROUP BY {key}"],
        [
            lambda rows: rows.group_by(key).agg(
                **{out: getattr(col(value), in_polars.get(fold, fold))() for out, (fold, value) in folds.items()}
            )
        ],
        rounded=True,
    )


TOTALS = {"orders": ("count", "id"), "revenue": ("sum", "price"), "load": ("avg", "weight"), "latest": ("max", "day")}

SORT = Job(
    "sort",
    declaring("id", "day", "price"),
    {"type": "sort", "by": ["day", {"column": "price", "descending": True}, "id"]},
    ["FROM input ORDER BY day, price DESC, id"],
    [lambda rows: rows.sort("day", "price", "id", descending=[False, True, False])],
    ordered=True,
)

JOBS = [
    Job(
        "select",
        declaring(),
        {
            "type": "select",
            "columns": ["id", "customer", "day", "qty", "price", "weight"],
            "types": {name: INVOICES.types[name] for name in ("id", "day", "qty", "price", "weight")},
            "rename": {"qty": "quantity"},
        },
        [
            """SELECT id::BIGINT AS id, customer, day::DATE AS day, qty::BIGINT AS quantity,
                      price::DECIMAL(12,2) AS price, weight::DOUBLE AS weight FROM input"""
        ],
        [
            lambda rows: rows.select(
                col("id").cast(pl.Int64),
                "customer",
                col("day").cast(pl.Date),
                col("qty").cast(pl.Int64).alias("quantity"),
                col("price").cast(pl.Decimal(12, 2)),
                col("weight").cast(pl.Float64),
            )
        ],
        peer_types={name: INVOICES.types[name] for name in ("id", "day", "qty", "price", "weight")},
    ),
    Job(
        "derive-numbers",
        declaring("qty", "price", "weight"),
        {
            "type": "derive",
            "columns": {"total": "price * qty", "packs": "qty > 50 ? qty % 12 : qty + 1", "side": "SQRT(weight) * 2"},
        },
        [
            """SELECT *, price * qty AS total, if(qty > 50, qty % 12, qty + 1) AS packs, sqrt(weight) * 2 AS side
               FROM input"""
        ],
        [
            lambda rows: rows.with_columns(
                total=col("price") * col("qty"),
                packs=pl.when(col("qty") > 50).then(col("qty") % 12).otherwise(col("qty") + 1),
                side=col("weight").sqrt() * 2,
            )
        ],
        rounded=True,
    ),
    Job(
        "derive-text",
        declaring(),
        {
            "type": "derive",
            "columns": {
                "label": 'UPPER(city) + "/" + SUBSTRING(customer, 10, 4)',
                "account": 'REPLACE(customer, "customer ", "C-")',
                "letters": "ISNULL(note) ? 0 : LEN(note)",
            },
        },
        [
            """SELECT *, upper(city) || '/' || substr(customer, 10, 4) AS label,
                      replace(customer, 'customer ', 'C-') AS account, coalesce(length(note), 0) AS letters
               FROM input"""
        ],
        [
            lambda rows: rows.with_columns(
                label=col("city").str.to_uppercase() + "/" + col("customer").str.slice(9, 4),
                account=col("customer").str.replace_all("customer ", "C-", literal=True),
                letters=col("note").str.len_chars().fill_null(0),
            )
        ],
    ),
    Job(
        "filter",
        declaring("qty"),
        {"type": "filter", "where": 'qty > 50 && city != "Oslo"'},
        ["FROM input WHERE qty > 50 AND city <> 'Oslo'"],
        [lambda rows: rows.filter(col("qty") > 50, col("city") != "Oslo")],
    ),
    Job(
        "fill-down",
        declaring(),
        {"type": "fill_down", "columns": ["note"]},
        ["SELECT * REPLACE (last_value(note IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) AS note) FROM input"],
        [lambda rows: rows.with_columns(col("note").forward_fill())],
        ordered=True,
    ),
    Job(
        "split",
        declaring("qty"),
        {"type": "split", "cases": {"large": "qty > 70"}},
        ["FROM input WHERE qty <= 70"],
        [lambda rows: rows.filter(col("qty") <= 70)],
        branch=Branch("large", "FROM input WHERE qty > 70", lambda rows: rows.filter(col("qty") > 70)),
    ),
    SORT,
    SORT.spilling("sort-spilling"),
    Job(
        "lookup",
        declaring(),
        {"type": "lookup", "reference": "other", "on": {"customer": "customer"}},
        ["FROM input JOIN other USING (customer)"],
        [lambda rows, other: rows.join(other, on="customer")],
        other=CUSTOMERS,
    ),
    Job(
        "join",
        declaring(),
        {"type": "join", "reference": "other", "on": "customer"},
        ["FROM input JOIN other USING (customer)"],
        [lambda rows, other: rows.join(other, on="customer")],
        other=CUSTOMERS,
    ),
    Job(
        "join-one-to-many",
        CUSTOMERS,
        {"type": "join", "reference": "other", "on": "customer", "kind": "left"},
        ["FROM input LEFT JOIN other USING (customer)"],
        [lambda rows, other: rows.join(other, on="customer", how="left")],
        other=declaring(),
    ),
    Job(
        "join-anti",
        declaring(),
        {"type": "join", "reference": "other", "on": "customer", "kind": "anti"},
        ["FROM input ANTI JOIN other USING (customer)"],
        [lambda rows, other: rows.join(other, on="customer", how="anti")],
        other=CUSTOMERS.scaled(0.5),
    ),
    Job(
        "union",
        declaring(),
        {"type": "union", "from": ["input", "other"]},
        ["FROM input UNION ALL BY NAME FROM other"],
        [lambda rows, other: pl.concat([rows, other])],
        other=declaring().scaled(0.5),
    ),
    aggregate("aggregate-few-groups", "city", TOTALS | {"spread": ("stddev_samp", "weight")}),
    aggregate("aggregate-many-groups", "customer", TOTALS),
    aggregate("aggregate-count-distinct", "city", {"customers": ("count_distinct", "customer")}),
]
