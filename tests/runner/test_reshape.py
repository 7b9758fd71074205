"""The one-line commands: pivot, unpivot and denormalize."""

import csv
import re
import shlex
from pathlib import Path

import pytest

UNSORTED = "Shop,Product,Qty\nS1,Soda,2\nS2,Ham,1\nS1,Ham,3\n"
WIDE = "Shop,Soda,Ham\nS1,2,3\nS2,,1\n"
PIVOT = "pivot long.csv --on Product --values Qty"


@pytest.fixture
def line(rowturn):
    Path("long.csv").write_text(UNSORTED)
    Path("wide.csv").write_text(WIDE)
    Path("bad.csv").write_text(UNSORTED + "S1,Ham,4\nS3,Ham,many\nS4\n")
    return lambda text, **how: rowturn(*shlex.split(text), **how)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (PIVOT, WIDE),
        (PIVOT + " --columns Ham,Soda --as int64 --fill 0", "Shop,Ham,Soda\nS1,3,2\nS2,1,0\n"),
        (PIVOT + " --keys '[]' --aggregate sum --types Qty=decimal(4,1)", "Soda,Ham\n2.0,4.0\n"),
        (
            PIVOT + " --names '{value} of {on}' --order sorted --input runs",
            "Shop,Qty of Ham,Qty of Soda\nS1,,2\nS2,1,\nS1,3,\n",
        ),
        (PIVOT + " --source-names Store --footer 1", "Store,Soda,Ham\nS1,2,\nS2,,1\n"),
        (
            "unpivot wide.csv --columns Soda,Ham --name Product --value Qty --nulls drop",
            "Shop,Product,Qty\nS1,Soda,2\nS1,Ham,3\nS2,Ham,1\n",
        ),
        ("""unpivot wide.csv --columns '{"prefix": "H"}' --keep Shop""", "Shop,name,value\nS1,Ham,3\nS2,Ham,1\n"),
        ("unpivot wide.csv --keep Shop --nulls drop", "Shop,name,value\nS1,Soda,2\nS1,Ham,3\nS2,Ham,1\n"),
        (PIVOT + """ --columns '["Ham", {"when": "Soda", "name": "Pop"}]'""", "Shop,Ham,Pop\nS1,3,2\nS2,1,\n"),
        ("denormalize long.csv --on Product --value Qty", WIDE),
    ],
)
def test_flags_are_the_options_of_the_nodes(line, command, expected):
    assert line(command).out == expected


def test_a_dash_is_standard_input(line):
    assert line("pivot - --on Product --values Qty", stdin=UNSORTED.encode()).out == WIDE


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("o.tsv", b"Shop\t"),
        ("o.csv.gz", b"\x1f\x8b"),
        ("o.jsonl", b"{"),
        ("o.parquet", b"PAR1"),
        ("o.arrow", b"ARROW1"),
    ],
)
def test_the_ending_picks_the_format(line, name, start):
    assert line(f"{PIVOT} -o {name}").out == ""
    assert Path(name).read_bytes().startswith(start)
    assert line(f"unpivot {name} --columns Ham --keep Shop").out == "Shop,name,value\nS1,Ham,3\nS2,Ham,1\n"


@pytest.mark.parametrize(
    ("command", "status", "says"),
    [
        ("pivot long.csv --values Qty", 2, "--on"),
        ("pivot long.csv --on Prodcut --values Qty", 2, '--on: .*"Product"'),
        (PIVOT + " --aggregate summ", 2, '--aggregate: .*"sum"'),
        (PIVOT + " --aggregate sum", 2, "--types Qty=int64"),
        (PIVOT + " --input sorted", 1, "--input unsorted"),
        (PIVOT + " --max-columns 1", 1, "--max-columns"),
        (PIVOT + " --encoding nonesuch", 2, "--encoding"),
        (PIVOT + " -o out.xlsx", 2, "--output"),
        ("pivot bad.csv --on Product --values Qty --footer 1", 1, "(?s)--aggregate.*--errors"),
        ("pivot bad.csv --on Product --values Qty --on-error ignore --max-errors 0", 1, "--max-errors"),
        ("unpivot bad.csv --columns Qty", 1, "--short-rows"),
        ("unpivot wide.csv --columns Ham --source-types Hma=int64", 2, '--source-types: .*"Ham"'),
    ],
)
def test_messages_name_flags(line, command, status, says):
    message = line(command, status=status).err
    assert re.search(says, message)
    assert "on_error" not in message


def test_a_guess_names_the_flag_that_overrides_it(line):
    Path("long.csv").write_text(UNSORTED.replace(",", ";"))
    assert "--delimiter" in line(PIVOT).err


def test_errors_takes_the_faulty_rows_of_the_file_and_of_the_reshape(line):
    assert line("pivot bad.csv --on Product --values Qty --types Qty=int64 --errors errors.csv").out == WIDE
    codes = re.findall(r",(duplicate_key|conversion|malformed_row),", Path("errors.csv").read_text())
    assert sorted(codes) == ["conversion", "duplicate_key", "malformed_row"]


def test_a_saved_package_gives_the_same_result_from_another_folder(line):
    line(f"{PIVOT} -o out.csv --save flows/saved.json")
    Path("out.csv").unlink()
    line("run flows/saved.json")
    assert Path("out.csv").read_text() == WIDE


def test_nothing_is_saved_when_the_run_fails(line):
    line(f"{PIVOT} --input sorted --save saved.json", status=1)
    assert not Path("saved.json").exists()


@pytest.mark.parametrize(
    "flags", ["--save long.csv", "-o out.csv --save out.csv", "--errors long.csv", "--summary -", "--log-file -"]
)
def test_no_flag_writes_over_the_input_or_the_result(line, flags):
    line(f"{PIVOT} {flags}", status=2)
    assert Path("long.csv").read_text() == UNSORTED
    assert not Path("out.csv").exists()


def test_a_package_that_cannot_be_saved_leaves_no_result(line):
    Path("folder").mkdir()
    line(f"{PIVOT} -o out.csv --save folder", status=1)
    assert not Path("out.csv").exists()


def test_an_error_file_can_be_fed_back_in(line):
    Path("again.csv").write_text("raw,error_code,p,v\nmine,old,y,1\nshort\n")
    line("pivot again.csv --on p --values v --columns x --errors new.csv")
    rows = list(csv.DictReader(Path("new.csv").read_text().splitlines()))
    assert [(row["raw"], row["error_code"], row["error_code_2"], row["raw_2"]) for row in rows] == [
        ("mine", "old", "unmatched_key", ""),
        ("", "", "malformed_row", "short"),
    ]


def test_quote_takes_null(line):
    Path("inches.csv").write_text('k,size\n"a,5\n')
    assert line("unpivot inches.csv --keep k --quote null").out == 'k,name,value\n"""a",size,5\n'
