import csv
import gzip
import random

import pytest

from relatum import InputError, LimitError
from relatum.files import tabular
from relatum.files.cells import missing, number
from relatum.files.tabular import read_table

ROWS = [["dog", "cat", 7.5], ["ice cream", "dessert", 8.25], ["null", "NA", 1.0], ["café", "nan", 0.5]]
BODY = "dog,cat,7.5\nice cream,dessert,8.25\nnull,NA,1\ncafé,nan,0.5\n"
HEADER = "first,second,rating\n"
EUROPEAN = BODY.replace(",", ";").replace(".", ",")

SAVED = {
    "plain": BODY,
    "header": HEADER + BODY,
    "tabs": (HEADER + BODY).replace(",", "\t"),
    "pipes": BODY.replace(",", "|"),
    "colons": BODY.replace(",", ":"),
    "spaces": BODY.replace("ice cream", '"ice cream"').replace(",", "   "),
    "spaces and decimal commas": EUROPEAN.replace("ice cream", '"ice cream"').replace(";", " "),
    "semicolons and decimal commas": EUROPEAN,
    "the same under a title with a comma": "Ratings, May\n" + EUROPEAN,
    "a declared separator": "sep=;\n" + EUROPEAN,
    "byte-order mark and CRLF": "\ufeff" + (HEADER + BODY).replace("\n", "\r\n"),
    "CR": BODY.replace("\n", "\r"),
    "title": "My ratings\n" + HEADER + BODY,
    "title and no header": "My ratings\n\n" + BODY,
    "title padded by a spreadsheet": "My ratings,,\n,,\n" + HEADER + BODY + ",,\n,,\n",
    "export details": "Exported,2024-05-01\nRows,4\n\n" + HEADER + BODY,
    "two rows of names": "Words,,People\n" + HEADER + BODY,
    "comments": '# one, "two\n' + HEADER + BODY.replace("null", "  # three\n\n   \nnull"),
    "a comment with commas": "# Ratings, May, by us\n" + BODY,
    "a header as a comment": "# about\n#" + HEADER + BODY,
    "a note of several lines": BODY.replace("7.5", '"7.5\n"'),
    "code fence": "```csv\n" + BODY + "```\n",
    "padding": BODY.replace(",", " , "),
    "a separator at each end": (HEADER + BODY).replace("\n", ",\n"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in BODY.splitlines()),
    "two files joined": HEADER + BODY.replace("null", HEADER + "null"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_table(tmp_path / "t.csv", **options)

    return read


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, how):
    table = read(SAVED[how])
    assert [[a, b, number(score)] for _, (a, b, score) in table] == ROWS
    assert table.header == (["first", "second", "rating"] if "first" in SAVED[how] else None)


@pytest.mark.parametrize("separator", ",;\t")
def test_whatever_the_csv_module_writes_is_read_back(tmp_path, separator):
    chance = random.Random(separator)

    def text():
        return "x" + "".join(chance.choices("abcdefghij ,;\"'\né#", k=chance.randrange(5))) + "y"

    for _ in range(40):
        rows = [[text(), text(), str(chance.random())] for _ in range(chance.randrange(8, 30))]
        with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
        assert [cells for _, cells in read_table(tmp_path / "t.csv")] == rows


@pytest.mark.parametrize("score", ["", "n/a", "#DIV/0!", "about 7.5", "inf", "7 or 8"])
def test_a_first_row_with_a_bad_number_is_no_header(read, score):
    assert next(iter(read(f"bank,river,{score}\n{BODY}"))) == (1, ["bank", "river", score])


def test_text_alone_has_a_header_only_if_it_is_recognised_or_stated(read):
    text = "child,parent\ndog,animal\n"
    assert read(text).header is None
    assert read(text, recognise=lambda cells: "child" in cells).header == ["child", "parent"]
    assert read(text, header=True).header == ["child", "parent"]
    assert len(list(read(HEADER + BODY, header=False))) == 5


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("My ratings\n\n" + BODY, "starts on line 3"),
        (HEADER + BODY, "line 1 is read as column names"),
        (SAVED["two files joined"], "comes again (line 4)"),
    ],
)
def test_what_is_left_out_is_told(read, caplog, text, warning):
    assert len(list(read(text))) == 4
    assert warning in caplog.text


def test_lines_are_numbered_as_in_the_file(read):
    table = read('# note\na,"b\n# c",1\n\nd,e,2\n')
    assert list(table) == [(2, ["a", "b\n# c", "1"]), (5, ["d", "e", "2"])]


