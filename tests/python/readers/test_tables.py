"""One table, as different programs save it."""

import random

import pandas
import pytest

from llmsim import InputError
from llmsim._readers.tables import frame_table, parse_table
from llmsim._readers.text import read_text

PLAIN = "case_id,system,m,measured_us\né1,h100-sxm,1024,12.5\nb,h200-sxm,2,1234.75\n"
COLUMNS = ("case_id", "system", "m", "measured_us")
CELLS = [("é1", "h100-sxm", "1024", "12.5"), ("b", "h200-sxm", "2", "1234.75")]
GERMAN = PLAIN.replace(",", ";").replace(".", ",")


def cells(text):
    return [row for _, row in parse_table("t.csv", text).rows]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_encodings_and_line_endings(tmp_path, encoding, ending):
    (tmp_path / "t.csv").write_bytes(PLAIN.replace("\n", ending).encode(encoding))
    assert read_text(tmp_path / "t.csv") == PLAIN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("before", [0, 65_529, 65_530, 300_000])
@pytest.mark.parametrize("word", ["é", "µs", "½½½½½½½½", "Œuf™ à 5€", "ñ" * 20_000], ids=range(5))
def test_accents_are_read_wherever_they_stand(tmp_path, encoding, before, word):
    text = f"note\n{'x' * before}\n{word}\n"
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "t.csv") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["проверка" * 30, "試験", "🙂"], ids=range(3))
def test_unicode_needs_no_mark(tmp_path, encoding, word):
    (tmp_path / "t.csv").write_bytes(f"{word}\nm,n\n".encode(encoding))
    assert read_text(tmp_path / "t.csv") == f"{word}\nm,n\n"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("case_id,system", '" Case ID ",SYSTEM'),
        PLAIN.replace("5\n", "5,,\n"),
        PLAIN.replace("1024", '"1,024"').replace("1234", '"1,234').replace(".75", '.75"'),
        GERMAN,
        GERMAN.replace("1024", "1.024").replace("1234", "1.234"),
        GERMAN.replace("1024", "1\u202f024").replace("1234", "1 234"),
        f"sep=;\n{GERMAN}",
        f'Runs on our "new, system\n\n,,,\n{PLAIN}\n,,,\n',
        f"```csv\n{PLAIN}```\n",
    ],
)
def test_other_spellings_give_the_same_cells(text):
    table = parse_table("t.csv", text)
    assert (table.columns, cells(text), table.notes) == (COLUMNS, CELLS, ())


def test_a_comma_that_may_mean_either_is_left_for_the_core_to_refuse():
    assert cells("m;n\n1,024;8\n") == [("1,024", "8")]
    assert cells("m;n;k\n1,024;0,5;0.5\n") == [("1,024", "0.5", "0.5")]


def test_a_point_that_may_mean_thousands_gets_a_note_unless_another_cell_tells():
    assert (
        "t.csv:2: 1.000 is read with a decimal" in parse_table("t.csv", "m;n\n1.000;8\n").notes[0]
    )
    assert cells("m;n;k\n1.000;;0,5\n") == [("1000", "", "0.5")]


def test_names_are_never_numbers():
    assert cells("case_id;engine_version;m\n1,5;1.100;0,5\n") == [("1,5", "1.100", "0.5")]


def test_any_number_survives_either_convention():
    chance = random.Random(1)
    numbers = [0.5] + [round(10 ** chance.uniform(-2, 9), chance.randrange(5)) for _ in range(300)]
    for spelling in ({}, str.maketrans(",.", ".,")):
        text = "m;n\n" + "".join(f"{number:,};1\n".translate(spelling) for number in numbers)
        assert [float(row[0]) for row in cells(text)] == numbers


def test_marks_of_a_missing_value_are_empty_cells():
    assert cells("case_id,m,n,measured_us\nNA,NA,nan,#N/A\n") == [("NA", "", "nan", "")]


def test_rows_keep_their_lines():
    table = parse_table("t.csv", 'Title\n\ncase_id,m\n"two\nlines",1\n\nlast,2\n')
    assert [line for line, _ in table.rows] == [4, 7]


def test_a_row_that_is_cut_short_gets_a_note():
    assert "t.csv:3: the row has fewer cells" in parse_table("t.csv", PLAIN[:-12]).notes[0]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"m,n,M \n1,2,3\n", r"t\.csv:1: the column 'm' appears twice"),
        (b'm,n\n1,2\n"3,4\n5,6\n', r"t\.csv:3: is not valid CSV"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00", "not a text file"),
        (b"m,n\n1,\x002\n\n", "not a text file"),
        (b"\xef\xbb\xbf", "is empty"),
    ],
)
def test_what_is_no_table_is_refused(tmp_path, content, said):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=said):
        parse_table("t.csv", read_text(tmp_path / "t.csv"))


def test_a_data_frame_keeps_its_index_its_gaps_and_its_whole_numbers():
    frame = pandas.DataFrame({"case_id": ["a", "b"], "TP": [2, None], "x": [0.1, 1e-7]})
    table = frame_table("frame", frame.set_index("case_id"))
    assert table.columns == ("case_id", "tp", "x")
    assert table.rows == ((1, ("a", "2", "0.1")), (2, ("b", "", "1e-07")))
