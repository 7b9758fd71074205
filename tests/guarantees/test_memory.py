"""However an input expands, a run at --memory 64MB ends, or is refused at a stated limit, within 200 MB more."""

import gzip
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from workplace import SANITIZED, node, sink, source

pytestmark = pytest.mark.skipif(SANITIZED, reason="measures memory")

LONG = "x" * 40_000


@pytest.fixture(params=[2, 64], ids="{} threads".format)
def bounded(place, request):
    def run(*nodes, expect=0, shell='"$@"'):
        flags = ["--memory", "64MB", "--threads", request.param, "--summary", "summary.json"]
        done = place.run(nodes, *flags, expect=expect, shell=shell.replace('"$@"', 'env time -q -f%M -o peak "$@"'))
        assert int(place.text("peak")) < (64 + 200) * 1024
        return done

    return run


def bytes_written(bounded, *nodes):
    return int(bounded(*nodes, sink("-", nodes[-1]["id"]), shell='set -o pipefail; "$@" | wc -c').stdout)


@pytest.mark.parametrize("path", ["out.parquet", "out.csv.gz"])
def test_buffers_of_a_sink(bounded, path):
    rows = "(echo a,b; yes 1234567,$(printf %080d 1) | head -n 5000000) > in.csv"
    bounded(source("in.csv"), sink(path), shell=f'{rows}; "$@" && rm in.csv')


def test_a_long_value_that_is_filled_down(place, bounded):
    place.write("in.csv", f"k,v\n1,{LONG}\n" + "1,\n" * 15_000)
    assert bytes_written(bounded, source("in.csv"), node("full", "fill_down", "in", columns="v")) == 4 + 15_001 * 40_003


@pytest.mark.parametrize("kind", ["lookup", "join"])
def test_a_long_value_that_is_looked_up(place, bounded, kind):
    place.write("in.csv", "k\n" + "2\n" * 50_000 + "1\n" * 15_000)
    place.write("r.csv", f"k,v\n1,{LONG}\n2,y\n")
    nodes = [source("in.csv"), source("r.csv", "r"), node("found", kind, "in", reference="r", on="k")]
    assert bytes_written(bounded, *nodes) == 4 + 50_000 * 4 + 15_000 * 40_003


def test_a_join_that_multiplies_rows(place, bounded):
    place.write("in.csv", "k,v\n" + "1,2\n" * 6000)
    nodes = [source("in.csv"), node("pairs", "join", "in", reference="in", on="k", prefix="r")]
    assert bytes_written(bounded, *nodes) == 7 + 6000 * 6000 * 6


def test_long_rows(place, bounded):
    with gzip.open(place / "in.csv.gz", "wb", 1) as file:
        file.writelines([b"k,v\n"] + [b"1," + b"x" * 5_000_000 + b"\n"] * 100)
    assert bytes_written(bounded, source("in.csv.gz")) == 4 + 100 * 5_000_003


def test_blank_lines_above_the_header(place, bounded):
    place.write("in.csv", "\n" * 20_000_000 + "k,v\n1,2\n")
    assert bytes_written(bounded, source("in.csv")) == 8


def test_a_quote_that_is_never_closed(place, bounded):
    with gzip.open(place / "in.csv.gz", "wb", 1) as file:
        file.writelines([b"k,v\n" + b"1,2\n" * 200 + b'1,"2\n'] + [b"1,2\n" * 1_000_000] * 100)
    assert "max_record" in bounded(source("in.csv.gz"), sink("/dev/null"), expect=1).stderr


@pytest.mark.parametrize("footer", [0, 1])
def test_a_stray_cell_in_the_last_column(place, bounded, footer):
    with xlsxwriter.Workbook(place / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["k", "v"])
        sheet.write_column(1, 0, range(5000))
        sheet.write("XFD1", "stray")
    assert bytes_written(bounded, source("in.xlsx", footer=footer)) > 4999 * 16_383


@pytest.mark.parametrize("element", [b"</row>", b"</cellXfs>"])
def test_deeply_nested_xml(place, bounded, element):
    with xlsxwriter.Workbook(place / "small.xlsx") as book:
        book.add_worksheet().write(0, 0, "k")
    with zipfile.ZipFile(place / "small.xlsx") as small, zipfile.ZipFile(place / "in.xlsx", "w") as deep:
        for name in small.namelist():
            deep.writestr(name, small.read(name).replace(element, b"<a>" * 5_000_000 + b"</a>" * 5_000_000 + element))
    assert "more than 256 deep" in bounded(source("in.xlsx"), sink("/dev/null"), expect=1).stderr


def long_lists():
    return pa.chunked_array([pa.array([[0] * 20_000] * 20)] * 100)


def repeated_binaries():
    return pa.DictionaryArray.from_arrays(pa.array([0] * 15_000, pa.int32()), pa.array([LONG.encode()]))


@pytest.mark.parametrize("make", [long_lists, repeated_binaries])
def test_a_small_parquet_file_of_large_values(place, bounded, make):
    values = make()
    pq.write_table(pa.table({"v": values}), place / "in.parquet", store_schema=False, write_statistics=False)
    assert (place / "in.parquet").stat().st_size < 1_000_000
    bounded(source("in.parquet"), sink("out.parquet"))
    assert pq.read_metadata(place / "out.parquet").num_rows == len(values)


@pytest.mark.parametrize(("text", "rows"), [("ab", 300), ("ab" * 16, 12)], ids=["2 MB", "32 MB"])
def test_an_expression_that_multiplies_text(place, bounded, text, rows):
    place.write("in.csv", "a\n" + f"{text}\n" * rows)
    nodes = [source("in.csv"), node("long", "derive", "in", columns={"a": "REPLICATE(a, 1000000)"})]
    assert bytes_written(bounded, *nodes) == 2 + rows * (len(text) * 1_000_000 + 1)
