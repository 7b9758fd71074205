"""The flows that rowturn.spark refuses. What needs Spark itself is in tests/packaging."""

import pyarrow as pa
import pytest
import rowturn
from rowturn._partitioning import Flow

PIVOT = {"type": "pivot", "on": "m", "values": "v"}
NAMES = {"type": "inline_source", "columns": ["k"], "rows": [["a"]]}
PARAMETERS = {"order": "runs", "clock": {"at": "getdate ()"}, "home": "${env.PATH}"}


def flow_of(*nodes):
    """Each node reads the one before it."""
    chain = [{"id": f"n{position + 1}", "from": f"n{position}"} | node for position, node in enumerate(nodes)]
    chain = [{name: value for name, value in node.items() if name != "from" or "rows" not in node} for node in chain]
    sources = [{"id": name, "type": "host_source"} for name in ("n0", "other")]
    inputs = dict.fromkeys(("n0", "other"), pa.table({"k": ["a"], "m": ["b"], "v": ["1"]}))
    return Flow(rowturn.Package({"parameters": PARAMETERS, "nodes": sources + chain}), inputs, {}, [chain[-1]["id"]])


@pytest.mark.parametrize(
    ("option", "nodes"),
    [
        ("type", [{"type": "sort", "by": "k"}]),
        ("type", [{"type": "fill_down", "columns": "k"}]),
        ("type", [{"type": "csv_sink", "path": "out.csv"}]),
        ("input", [PIVOT | {"input": "${order}"}]),
        ("max_errors", [PIVOT | {"max_errors": "5%"}]),
        ("types", [{"type": "select", "types": [{"columns": "v", "as": {"type": "infer"}}]}]),
        ("reference", [{"type": "lookup", "reference": "other", "on": "k", "prefix": "r"}]),
        ("type", [NAMES, {"type": "join", "from": "n0", "reference": "n1", "on": "k", "kind": "full"}]),
        (
            "measures_from",
            [
                {"type": "select", "columns": "m"},
                {"type": "denormalize", "from": "n0", "on": "m", "value": "v", "as": "int64", "measures_from": "n1"},
            ],
        ),
        ("from", [{"type": "union", "from": ["n0", "other"]}]),
        ("from", [PIVOT, {"type": "union", "from": ["n0", "n1"]}]),
        ("from", [PIVOT, {"type": "select"}, {"type": "aggregate", "keys": "k"}]),
        ("from", [{"type": "union", "from": ["n0", "n0.error"]}, PIVOT]),
        ("columns", [{"type": "derive", "columns": {"at": "GETUTCDATE()"}}]),
        ("columns", [{"type": "derive", "columns": "${clock}"}]),
        ("rename", [{"type": "select", "columns": "k", "rename": {"k": "${env.PATH}"}}]),
    ],
)
def test_a_flow_that_would_be_wrong_is_refused(option, nodes):
    with pytest.raises(rowturn.PackageError, match="cannot run on Spark") as refused:
        flow_of(*nodes)
    assert refused.value.problems[0][:2] == (f"n{len(nodes)}", option)


def test_the_driver_reads_the_environment_once(monkeypatch):
    monkeypatch.setenv("PATH", "k")
    assert flow_of({"type": "select", "columns": "${home}"}).parameters["home"] == "k"


def test_types_that_hold_lists_are_not_taken_for_infer():
    flow = flow_of({"type": "select", "types": {"v": {"type": "int64", "null": ["NA"]}}})
    assert flow.parameters["order"] == "runs"
