"""At a limit the run works. Past it, the refusal names the limit, and comes within a cap on memory and CPU time."""

import json
import zipfile

import pytest
import xlsxwriter
from workplace import SANITIZED, node, sink, source

# Arrow's usual pool reserves a gigabyte that it never touches.
CAPPED = 'exec "$@"' if SANITIZED else '(ulimit -d 1000000 -t 30; ARROW_DEFAULT_MEMORY_POOL=system exec "$@")'
ONE_ROW = {"id": "in", "type": "inline_source", "columns": ["n"], "rows": [[1]]}


def refusal(place, nodes, code, feed=""):
    return place.run([*nodes, sink("out.csv")], "--threads", 2, shell=feed + CAPPED, expect=code).stderr


@pytest.mark.parametrize(
    ("start", "reader"),
    [
        ("", source("-")),
        (r"a,b\n1,", source("-", skip=0)),
        (r'a,b\n1,"', source("-", skip=0)),
        ("", source("-", type="fixed_width_source", columns=[{"name": "a", "width": 1}])),
    ],
    ids=["header", "record", "quoted", "fixed_width"],
)
def test_a_line_that_never_ends(place, start, reader):
    assert "max_record (64MB)" in refusal(place, [reader], 1, f"(printf '{start}'; cat /dev/zero) | ")


def test_a_record_of_exactly_max_record(place):
    for extra, code in [(0, 0), (1, 1)]:
        place.write("in.csv", "a,b\n" + "1,2\n" * 200 + "1," + "x" * (998 + extra) + "\n")
        place.run([source("in.csv", max_record="1000B"), sink("out.csv")], expect=code)
    assert place.text("out.csv").endswith("1," + "x" * 998 + "\n")


def test_columns_of_a_text_file(place):
    place.write("in.csv", "a," * 1_000_001 + "a\n")
    assert "more than 1000000 columns" in refusal(place, [source("in.csv")], 1)


def test_discovered_columns(place):
    nodes = [source("-", "long", header=0, names="p")]
    nodes.append(node("in", "pivot", "long", keys=[], on="p", values={"const": 1}))
    assert "max_columns" in refusal(place, nodes, 1, "seq 1000000000 | ")


def test_keys_of_json_lines(place):
    line = json.dumps(dict.fromkeys(map(str, range(20_000)), 1))
    place.write("in.jsonl", f'{line}\n{line[:-1]}, "7": 2}}\n')
    nodes = [source("in.jsonl"), node("bad", "select", "in.error", columns=["error_code", "error_line"])]
    assert place.run([*nodes, sink("-", "bad")], shell=CAPPED).stdout == b"error_code,error_line\nmalformed_row,2\n"
    place.write("in.jsonl", line + '\n{"more": 1}\n')
    assert "more than 20000 different keys" in refusal(place, [source("in.jsonl")], 1)


def test_a_deep_value_in_json_lines_is_carried_as_text(place):
    deep = "[" * 100_000 + "]" * 100_000
    place.write("in.jsonl", f'{{"a": {deep}}}\n')
    assert place.run([source("in.jsonl"), sink("-")], shell=CAPPED).stdout.decode() == f"a\n{deep}\n"


def test_nesting_of_a_package(place):
    deep = []
    for _ in range(100):
        deep = [deep]
    assert "more than 64 deep" in refusal(place, [ONE_ROW | {"rows": deep}], 2)


@pytest.mark.parametrize(("before", "after"), [("(", ")"), ("ABS(", ")"), ("", " * 1"), ("FALSE ? 0 : ", "")])
def test_nesting_of_an_expression(place, before, after):
    def nodes(depth):
        return [
            ONE_ROW | {"id": "one"},
            node("in", "derive", "one", columns={"n": before * depth + "n" + after * depth}),
        ]

    assert place.run([*nodes(499), sink("-")], shell=CAPPED).stdout == b"n\n1\n"
    assert "more than 500 deep" in refusal(place, nodes(100_000), 2)


def test_a_workbook_that_unpacks_to_a_giant_cell(place):
    with xlsxwriter.Workbook(place / "small.xlsx") as book:
        book.add_worksheet().write(0, 0, 1)
    with (
        zipfile.ZipFile(place / "small.xlsx") as small,
        zipfile.ZipFile(place / "in.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as large,
    ):
        for name in small.namelist():
            with large.open(name, "w") as part:
                start, cell, end = small.read(name).partition(b"<v>")
                part.write(start + cell)
                for _ in range(65 if cell else 0):
                    part.write(b"1" * (1 << 20))
                part.write(end)
    assert "more than 64MB" in refusal(place, [source("in.xlsx")], 1)
