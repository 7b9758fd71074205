"""What reaches the terminal, the log and the summary."""

import json
import re
import subprocess
from pathlib import Path

import pytest

TITLED = "Harvest\n\nk,p,v\na,x,1\n"


def test_warnings_reach_standard_error_the_log_the_summary_and_the_report(rowturn):
    Path("in.csv").write_text(TITLED)
    flags = ["-q", "--log-file", "run.log", "--summary", "summary.json", "--report", "run.html"]
    assert "warning: csv_source: " in rowturn.copy("in.csv", flags=flags).err
    (warning,) = json.loads(Path("summary.json").read_text())["warnings"]
    assert (warning["node"], warning["code"]) == ("csv_source", "titles")
    assert warning["message"] in Path("run.log").read_text()
    assert "Harvest" in Path("run.html").read_text()


def test_a_warning_of_a_one_line_command_names_flags(rowturn):
    Path("in.csv").write_text(TITLED + "A,x,2\n")
    said = rowturn("pivot", "in.csv", "--on", "p", "--values", "v", "-q").err
    assert "set --skip 2" in said
    assert "set --ignore-in-keys case,spaces, or else set --ignore-in-keys ''" in said


def test_the_log_grows_by_dated_lines_and_holds_the_failure(rowturn):
    Path("in.csv").write_text("a;n\nx;bad\n")
    rowturn.copy("in.csv", flags=["--log-file", "run.log"])
    rowturn.copy("in.csv", types={"n": "int64"}, flags=["--log-file", "run.log"], status=1)
    rowturn("run", "missing.json", "--log-file", "run.log", status=2)
    lines = Path("run.log").read_text().splitlines()
    assert [re.match(r"\d{4}-\d\d-\d\d [\d:.]+ (\w+)", line)[1] for line in lines] == ["info", "info", "error", "error"]
    assert '"bad"' in lines[2]
    assert "missing.json" in lines[3]


@pytest.mark.parametrize("file", [[], ["--log-file", "run.log"]])
def test_a_json_log_has_its_failure_as_json(rowturn, file):
    Path("in.csv").write_text("n\nbad\n")
    said = rowturn.copy("in.csv", types="int64", flags=["--log-format", "json", *file], status=1).err
    (entry,) = map(json.loads, (Path("run.log").read_text() if file else said).splitlines())
    assert entry["level"] == "error"
    assert '"bad"' in entry["message"]


def test_a_killed_run_leaves_no_earlier_success(rowturn):
    flags = ["--summary", "summary.json", "--report", "run.html"]
    rowturn.copy("-", skip=0, flags=flags, stdin=b"a\n1\n")
    command = [rowturn.path, "run", "package.json", *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"a\n1\n")
        assert process.stdout.readline() == b"a\n"
        process.kill()
    assert json.loads(Path("summary.json").read_text())["status"] == "running"
    assert ">running<" in Path("run.html").read_text()


@pytest.mark.parametrize("cell", ['see "values" tab', 'it\'s: set "on": "x"', "values", "max_errors (1)"])
def test_a_cell_is_not_reworded(rowturn, cell):
    Path("in.tsv").write_text(f"k\tp\tv\na\tx\t{cell}\n")
    said = rowturn("pivot", "in.tsv", "--on", "p", "--values", "v", "--types", "v=int64", status=1).err
    assert cell in said.replace('""', '"')
    assert "--errors FILE" in said


def test_control_characters_do_not_reach_the_terminal(rowturn):
    name = "a\x1b[2J\x9b.csv"
    Path(name).write_text("k;\x1b]0;p;v\na;1;x;1\na;1;x;2\n")
    said = rowturn("pivot", name, "--on", "p", "--values", "v", "--follow", "TRUE", status=1).err
    said += rowturn("pivot", "missing" + name, "--on", "p", "--values", "v", status=1).err
    assert "duplicate_key" in said
    assert not re.search("[\x1b\x9b]", said)


@pytest.mark.parametrize("words", [["--set", "db"], ["--set", "db="], []])
def test_a_slip_on_the_command_line_shows_no_password(rowturn, words):
    assert "hunter2" not in rowturn("run", "package.json", *words, "DSN=x;PWD=hunter2", status=2).err


@pytest.mark.parametrize(("value", "path"), [("/no/such/folder", "${env.DATA}/in.csv"), ("none.csv", "${env.DATA}")])
def test_a_path_from_the_environment_is_shown(rowturn, monkeypatch, value, path):
    monkeypatch.setenv("DATA", value)
    assert f"cannot read {value}" in rowturn.copy({"type": "csv_source", "path": path}, status=1).err


@pytest.mark.parametrize(
    "command",
    [
        ["pivot", "--on", "p", "--values", "n"],
        ["denormalize", "--on", "p", "--value", "n"],
        ["unpivot", "--columns", "n"],
        ["inspect"],
    ],
)
def test_every_one_line_command_takes_the_source_s_names_and_types(rowturn, command):
    Path("in.csv").write_text("a,b,c\nk,x,007\n")
    shown = rowturn(command[0], "in.csv", *command[1:], "--source-names", "k,p,n", "--source-types", "n=int64").out
    assert re.search(r"\b7\b", shown)


@pytest.mark.parametrize("longer", [False, True])
def test_an_input_that_is_rewritten_during_the_run_fails_it(rowturn, longer):
    rows = 2_000_000
    Path("in.csv").write_bytes(b"a,b\n" + b"old,1\n" * rows)
    package = rowturn.package({"type": "csv_source", "path": "in.csv"}, {"type": "csv_sink", "path": "-"})
    with subprocess.Popen([rowturn.path, "run", package], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(100)
        with Path("in.csv").open("r+b") as file:
            file.write(b"a,b\n" + b"new,2\n" * (rows + longer))
        said = process.communicate()[1].decode()
    assert process.returncode == 1
    assert "in.csv changed" in said
