"""Workbooks from xlsxwriter, and as raw XML for what only other programs write."""

import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
import xlsxwriter

TABLE = [["Shop", "Q1", "Q2"], ["Harbour", 1, 2], ["Station", None, 4]]
AS_CSV = "Shop,Q1,Q2\nHarbour,1,2\nStation,,4\n"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
HEADER = '<row><c t="inlineStr"><is><t>a</t></is></c><c t="inlineStr"><is><t>b</t></is></c></row>'


def fill(sheet, rows, top=0, left=0):
    for number, row in enumerate(rows, top):
        sheet.write_row(number, left, row)
    return sheet


def save(rows, path="in.xlsx", top=0, left=0, **options):
    with xlsxwriter.Workbook(path, options) as book:
        fill(book.add_worksheet(), rows, top, left)


def save_parts(parts):
    """Replaces or, with None, removes parts of a workbook."""
    save(TABLE)
    with zipfile.ZipFile("in.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist()} | parts
    with zipfile.ZipFile("in.xlsx", "w") as book:
        for name, content in parts.items():
            if content is not None:
                book.writestr(name, content)


def sheet_part(rows):
    return {"xl/worksheets/sheet1.xml": f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>'}


def test_a_sheet_is_picked_by_name_or_position_or_else_is_the_first_visible(rowturn):
    with xlsxwriter.Workbook("in.xlsx") as book:
        fill(book.add_worksheet("Setup"), [["setup"], [0]]).hide()
        fill(book.add_worksheet("Sales"), TABLE).activate()
        fill(book.add_worksheet("R&D é"), [["cost"], [9]])
    assert rowturn.copy("in.xlsx").out == AS_CSV
    assert rowturn.copy("in.xlsx", sheet="R&D é").out == "cost\n9\n"
    assert rowturn.copy("in.xlsx", sheet=1).out == "setup\n0\n"
    assert "Sales" in rowturn.copy("in.xlsx", sheet="Slaes", status=2).err


@pytest.mark.parametrize(
    ("cells", "expected"),
    [("B3:D5", AS_CSV), ("B3", AS_CSV), ("B3:C4", "Shop,Q1\nHarbour,1\n"), ("C:D", "Q1,Q2\n1,2\n,4\n")],
)
def test_a_range_leaves_out_the_rest(rowturn, cells, expected):
    save([["note"], [], ["aside", *TABLE[0]], *([None, *row] for row in TABLE[1:])])
    assert rowturn.copy("in.xlsx", range=cells).out == expected


def test_a_table_is_found_away_from_the_corner(rowturn):
    save(TABLE, top=4, left=27)
    assert rowturn.copy("in.xlsx").out == AS_CSV


def test_titles_blank_rows_and_a_footer_are_left_out_and_logged(rowturn):
    save([["Sales by shop"], ["In thousands"], [], *TABLE[:2], [], TABLE[2], [], ["Provisional"]])
    result = rowturn.copy("in.xlsx", footer=1)
    assert result.out == AS_CSV
    assert "titles" in result.err
    assert "footer" in result.err


def test_skip_header_names_null_and_types(rowturn):
    save([["not", "this"], ["007", ".."], ["008", 2.5]])
    result = rowturn.copy("in.xlsx", skip=1, header=0, names=["code"], null="..", types={"column_2": "decimal(4,2)"})
    assert result.out == "code,column_2\n007,\n008,2.50\n"


def test_merged_header_cells_name_each_column_below_them(rowturn):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = fill(book.add_worksheet(), [[None, 2023, 2024, 2023, 2024], ["North", 1, 2, 3, 4]], top=1)
        for cells, text in {"A1:A2": "Area", "B1:C1": "Wheat", "D1:E1": "Rye"}.items():
            sheet.merge_range(cells, text)
    assert rowturn.copy("in.xlsx", header=2).out == "Area,Wheat_2023,Wheat_2024,Rye_2023,Rye_2024\nNorth,1,2,3,4\n"


@pytest.mark.parametrize("from_1904", [False, True])
def test_the_number_format_tells_dates_and_times_from_numbers(rowturn, from_1904):
    cells = [
        (date(2024, 2, 29), 14, "2024-02-29"),
        (date(1904, 1, 2), "d mmm yyyy", "1904-01-02"),
        (date(9999, 12, 31), "[$-407]dd/mm/yy;@", "9999-12-31"),
        (datetime(2024, 3, 4, 23, 59, 59), 22, "2024-03-04 23:59:59"),
        (datetime(2024, 3, 4, 5, 6, 7, 250000), "yyyy-mm-dd", "2024-03-04 05:06:07.25"),
        (time(13, 30), "h:mm AM/PM", "13:30:00"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05:00"),
        (45000, '0 "days"', "45000"),
        (-1234.5, "#,##0.00;[Red]-#,##0.00", "-1234.5"),
        (0.125, "0.0%", "0.125"),
        (42, "00000", "00042"),
    ]
    with xlsxwriter.Workbook("in.xlsx", {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        for row, (value, code, _) in enumerate(cells):
            sheet.write(row, 0, value, book.add_format({"num_format": code}))
    assert rowturn.copy("in.xlsx", header=0).out.splitlines()[1:] == [text for _, _, text in cells]


def test_dates_on_both_sides_of_the_leap_day_that_1900_lacks(rowturn):
    save([["day"], [date(1900, 2, 28)], [date(1900, 3, 1)]], default_date_format="yyyy-mm-dd")
    assert rowturn.copy("in.xlsx", types={"day": "date"}).out == "day\n1900-02-28\n1900-03-01\n"


def test_a_formula_gives_its_stored_value(rowturn):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = fill(book.add_worksheet(), [["number", "text", "flag", "error"]])
        for column, (formula, value) in enumerate(
            {"=1+2": 3, '="a"&"b"': "ab", "=1<2": True, "=1/0": "#DIV/0!"}.items()
        ):
            sheet.write_formula(1, column, formula, None, value)
    assert rowturn.copy("in.xlsx").out.lower() == "number,text,flag,error\n3,ab,true,#div/0!\n"


def test_a_formula_with_no_stored_value_is_a_malformed_row(rowturn):
    save_parts(sheet_part(HEADER + "<row><c><v>1</v></c><c><f>A2*2</f></c></row><row><c><v>3</v></c></row>"))
    message = rowturn.copy("in.xlsx", status=1).err
    assert "malformed_row" in message
    assert "B2" in message
    assert rowturn.copy("in.xlsx", on_error="ignore").out == "a,b\n3,\n"


@pytest.mark.parametrize("inline", [False, True], ids=["shared", "inline"])
def test_strings_arrive_as_typed(rowturn, inline):
    texts = ["<a> & b", " padded ", "é漢😀", "bell\x07", "_x0041_", "00123456789012345678901"]
    with xlsxwriter.Workbook("in.xlsx", {"constant_memory": inline}) as book:
        sheet = fill(book.add_worksheet(), [["text"], *([text] for text in texts), ["two\nlines"]])
        sheet.write_rich_string(len(texts) + 2, 0, "half ", book.add_format({"bold": True}), "bold")
    assert rowturn.copy("in.xlsx").out == "\n".join(["text", *texts, '"two\nlines"', "half bold\n"])


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<c><v>12345678901234567890</v></c>", "12345678901234567890"),
        ("<c><v>1.23456789012345E+17</v></c>", "123456789012345000"),
        ("<c><v>0.10000000000000001</v></c>", "0.1"),
        ("<c><v>1.5E-7</v></c>", "0.00000015"),
        ('<c t="d"><v>2024-03-04</v></c>', "2024-03-04"),
        ('<c t="inlineStr"><is><r><t>漢</t></r><rPh sb="0" eb="1"><t>かん</t></rPh></is></c>', "漢"),
        ("<c t='inlineStr'><!-- </row> --><is><t><![CDATA[</row>]]>&#233;</t></is></c>", "</row>é"),
    ],
)
def test_cells_as_other_programs_store_them(rowturn, cell, text):
    save_parts(sheet_part(f"{HEADER}<row><c><v>1</v></c>{cell}</row>"))
    assert rowturn.copy("in.xlsx").out == f"a,b\n1,{text}\n"


def test_elements_may_have_a_prefix(rowturn):
    rows = "".join(f'<x:row r="{n}">\n <x:c r="A{n}"><x:v>{n}</x:v></x:c>\n</x:row>' for n in (1, 2))
    xml = f'<x:worksheet xmlns:x="{MAIN}"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    save_parts({"xl/worksheets/sheet1.xml": xml})
    assert rowturn.copy("in.xlsx").out == "1\n2\n"


@pytest.mark.parametrize("numbered", [True, False], ids=["numbered rows", "rows without numbers"])
def test_a_sheet_of_many_pieces_keeps_its_order_and_row_numbers(rowturn, numbered):
    numbers = range(2, 60_000)
    starts = (f'<row r="{n}">' if numbered else "<row>" for n in numbers)
    cells = (f'<c><v>{n}</v></c><c t="str"><v>{"x" if n == 55_555 else n}</v></c></row>' for n in numbers)
    save_parts(sheet_part(HEADER + "".join(start + rest for start, rest in zip(starts, cells, strict=True))))
    lines = rowturn.copy("in.xlsx", footer=2, flags=["--threads", "4"]).out.splitlines()
    assert [int(line.split(",")[0]) for line in lines[1:]] == list(numbers[:-2])
    assert "55555" in rowturn.copy("in.xlsx", types={"b": "int64"}, status=1).err


def test_workbooks_come_from_a_glob_or_a_pipe(rowturn):
    save([["a", "b"], [1, 2]], "1.xlsx")
    save([["b", "a"], [4, 3]], "2.xlsx")
    assert rowturn.copy("*.xlsx", file_column="file").out == "a,b,file\n1,2,1.xlsx\n3,4,2.xlsx\n"
    assert rowturn.copy({"type": "excel_source", "path": "-"}, stdin=Path("1.xlsx").read_bytes()).out == "a,b\n1,2\n"


DAMAGED_PARTS = {
    "no workbook": {"xl/workbook.xml": None},
    "no sheet": {"xl/worksheets/sheet1.xml": None},
    "no strings": {"xl/sharedStrings.xml": None},
    "an empty sheet": sheet_part(""),
    "a cut sheet": {
        "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{MAIN}"><sheetData>{HEADER}<row><c><v>1</v></c></row>'
    },
    "an unclosed cell": sheet_part(HEADER + "<row><c><v>1</c></row>"),
    "an unknown string": sheet_part(HEADER + '<row><c t="s"><v>99</v></c></row>'),
}
DAMAGED_BYTES = {
    "empty": lambda data: b"",
    "cut off": lambda data: data[: len(data) // 2],
    "text": lambda data: AS_CSV.encode(),
    "a changed digit": lambda data: data.replace(b"<v>4</v></c></row>", b"<v>5</v></c></row>"),
}


@pytest.mark.parametrize("damage", [*DAMAGED_PARTS, *DAMAGED_BYTES])
def test_a_damaged_workbook_fails_the_run_and_is_named(rowturn, damage):
    save_parts(DAMAGED_PARTS.get(damage, {}))
    file = Path("in.xlsx")
    file.write_bytes(DAMAGED_BYTES.get(damage, bytes)(file.read_bytes()))
    assert "in.xlsx" in rowturn.copy("in.xlsx", "out.csv", status=1).err
    assert not Path("out.csv").exists()


def test_marks_apply_to_text_cells_and_not_to_numbers(rowturn):
    save([["v"], [1.234], ["1.250,5"]])
    marks = {"decimal": ",", "thousands": "."}
    assert rowturn.copy("in.xlsx", types="float64", **marks).out == "v\n1.234\n1250.5\n"
    later = [{"type": "select", "types": "float64"}]
    assert rowturn.copy("in.xlsx", through=later, **marks).out == "v\n1.234\n1250.5\n"


def test_a_number_has_no_trailing_zeros(rowturn):
    cells = "".join(
        f"<row><c><v>{a}</v></c><c><v>{b}</v></c></row>" for a, b in [("2023.0", "6.50"), ("-999.0", "100")]
    )
    save_parts(sheet_part(HEADER + cells))
    assert rowturn.copy("in.xlsx", null=["-999"]).out == "a,b\n2023,6.5\n,100\n"


def test_a_placeholder_for_a_formula_s_result_is_a_fault(rowturn):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = fill(book.add_worksheet(), [["a", "b"], [2], [3]])
        sheet.write_formula("B2", "=A2*2", None, 4)
        sheet.write_formula("B3", "=A3*2")
    assert "formula in B3" in rowturn.copy("in.xlsx", status=1).err
    assert rowturn.copy("in.xlsx", on_error="ignore").out == "a,b\n2,4\n"


def test_an_inline_string_that_has_a_value_too_is_read_once(rowturn):
    cells = '<c t="inlineStr"><v>x</v><is><t>x</t></is></c><c t="inlineStr"><is><t>y</t></is><v>y</v></c>'
    save_parts(sheet_part(f"{HEADER}<row>{cells}</row>"))
    assert rowturn.copy("in.xlsx").out == "a,b\nx,y\n"


def test_alternate_content_is_one_style(rowturn):
    either = '<mc:Choice><xf numFmtId="0"/></mc:Choice><mc:Fallback><xf numFmtId="0"/></mc:Fallback>'
    styles = f'<cellXfs><mc:AlternateContent>{either}</mc:AlternateContent><xf numFmtId="14"/><xf/></cellXfs>'
    cells = '<row><c s="1"><v>45355</v></c><c s="2"><v>1250</v></c></row>'
    save_parts(sheet_part(HEADER + cells) | {"xl/styles.xml": f"<styleSheet>{styles}</styleSheet>"})
    assert rowturn.copy("in.xlsx").out == "a,b\n2024-03-04,1250\n"


def test_a_chart_s_tab_is_passed_over(rowturn):
    with xlsxwriter.Workbook("in.xlsx") as book:
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!$B$2:$B$3"})
        book.add_chartsheet("Picture").set_chart(chart)
        fill(book.add_worksheet("Data"), TABLE)
    assert rowturn.copy("in.xlsx").out == AS_CSV
    assert "chart" in rowturn.copy("in.xlsx", sheet="Picture", status=2).err


@pytest.mark.parametrize("form", ["utf-16", "backslashes"])
def test_parts_may_be_stored_in_other_ways(rowturn, form):
    save(TABLE, "plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("in.xlsx", "w") as book:
        for name in plain.namelist():
            if form == "utf-16":
                book.writestr(name, plain.read(name).decode().replace("UTF-8", "UTF-16").encode("utf-16"))
            else:
                book.writestr(name.replace("/", "\\"), plain.read(name))
    assert rowturn.copy("in.xlsx").out == AS_CSV


def test_a_merged_label_ends_with_its_range(rowturn):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = fill(book.add_worksheet(), [["site"], [None, "in", "out", "Sum"], ["Quay", 1, 2, 3]], left=1)
        sheet.merge_range("C1:D1", "2024")
    assert rowturn.copy("in.xlsx", header=2).out == "site,2024_in,2024_out,Sum\nQuay,1,2,3\n"


def test_a_sheet_has_the_warnings_of_a_csv_file(rowturn):
    save([["Sales"], [], *TABLE, TABLE[0], ["Total", 1, 6]])
    result = rowturn.copy("in.xlsx", flags=["-q"])
    assert result.out == AS_CSV + "Total,1,6\n"
    assert all(option in result.err for option in ('"skip": 2', '"repeated_header"', '"footer"'))
    assert rowturn.copy("in.xlsx", flags=["--strict"], skip=2, repeated_header="drop", footer=1).out == AS_CSV


def test_a_footer_that_repeats_the_header_takes_no_row_with_it(rowturn):
    with xlsxwriter.Workbook("in.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["k", "v"], ["a", 1], ["k", "v"], ["b", 2], ["k", "v"]]):
            sheet.write_row(number, 0, row)
    source = {"type": "excel_source", "path": "in.xlsx", "footer": 1}
    assert rowturn.copy(source, {"type": "csv_sink", "path": "-"}).out == "k,v\na,1\nb,2\n"
