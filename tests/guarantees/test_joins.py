"""Joins and lookups agree with DuckDB on random tables, at any thread count, batch size and memory limit."""

import json
import random

import duckdb
import pyarrow as pa
import pytest
from chances import seeds, settings
from workplace import node, sink, source

KINDS = ["inner", "left", "full", "semi", "anti", "lookup"]


def make_tables(place, chance, rows, reference_rows, keys):
    """Both have their row's number, two keys with nulls and one popular value, and ranges that may be open or empty."""
    database = duckdb.connect(config={"threads": 1})
    salt = chance.randrange(1000)
    shared = f"""CASE WHEN hash(i, side, 1) % 4 = 0 THEN 'k1' ELSE 'k' || nullif(hash(i, side, 2) % {keys}, 0) END AS k,
        nullif(hash(i, side, 3) % 4, 0)::INT AS j"""
    database.sql(f"""CREATE TABLE input AS SELECT i AS n, {shared}, nullif(hash(i, side, 4) % 50, 0)::BIGINT AS x,
        (hash(i, side, 5) % 50)::BIGINT AS y FROM (SELECT range AS i, {salt} AS side FROM range({rows}))""")
    database.sql(f"""CREATE TABLE reference AS SELECT i AS m, {shared},
        repeat('t', (hash(i, 6) % 40)::INT) || i AS text,
        nullif(hash(i, side, 7) % 40, 0)::INT AS low, nullif(hash(i, side, 8) % 60, 0)::INT AS high
        FROM (SELECT range AS i, {salt + 1} AS side FROM range({reference_rows}))""")
    for table in ("input", "reference"):
        database.sql(f"COPY {table} TO '{place / table}.parquet'")
    return database


def expected_rows(database, kind, on, ranges, nulls_match):
    equals = "IS NOT DISTINCT FROM" if nulls_match else "="
    tests = [f"i.{key} {equals} r.{key}" for key in on]
    tests += [f"i.{value} >= coalesce(low, -1) AND i.{value} < coalesce(high, 999)" for value in ranges]
    condition = " AND ".join(tests) or "true"
    if kind in ("semi", "anti"):
        exists = f"{'NOT' * (kind == 'anti')} EXISTS (FROM reference r WHERE {condition})"
        return database.sql(f"FROM input i WHERE {exists} ORDER BY n").fetchall()
    keys = ", ".join(f"coalesce(i.{key}, r.{key})" if key in on else f"i.{key}" for key in "kj")
    first = "QUALIFY row_number() OVER (PARTITION BY n ORDER BY m) = 1" if kind == "lookup" else ""
    return database.sql(f"""SELECT n, {keys}, x, y, m, text FROM input i
        {kind.replace("lookup", "left")} JOIN reference r ON {condition} {first} ORDER BY n NULLS LAST, m""").fetchall()


def check(place, database, kind, on, ranges, nulls_match, flags):
    options = {
        "reference": "r",
        "on": on,
        "nulls_match": nulls_match,
        "between": dict.fromkeys(ranges, ("low", "high")),
    }
    options |= {} if kind in ("semi", "anti") else {"columns": ["m", "text"]}
    options |= {"duplicates": "first", "on_error": "ignore"} if kind == "lookup" else {"kind": kind}
    joining = node("joined", "lookup" if kind == "lookup" else "join", "in", **options)
    nodes = [source("input.parquet"), source("reference.parquet", "r"), joining, sink("out.arrow", "joined")]
    place.run(nodes, "--summary", "summary.json", *flags)
    ours = [tuple(row.values()) for row in pa.ipc.open_file(place / "out.arrow").read_all().to_pylist()]
    assert ours == expected_rows(database, kind, on, ranges, nulls_match)
    counts = json.loads(place.text("summary.json"))["nodes"][2]
    assert counts["rows_dropped"] == counts["rows_in"] - len({row[0] for row in ours} - {None})
    return counts


@seeds(8)
@pytest.mark.parametrize("kind", KINDS)
def test_random_joins(place, kind, seed):
    chance = random.Random(f"{kind} {seed}")
    rows, reference_rows = chance.choices([0, 1, 30, 200], [1, 1, 4, 4], k=2)
    database = make_tables(place, chance, rows, reference_rows, chance.choice([3, 100]))
    ranges = chance.choice([[], [], ["x"], ["x", "y"]])
    on = chance.choice([["k"], ["j"], ["k", "j"], [] if ranges or kind != "lookup" else ["k"]])
    check(place, database, kind, on, ranges, chance.random() < 0.3, settings(chance, rows * reference_rows // 20 + 200))


@pytest.mark.parametrize("kind", KINDS)
def test_one_key_with_more_rows_than_fit_in_memory(place, kind):
    database = make_tables(place, random.Random(1), 12, 100_000, 50_000)
    counts = check(place, database, kind, ["k"], ["x"], False, ["--memory", "1MB", "--threads", 4])
    assert counts["scratch_bytes"] > 0


@pytest.mark.parametrize("memory", ["1KB", "1GB"])
def test_the_earliest_repeated_key_of_a_lookup_is_named(place, memory):
    place.write("in.csv", "k\n1\n")
    place.write("r.csv", "k,v\n" + "".join(f"{n % 400_000},{n}\n" for n in range(400_050)))
    lookup = node("found", "lookup", "in", reference="r", on="k")
    said = place.run([source("in.csv"), source("r.csv", "r"), lookup], "--memory", memory, expect=1).stderr
    assert 'line 400002: the reference has a second row with k = "0"' in said
