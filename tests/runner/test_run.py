"""rowturn run: its flags, logs, summary and exit codes."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

WIDE = "Shop,Ham,Soda,Milk\nHarbour,2,6,\nStation,,12,1\n"
COUNTS = ["rows_in", "rows_out", "rows_error", "rows_ignored", "rows_dropped"]


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def read_summary():
    summary = json.loads(Path("summary.json").read_text())
    return summary["status"], {node["id"]: node for node in summary["nodes"]}


def test_data_goes_to_standard_output_and_counts_to_standard_error(orders):
    result = orders("run", "package.json")
    assert result.out == WIDE
    assert ["wide", "pivot", "5", "2", "1", "0", "0"] in [line.split()[:7] for line in result.err.splitlines()]
    assert orders("run", "package.json", "--quiet").err == ""


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--threads", "0"),
        ("--batch-rows", "none"),
        ("--memory", "lots"),
        ("--scratch", "missing"),
        ("--log-level", "loud"),
        ("--log-format", "xml"),
        ("--set", "unknown=1"),
        ("--tap", "wide"),
        ("--tap", "wdie=tap.csv"),
        ("--tap", "wide=orders.csv"),
        ("--follow", "Shop = 1"),
        ("--follow", 'Shpo == "Harbour"'),
        ("--speed", "11"),
    ],
)
def test_a_bad_flag_is_named_and_nothing_is_written(orders, flag, value):
    result = orders("run", "package.json", flag, value, status=2)
    assert flag in result.err
    assert result.out == ""
    assert not Path("out").exists()


def test_a_path_starts_at_the_package_unless_it_comes_from_set(rowturn):
    Path("flows").mkdir()
    Path("flows/in.csv").write_text("beside the package\n")
    Path("in.csv").write_text("here\n")
    nodes = {"type": "csv_source", "path": "${input}"}, {"type": "csv_sink", "path": "-"}
    Path(rowturn.package(*nodes, parameters={"input": "in.csv"})).rename("flows/package.json")
    assert rowturn("run", "flows/package.json").out == "beside the package\n"
    assert rowturn("run", "flows/package.json", "--set", "input=in.csv").out == "here\n"


def test_past_the_memory_limit_rows_spill_and_scratch_is_left_empty(rowturn):
    Path("scratch").mkdir()
    Path("in.csv").write_text("n\n" + "".join(f"{n}\n" for n in reversed(range(50_000))))
    flags = ["--memory", "64KB", "--scratch", "scratch", "--summary", "summary.json", "--log-level", "debug"]
    result = rowturn.copy("in.csv", types={"n": "int64"}, through=[{"type": "sort", "by": "n"}], flags=flags)
    assert result.out.split()[1:] == [str(n) for n in range(50_000)]
    assert read_summary()[1]["sort"]["scratch_bytes"] > 0
    assert "spill" in result.err
    assert not list(Path("scratch").iterdir())


def test_the_summary_accounts_for_every_row(rowturn):
    Path("in.csv").write_text("a,n\nx,1\n\ny,bad\nz,3\n")
    flags = ["--summary", "summary.json"]
    rowturn.copy(
        "in.csv", types={"n": "int64"}, on_error="ignore", through=[{"type": "filter", "where": "n > 1"}], flags=flags
    )
    status, nodes = read_summary()
    assert status == "succeeded"
    assert [nodes["csv_source"][count] for count in COUNTS[1:]] == [3, 0, 1, 1]
    assert [nodes["filter"][count] for count in COUNTS] == [3, 1, 0, 0, 2]


@pytest.mark.parametrize(("types", "status"), [({"n": "int64"}, 1), ({"m": "int64"}, 2)])
def test_the_summary_is_written_when_the_run_fails(rowturn, types, status):
    Path("in.csv").write_text("n\nbad\n")
    rowturn.copy("in.csv", types=types, flags=["--summary", "summary.json"], status=status)
    assert read_summary()[0] == "failed"


def test_json_logs_are_one_object_a_line(orders):
    Path("orders.csv").write_text('Shop,Product,Qty\n"a ""b""\n\\c",Ham,1\n')
    result = orders("run", "package.json", "--log-level", "trace", "--log-format", "json", "--log-file", "run.log")
    lines = json_lines(Path("run.log").read_text())
    assert all({"time", "level", "thread", "node", "message"} <= line.keys() for line in lines)
    assert {line["node"] for line in lines} >= {"orders", "wide", "result", "rejects"}
    assert {line["level"] for line in lines} >= {"trace", "debug"}
    assert "trace" not in result.err


def test_a_trace_tells_each_batch_and_set(orders):
    flags = ["--log-level", "trace", "--log-format", "json", "--batch-rows", "1", "--threads", "1", "--quiet"]
    result = orders("run", "package.json", *flags)
    lines = json_lines(result.err)
    assert result.out == WIDE
    assert len({line["thread"] for line in lines if line["level"] == "trace"}) == 1
    assert sum(line["node"] == "orders" and "batch" in line["message"] for line in lines) >= 5
    assert any('set Shop = "Station"' in line["message"] for line in lines)


def test_debug_tells_columns_and_ends_but_no_batch(orders):
    log = orders("run", "package.json", "--log-level", "debug").err
    assert '"Ham" int64' in log
    assert "wide: ended" in log
    assert "batch" not in log


def test_follow_shows_a_row_at_every_output_with_its_line(orders):
    result = orders("run", "package.json", "--quiet", "--follow", "Qty == 5")
    assert result.out == WIDE
    seen = [line for line in result.err.splitlines() if "line 4" in line]
    assert {line.split()[0] for line in seen} >= {"orders", "wide.error"}
    assert "Station" not in result.err


def test_taps_copy_outputs_and_change_no_result(orders):
    assert orders("run", "package.json", "--tap", "wide=wide.csv", "--tap", "wide.error=bad.jsonl").out == WIDE
    assert Path("wide.csv").read_text() == WIDE
    assert [row["error_line"] for row in json_lines(Path("bad.jsonl").read_text())] == [4]


def test_a_tap_does_not_count_as_reading_an_error_output(rowturn):
    Path("in.csv").write_text("n\n1\nbad\n")
    rowturn.copy("in.csv", types={"n": "int64"}, flags=["--tap", "csv_source.error=bad.csv"], status=1)


@pytest.mark.parametrize(("content", "status"), [("a;n\nx;1\n", 0), ("a;n\nx;bad\n", 1), (None, 1)])
def test_values_from_the_environment_are_shown_nowhere(rowturn, monkeypatch, content, status):
    secret = "k7-hidden-q9"
    monkeypatch.setenv("SECRET", secret)
    if content:
        Path(f"{secret}.csv").write_text(content)
    flags = ["--log-level", "trace", "--log-file", "run.log", "--summary", "summary.json", "--report", "run.html"]
    label = {"type": "select", "description": "${env.SECRET}"}
    result = rowturn.copy("${env.SECRET}.csv", types={"n": "int64"}, through=[label], flags=flags, status=status)
    shown = {name: Path(name).read_text() for name in ("run.log", "summary.json", "run.html")} | {"run": result.err}
    for form in ("text", "dot", "mermaid") if content else ():
        explained = rowturn("explain", "package.json", "--format", form)
        shown[form] = explained.out + explained.err
    assert [name for name, text in shown.items() if secret in text] == []


def start_copying(rowturn, *more_nodes):
    """Starts a copy from pipe to pipe, and waits until its first row has come through."""
    source = {"type": "csv_source", "path": "-", "skip": 0}
    package = rowturn.package(source, {"type": "csv_sink", "path": "-"}, *more_nodes)
    process = subprocess.Popen([rowturn.path, "run", package], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    process.stdin.write(b"a,b\n1,2\n")
    assert process.stdout.readline() + process.stdout.readline() == b"a,b\n1,2\n"
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_and_leaves_no_file(rowturn, number):
    with start_copying(rowturn, {"id": "file", "type": "csv_sink", "path": "out.csv"}) as process:
        process.send_signal(number)
        assert process.wait(60) in (128 + number, -number)
    assert list(Path().iterdir()) == [Path("package.json")]


def test_a_closed_pipe_stops_the_run(rowturn):
    with start_copying(rowturn) as process:
        process.stdout.close()
        process.stdin.write(b"3,4\n")
        assert process.wait(60) in (141, -signal.SIGPIPE)


def test_a_run_on_text_files_does_not_wait_for_arrow_to_load(rowturn):
    with start_copying(rowturn) as process:
        libraries = Path(f"/proc/{process.pid}/maps").read_text()
        process.stdin.close()
    assert "libtbb" in libraries
    assert "libarrow" not in libraries
