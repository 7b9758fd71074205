"""Runs a package on the partitions of Spark DataFrames.

Row-wise nodes that follow one another run in one `mapInArrow`. Before a grouping node, Spark brings the rows of each
set together, in their order, so that the node streams and gives what it would in a single process.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, types
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from ._errors import RunError
from ._package import Definition, Package, Settings, as_list, loaded
from ._partitioning import Flow, Node, refuse
from ._reshapes import one_node
from ._task import Task

__all__ = ["denormalize", "pivot", "run", "unpivot"]

Key = list[str | None]  # as a package lists it

MEMORY = "256MB"
MAX_COLUMNS = 20_000
ORDINAL = "rowturn ordinal"
SPARE = "rowturn spare"
# Discovered keys travel as text, which these types come back from unchanged.
LISTABLE = (
    types.StringType,
    types.NumericType,
    types.BooleanType,
    types.DateType,
    types.TimestampType,
    types.TimestampNTZType,
)


def run(
    package: Package | Definition,
    inputs: Mapping[str, DataFrame],
    parameters: Mapping[str, Any] | None = None,
    outputs: Sequence[str] = (),
    *,
    memory: int | str = MEMORY,
) -> dict[str, DataFrame]:
    """Gives `inputs` to the `host_source`s, and returns a lazy frame for each `host_sink` and each of `outputs`.

    Raises `PackageError` for a flow that would be wrong when partitioned. `memory` is for each task.
    """
    package = loaded(package)
    columns = {name: columns_of(frame).empty_table() for name, frame in inputs.items()}
    flow = Flow(package, columns, parameters or {}, as_list(outputs))
    planner = Planner(flow, inputs, {"threads": 1, "memory": memory})
    return {name: planner.frame(planner.stage(flow.node_of(name)), name) for name in flow.outputs}


def pivot(frame: DataFrame, /, *, on: Any, values: Any = None, keys: Any = None, **options: Any) -> DataFrame:
    """As `rowturn.pivot`. For error rows, use `run`."""
    return reshape("pivot", frame, {"on": on, "values": values, "keys": keys} | options)


def unpivot(frame: DataFrame, /, *, columns: Any = None, **options: Any) -> DataFrame:
    """As `rowturn.unpivot`. For error rows, use `run`."""
    return reshape("unpivot", frame, {"columns": columns} | options)


def denormalize(frame: DataFrame, /, *, on: Any, value: Any, keys: Any = None, **options: Any) -> DataFrame:
    """As `rowturn.denormalize`. For error rows, use `run`."""
    return reshape("denormalize", frame, {"on": on, "value": value, "keys": keys} | options)


def reshape(node: str, frame: DataFrame, options: dict[str, Any]) -> DataFrame:
    memory = options.pop("memory", MEMORY)
    package, parameters = one_node(node, options)
    return run(package, {"data": frame}, parameters, [node], memory=memory)[node]


def columns_of(frame: DataFrame) -> pa.Schema:
    return to_arrow_schema(frame.schema)


def by_position(frame: DataFrame) -> DataFrame:
    """Spark ignores the case of a name, and reads a dot in it as a field."""
    return frame.toDF(*(f"c{position}" for position in range(len(frame.columns))))


@dataclass(frozen=True)
class Stage:
    """Nodes that have yet to run on a frame, starting with the `host_source` that reads it."""

    frame: DataFrame
    nodes: dict[str, Node]

    @property
    def source(self) -> str:
        return next(iter(self.nodes))

    def plus(self, nodes: Mapping[str, Node]) -> "Stage":
        return replace(self, nodes={**self.nodes, **nodes})


class Planner:
    def __init__(self, flow: Flow, inputs: Mapping[str, DataFrame], settings: Settings) -> None:
        self.flow, self.settings = flow, settings
        self.with_spares: set[str] = set()
        # One partition may well hold only bad rows.
        self.stages = {
            name: Stage(frame, {name: {"max_errors": "100%"} | flow.nodes[name] | {"id": name}})
            for name, frame in inputs.items()
        }

    def stage(self, node: str) -> Stage:
        if node not in self.stages:
            flow = self.flow
            stage, *others = (self.stage(flow.node_of(name)) for name in flow.inputs(node))
            for other in others:
                stage = stage.plus(other.nodes)
            if flow.groups(node):
                stage = self.grouped(node, stage)
            elif flow.plan[node]["is_sink"]:  # a task takes one output, so a sink only passes its rows on
                stage = stage.plus({node: {"id": node, "type": "select", "from": flow.nodes[node]["from"]}})
            else:
                stage = stage.plus({node: flow.nodes[node]})
            fixed = (each for name in flow.reference(node) for each in flow.fixed_nodes(name))
            self.stages[node] = stage.plus({each: flow.nodes[each] for each in fixed})
        return self.stages[node]

    def task(self, stage: Stage, output: str) -> Task:
        # An error output that is read in another task must still redirect in this one.
        errors = [f"{node}.error" for node in stage.nodes if f"{node}.error" in self.flow.read]
        trimmed = {node: f"{node} {SPARE}" for node in stage.nodes.keys() & self.with_spares}
        nodes = [self.reading(node, trimmed) for node in stage.nodes.values()]
        without_spares = {"type": "select", "columns": {"except": {"prefix": SPARE}}}
        nodes += [without_spares | {"id": name, "from": node} for node, name in trimmed.items()]
        output = trimmed.get(output, output)
        return Task(nodes, dict(self.flow.parameters), columns_of(stage.frame), output, errors, self.settings)

    def reading(self, node: Node, renamed: Mapping[str, str]) -> Node:
        """A node that reads the new name of each output."""
        inputs = as_list(self.flow.resolve(node.get("from")))
        if not renamed.keys() & set(inputs):
            return node
        inputs = [renamed.get(name, name) for name in inputs]
        return node | {"from": inputs if len(inputs) > 1 else inputs[0]}

    def frame(self, stage: Stage, output: str) -> DataFrame:
        if output == stage.source and "types" not in stage.nodes[output]:
            return stage.frame
        task = self.task(stage, output)
        return by_position(stage.frame).mapInArrow(task, from_arrow_schema(task.schema(), prefer_timestamp_ntz=True))

    def grouped(self, node: str, above: Stage) -> Stage:
        frame = self.frame(above, self.flow.inputs(node)[0])
        source = {above.source: {"id": above.source, "type": "host_source"}}
        work = self.flow.nodes[node] | {"from": above.source}
        numbered = by_position(frame).withColumn(ORDINAL, sql.monotonically_increasing_id())
        columns, whole = self.key_columns(node, Stage(frame, source))
        listing = {"pivot": "columns", "denormalize": "measures"}.get(self.flow.option(node, "type"))
        if listing and listing not in work and "measures_from" not in work:
            found, faulty = self.discover(node, Stage(numbered.toDF(*frame.columns, ORDINAL), source))
            work |= {listing: self.flow.literal(found + self.spare_columns(node, faulty))} if found else {}

        keys = [f"c{position}" for position in columns]
        together = numbered.repartition(*keys) if keys else numbered.repartition(1)
        ordered = together.sortWithinPartitions(*keys, ORDINAL).drop(ORDINAL).toDF(*frame.columns)
        return Stage(ordered, source | {node: work | {"input": "sorted" if whole else "unsorted"}})

    def spare_columns(self, node: str, keys: list[Key]) -> list[Any]:
        """Columns for the keys that only faulty rows have, so that each row meets its own fault. `task` drops them."""
        values = as_list(self.flow.option(node, "values") or self.flow.option(node, "value"))
        cells = [{"when": key, "value": bare(as_value(value))} for key in keys for value in values]
        if cells:
            self.with_spares.add(node)
        return [cell | {"name": f"{SPARE} {position}"} for position, cell in enumerate(cells)]

    def key_columns(self, node: str, stage: Stage) -> tuple[list[int], bool]:
        """The positions of the input columns in a node's set key, and whether they are all of it.

        Only the library knows what a selector or a default picks, so this asks it for the node's output.
        """
        flow, kind = self.flow, self.flow.option(node, "type")

        def names(**changes: Any) -> list[str]:
            work = {name: value for name, value in flow.nodes[node].items() if name != "measures_from"}
            work |= {"from": stage.source} | {name: flow.literal(value) for name, value in changes.items()}
            return list(self.task(stage.plus({node: work}), node).schema().names)

        cells = "measures" if kind == "denormalize" else "columns"
        listed: Node = {} if cells in flow.nodes[node] else {cells: []}
        keys, made = flow.option(node, "keys"), []
        if kind == "denormalize" and keys is not None:
            keys = [dict(key) if isinstance(key, dict) else key for key in as_list(keys)]
            # A key's name may be that of an input column that it has nothing to do with.
            for position, key in enumerate(keys):
                if isinstance(key, dict) and key.keys() & {"column", "const", "expr"}:
                    key["name"] = f"{ORDINAL} {position}"
                    made.append(key)
        with_keys = names(**listed) if keys is None else names(**listed, keys=keys)
        picked = with_keys[: len(with_keys) - len(names(**listed, keys=[]))] if keys != [] else []
        sources = {key["name"]: key.get("column") for key in made}
        columns = [position_of(stage.frame.columns, name) for key in picked if (name := sources.get(key, key))]
        return list(dict.fromkeys(columns)), not any("expr" in key for key in made)

    def discover(self, node: str, numbered: Stage) -> tuple[list[Key], list[Key]]:
        """The pivot keys of sound rows, in their order, and those of only faulty ones. Nothing else is collected."""
        flow = self.flow
        on = [as_value(each) | {"name": f"on{n}"} for n, each in enumerate(as_list(flow.option(node, "on")))]
        names = [each["name"] for each in on]
        # A faulty row adds no column, so whatever may be at fault is counted too.
        values = as_list(flow.option(node, "values") or flow.option(node, "value"))
        tried = [{"as": flow.option(node, "as")} | as_value(each) for each in values]
        tried += [key for key in as_list(flow.option(node, "keys")) if isinstance(key, dict) and "expr" in key]
        measures: list[Node] = [{"when": 0, "name": "first", "aggregate": "min"}]
        for each in (each for each in tried if each.get("as") or "expr" in each):
            measures.append({"when": 0, "name": f"tried{len(measures)}", "value": bare(each), "aggregate": "count"})
            measures[-1] |= {"as": each["as"]} if each.get("as") else {}
        survey = {"id": node, "type": "denormalize", "from": numbered.source, "on": {"const": 0}, "value": ORDINAL}
        survey |= {"keys": flow.literal(on), "measures": flow.literal(measures)}
        survey |= {"on_error": flow.nodes[node]["on_error"]} if "on_error" in flow.nodes[node] else {}

        most = int(flow.option(node, "max_columns") or MAX_COLUMNS)
        seen = self.frame(numbered.plus({node: survey}), node)
        for key in seen.schema[: len(names)]:
            if not isinstance(key.dataType, LISTABLE):
                refuse(node, "on", f"keys of type {key.dataType.simpleString()} cannot be discovered; cast them")
        firsts = seen.groupBy(*names).agg(sql.min("first").alias("first"))
        keys = firsts.orderBy(sql.col("first").isNull()).limit(most + 1).toArrow()
        if (len(keys) - keys["first"].null_count) * len(values) > most:
            reason = f'the data gives more than max_columns ({most}) columns; check "on", or raise the limit'
            raise RunError(f'node "{node}": {reason}', node)
        by = [{"column": name} for name in (names if flow.option(node, "order") == "sorted" else ["first"])]
        spelling = [
            {"id": "keys", "type": "host_source"},
            {"id": "sorted", "type": "sort", "from": "keys", "by": by},
            {"id": "texts", "type": "select", "from": "sorted", "types": {"*": "string"}},
        ]
        texts = Package({"nodes": spelling}).run({"keys": keys}, outputs=["texts"])["texts"]
        rows = [list(row.values()) for row in texts.to_arrow().to_pylist()]
        return [row[:-1] for row in rows if row[-1] is not None], [row[:-1] for row in rows if row[-1] is None]


def as_value(value: Any) -> Node:
    return value if isinstance(value, dict) else {"column": value}


def bare(value: Node) -> Node:
    """Without its name and its cell's options."""
    return {name: value[name] for name in value.keys() & {"column", "const", "expr"}}


def position_of(columns: list[str], name: str) -> int:
    """A name matches exactly, or else whatever its case and outer spaces."""
    if name in columns:
        return columns.index(name)
    return [column.strip().casefold() for column in columns].index(name.strip().casefold())
