"""Sinks on tables that refer to each other."""

from typing import Any

import pytest
from flows import PRINT, Node, Runner, inline, sink
from servers import Postgres

FACTS = inline(["n", "shop"], [[n, n // 10] for n in range(200)], types={"*": "int32"}, id="facts")
# The shops are known only when all the facts have been read.
SHOPS: list[Node] = [
    {"type": "aggregate", "from": "facts", "keys": "shop", "columns": {"value": "n", "aggregate": "count"}},
    {"type": "select", "columns": "shop"},
]


def create_shops(database: Any, on_delete: str = "NO ACTION") -> None:
    database.execute(f"""
        CREATE TABLE shops (shop INT PRIMARY KEY);
        CREATE TABLE sales (n INT PRIMARY KEY, shop INT,
                            FOREIGN KEY (shop) REFERENCES shops (shop) ON DELETE {on_delete});
        INSERT INTO shops VALUES (99); INSERT INTO sales VALUES (999, 99)""")


def counts(database: Any, *tables: str) -> list[int]:
    return [database.rows(f"SELECT count(*) FROM {table}")[0][0] for table in tables]


@pytest.mark.parametrize("on_delete", ["CASCADE", "SET NULL"])
def test_replace_leaves_a_child_alone(runner: Runner, database: Any, on_delete: str) -> None:
    create_shops(database, on_delete)
    shops = [FACTS, *SHOPS, sink(database, "shops", mode="replace")]
    runner.run(shops).failed(2, '"sales"', f"ON DELETE {on_delete}")
    runner.run([*shops, sink(database, "sales") | {"from": "facts"}]).failed(2, '"sales"')
    assert database.rows("SELECT * FROM sales") == [(999, 99)]
    runner.run([*shops, sink(database, "sales", mode="replace") | {"from": "facts"}]).succeeded()
    assert counts(database, "shops", "sales") == [20, 200]


@pytest.mark.parametrize("table", ["shops", "low_shops", "shop_view"])
def test_a_child_is_seen_through_partitions_and_views(runner: Runner, postgres: Postgres, table: str) -> None:
    postgres.execute("""
        CREATE TABLE shops (shop INT PRIMARY KEY) PARTITION BY RANGE (shop);
        CREATE TABLE low_shops PARTITION OF shops FOR VALUES FROM (0) TO (100);
        CREATE VIEW shop_view AS SELECT * FROM shops;
        CREATE TABLE sales (n INT, shop INT REFERENCES shops ON DELETE CASCADE) PARTITION BY RANGE (n);
        CREATE TABLE all_sales PARTITION OF sales DEFAULT""")
    shops = [FACTS, *SHOPS, sink(postgres, table, mode="replace")]
    runner.run(shops).failed(2, '"sales"', "CASCADE")
    runner.run([*shops, sink(postgres, "public.SALES", mode="replace") | {"from": "facts"}]).succeeded()
    assert counts(postgres, "shops", "sales") == [20, 200]


@pytest.mark.parametrize("child_first", [False, True])
@pytest.mark.parametrize("flags", [[], ["--batch-rows=7", "--memory=1MB"]])
def test_children_are_emptied_first_and_written_last(
    runner: Runner, database: Any, child_first: bool, flags: list[str]
) -> None:
    create_shops(database)
    parent = [*SHOPS, sink(database, "shops", mode="replace")]
    child = [sink(database, "sales", mode="replace", id="sales") | {"from": "facts"}, PRINT | {"from": "sales.error"}]
    assert runner.run([FACTS, *(child + parent if child_first else parent + child)], *flags).records() == []
    assert counts(database, "shops", "sales") == [20, 200]


def test_a_parent_whose_columns_are_discovered_is_waited_for(runner: Runner, postgres: Postgres) -> None:
    create_shops(postgres)
    (runner.folder / "shops.csv").write_text("shop\n" + "".join(f"{n}\n" for n in range(20)))
    shops = {"type": "csv_source", "path": "shops.csv", "types": "infer"}
    runner.run(
        [FACTS, sink(postgres, "sales", mode="replace"), shops, sink(postgres, "shops", mode="replace")]
    ).succeeded()
    assert counts(postgres, "shops", "sales") == [20, 200]


@pytest.mark.parametrize("flags", [[], ["--batch-rows=1"]])
def test_only_an_orphan_is_rejected(runner: Runner, postgres: Postgres, flags: list[str]) -> None:
    create_shops(postgres)
    facts = inline(["n", "shop"], [[1, 2], [2, 1], [3, 7], [4, 2], ["x", 1]], id="facts")
    parent = [inline(["shop"], [[1], [2]]), sink(postgres, "shops")]
    child = [sink(postgres, "sales", id="sales") | {"from": "facts"}, PRINT | {"from": "sales.error"}]
    runner.run([facts, *child, *parent], *flags).failed(1, 'node "sales"', "line 3", "put this node after")
    assert counts(postgres, "shops", "sales") == [1, 1]

    taken = {"type": "csv_sink", "from": "sales", "path": "taken.csv"}
    errors = runner.run([facts, *parent, *child, taken], *flags).records()
    assert [(row["n"], row["error_line"]) for row in errors] == [("3", "3"), ("x", "5")]
    assert (runner.folder / "taken.csv").read_text().split() == ["n,shop", "1,2", "2,1", "4,2"]
    assert counts(postgres, "shops", "sales") == [3, 4]


@pytest.mark.parametrize("order", ["abc", "cba", "bca", "acb"])
def test_three_generations_go_in_whatever_their_order(runner: Runner, postgres: Postgres, order: str) -> None:
    postgres.execute("""
        CREATE TABLE a (n INT PRIMARY KEY); CREATE TABLE b (n INT PRIMARY KEY REFERENCES a);
        CREATE TABLE c (n INT REFERENCES b);
        INSERT INTO a VALUES (7); INSERT INTO b VALUES (7); INSERT INTO c VALUES (7)""")
    runner.run([inline(["n"], [[1], [2]]), *(sink(postgres, table, mode="replace") for table in order)]).succeeded()
    assert counts(postgres, *order) == [2, 2, 2]


def test_a_ring_of_keys_is_entered_where_one_is_deferred(runner: Runner, postgres: Postgres) -> None:
    postgres.execute("""
        CREATE TABLE a (n INT PRIMARY KEY); CREATE TABLE b (n INT PRIMARY KEY REFERENCES a);
        ALTER TABLE a ADD FOREIGN KEY (n) REFERENCES b DEFERRABLE INITIALLY DEFERRED""")
    runner.run([inline(["n"], [[1], [2]]), sink(postgres, "b"), sink(postgres, "a")]).succeeded()
    assert counts(postgres, "a", "b") == [2, 2]


@pytest.mark.parametrize("flags", [[], ["--batch-rows=7"]])
def test_a_row_refers_only_to_earlier_ones(runner: Runner, postgres: Postgres, flags: list[str]) -> None:
    postgres.execute("CREATE TABLE staff (n INT PRIMARY KEY, boss INT REFERENCES staff ON DELETE CASCADE)")
    rows = [[n, 50 if n == 1 else 0] for n in range(600)]
    nodes = [inline(["n", "boss"], rows), sink(postgres, "staff", mode="replace", id="s"), PRINT | {"from": "s.error"}]
    assert [row["n"] for row in runner.run(nodes, *flags).records()] == ["1"]
