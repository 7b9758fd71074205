"""What a package needs if each partition of its input is to run by itself, and why some packages cannot."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypedDict

from . import _native
from ._errors import PackageError
from ._package import Inputs, Package, as_list, to_json

Node = dict[str, Any]

REASONS = {
    "sort": "each partition would be sorted by itself; call orderBy on the result",
    "fill_down": "the value above a row may lie in another partition",
    "join": "each partition would add the reference's unmatched rows; use Spark's join",
}


class PlannedNode(TypedDict):
    """What the library's plan says of a node. An output is its node's position, and its own name."""

    position: int
    type: str
    inputs: list[tuple[int, str]]
    reference: list[tuple[int, str]]
    is_sink: bool
    row_scope: str
    infers_types: bool


def refuse(node: str, option: str, reason: str) -> NoReturn:
    message = f"cannot run on Spark: {reason}"
    raise PackageError(f'node "{node}": {option}: {message}', [(node, option, message)])


class Flow:
    """The nodes of a valid package, with its parameters fixed on the driver."""

    def __init__(self, package: Package, inputs: Inputs, parameters: Mapping[str, Any], outputs: Sequence[str]) -> None:
        planned: list[PlannedNode] = package._planned_nodes(inputs, parameters, outputs)
        definition = package.definition
        self._declared, self._given = to_json(definition.get("parameters", {})), to_json(parameters)
        self.parameters = {name: self.resolve(f"${{{name}}}") for name in definition.get("parameters", {})}
        self.nodes: dict[str, Node] = {self.resolve(node["id"]): node for node in as_list(definition["nodes"])}
        self._ids = list(self.nodes)
        self.plan = {self._ids[node["position"]]: node for node in planned}
        self.outputs = list(dict.fromkeys([*self.of_type("host_sink"), *outputs]))
        self.read = {*self.outputs, *(name for node in self.nodes for name in self.inputs(node) + self.reference(node))}
        self.check()

    def resolve(self, value: Any) -> Any:
        return json.loads(_native.resolve(to_json(value), self._declared, self._given))

    def option(self, node: str, name: str) -> Any:
        return self.resolve(self.nodes[node].get(name))

    def literal(self, value: Any) -> str:
        """Stands for `value` in a node. As a parameter, a `${` within it is not expanded."""
        name = f"literal {len(self.parameters)}"
        self.parameters[name] = value
        return f"${{{name}}}"

    def of_type(self, *types: str) -> list[str]:
        return [node for node in self.nodes if self.plan[node]["type"] in types]

    def groups(self, node: str) -> bool:
        return self.plan[node]["row_scope"] == "each_set"

    def _names(self, outputs: list[tuple[int, str]]) -> list[str]:
        return [self._ids[position] + (f".{name}" if name else "") for position, name in outputs]

    def inputs(self, node: str) -> list[str]:
        return self._names(self.plan[node]["inputs"])

    def reference(self, node: str) -> list[str]:
        return self._names(self.plan[node]["reference"])

    def node_of(self, output: str) -> str:
        return max((node for node in self.nodes if f"{output}.".startswith(f"{node}.")), key=len)

    def lineage(self, output: str) -> list[str]:
        """The nodes that an output's rows have come through, its own included."""
        node = self.node_of(output)
        return list(dict.fromkeys([*(above for name in self.inputs(node) for above in self.lineage(name)), node]))

    def is_partitioned(self, output: str) -> bool:
        return any(self.plan[node]["type"] == "host_source" for node in self.lineage(output))

    def fixed_nodes(self, output: str) -> Iterator[str]:
        """All that makes an output which is the same in every partition."""
        for node in self.lineage(output):
            yield node
            for name in self.reference(node):
                yield from self.fixed_nodes(name)

    def check(self) -> None:
        for node, planned in self.plan.items():
            kind = planned["type"]
            if (planned["is_sink"] or not planned["inputs"]) and kind not in (
                "host_source",
                "host_sink",
                "inline_source",
            ):
                refuse(node, "type", f"every partition would repeat this {kind}; use host_{kind.rpartition('_')[2]}")
        for node in self.nodes:
            self.check_surroundings(node)
            if any(map(self.is_partitioned, self.reference(node))):
                option = "reference" if "reference" in self.nodes[node] else "measures_from"
                refuse(node, option, "each partition would see a part of it; use an inline_source, or Spark's join")
            if self.is_partitioned(node):
                self.check_partitioned(node)
        for output in self.outputs:
            if not self.is_partitioned(output):
                refuse(self.node_of(output), "from", "its rows come from no host_source")

    def check_surroundings(self, node: str) -> None:
        for name, value in self.nodes[node].items():
            text = "" if name == "description" else to_json(value)
            if re.search(r"(?<!\$)\$\{env\.", text):
                refuse(node, name, "an executor has another environment; read it in a parameter's default")
            text += "".join(to_json(given) for each, given in self.parameters.items() if f"${{{each}}}" in text)
            if re.search(r"GET(UTC)?DATE\s*\(", text, re.IGNORECASE):
                refuse(node, name, "each partition would read its own clock; pass the time as a parameter")

    def check_partitioned(self, node: str) -> None:
        kind = self.plan[node]["type"]
        if self.plan[node]["row_scope"] == "whole_input":
            refuse(node, "type", REASONS.get(kind, f"a {kind} is not known to work on part of the rows"))
        if self.option(node, "max_errors") not in (None, 0, "100%"):
            refuse(node, "max_errors", "each partition would count by itself; count the error output")
        if self.plan[node]["infers_types"]:
            refuse(node, "types", "each partition could infer another type; declare it")
        if kind == "union" and len({self.shuffle_of(name) for name in self.inputs(node)}) > 1:
            refuse(node, "from", "its inputs are not partitioned alike; use Spark's unionByName")
        if self.groups(node) and self.option(node, "input") == "runs":
            refuse(node, "input", "a run may cross from one partition into the next")
        for above in self.lineage(self.inputs(node)[0]) if self.groups(node) else []:
            if self.groups(above) or self.plan[above]["type"] == "union":
                refuse(node, "from", f'it takes rows in their order, which "{above}" has lost; make two runs of it')

    def shuffle_of(self, output: str) -> str | None:
        """The node at which the rows of an output were last laid out in partitions."""
        sources = self.of_type("host_source")
        lineage = self.lineage(output) if self.is_partitioned(output) else []
        return next((node for node in reversed(lineage) if node in sources or self.groups(node)), None)