def test_sentences_on_two_lines_of_a_cell_are_no_rows(read):
    table = read('id,text,score\n1,"If so, pull it.\nPull it, then.",1\n2,"It was 1,000 m.\nA,b.",0.5\n')
    assert [cells[1].count("\n") for _, cells in table] == [1, 1]


def test_colons_in_terms_do_not_separate(read):
    assert list(read("wiki:Sea_otter wiki:Kelp\n")) == [(1, ["wiki:Sea_otter", "wiki:Kelp"])]


def test_quotes_between_tabs_may_be_text(read):
    assert next(iter(read('"Weird Al" Yankovic\tparody\n')))[1] == ['"Weird Al" Yankovic', "parody"]


def test_columns_are_found_by_name_or_number(read):
    table = read(HEADER + BODY)
    assert [table.column(key) for key in ("Rating", 1, "2")] == [2, 0, 1]
    with pytest.raises(InputError, match=r"no column '4'. Its columns are 'first', 'second', 'rating'"):
        table.column(4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n\n", "holds no rows"),
        ("#metoo,feminism,7\n" + BODY, "line 1: it starts with #, but looks like a row"),
        (HEADER + BODY * 200 + "# of legs,dog,4\n", "line 802: it starts with #"),
        (
            'a\tb\t1\tLab\nc\td\t2\t"\ne\tf\t3\t"\ng\th\t4\tField\n',
            "line 2: a quote opens here and closes on line 3",
        ),
        (
            'a,b,"so he said\nc,d,fine\ne,f,a disc of 12"\ng,h,ok\n',
            "line 1: a quote opens here and closes on line 3",
        ),
        (HEADER + BODY + "cup,tea,7,5\n", "line 6: it has 4 cells"),
        ("dog cat 7\nice cream dessert 8\ncup tea 6\nsun moon 5\n", "line 2: it has 4 cells.*quotes"),
        ("dog cat\nice cream dessert\nhot dog bun\n", "line 2: it has 3 cells"),
        (BODY.encode("utf-16-le").decode("latin-1"), "utf-16-le"),
        (BODY + 'cup,"tea,7\n' + BODY, "line 5: a quote opens here"),
        (BODY + 'cup,"tea,7\nsun,"moon,5\n', "line 5: a quote opens here"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        list(read(text))


def test_an_endless_line_is_refused(read):
    with pytest.raises(LimitError, match="line 2"):
        read("a,b\n" + "x" * (tabular.MAX_LINE_LENGTH + 1))


def test_rows_below_the_sample_follow_the_same_rules(read):
    rows = [cells for _, cells in read(BODY * tabular.SAMPLE_LINES + "# end\ncup,tea\n")]
    assert len(rows) == 4 * tabular.SAMPLE_LINES + 1
    assert rows[-1] == ["cup", "tea", ""]


ODD_LINES = [
    "",
    " , ,",
    "# a note",
    HEADER.strip(),
    '"a, b",c,1',
    " d , e ,2",
    "f,g",
    "h,i,3,4",
    '"j,k,5',
    "l,m,6\r",
]


@pytest.mark.parametrize("odd", ODD_LINES)
def test_stretches_read_at_once_give_the_same_rows_or_the_same_error(read, monkeypatch, odd):
    def outcome(rows):
        try:
            return [*map(list, rows)]
        except InputError as error:
            return str(error)

    monkeypatch.setattr("relatum.files.rows.FIRST_LINES", 600)
    monkeypatch.setattr("relatum.files.rows.STRETCH", 1000)
    text = HEADER + BODY * 300 + odd + "\n" + BODY * 100
    assert len([*read(HEADER + BODY * 400).columns(10_000)]) > 5
    whole = outcome(row for chunk in read(text).columns(10_000) for row in chunk.rows())
    assert whole == outcome(cells for _, cells in read(text))


def test_encodings_and_compression(tmp_path):
    path = tmp_path / "t.csv.gz"
    path.write_bytes(gzip.compress(BODY.encode("cp1252")))
    with pytest.raises(InputError, match="`encoding="):
        read_table(path)
    assert list(read_table(path, encoding="cp1252"))[-1][1][0] == "café"
    with pytest.raises(InputError, match="Save it as CSV"):
        read_table(tmp_path / "t.xlsx")


def test_numbers():
    assert list(map(number, ["7", "-7,5", "7.5e1", ".5", "−2", "７．５"])) == [7, -7.5, 75, 0.5, -2, 7.5]
    assert list(map(number, ["nan", "inf", "1_0", "1,234.5", ""])) == [None] * 5
    assert all(map(missing, ["", "NA", "NaN", "-", "#N/A"]))
