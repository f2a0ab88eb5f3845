from openpyxl import Workbook

from tests.support import teamsheet


def test_a_sheet_that_lacks_a_column_is_counted_as_left_out(tmp_path):
    book = Workbook()
    book.active.append(["Div", "Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG"])
    book.active.append(["E0", "17/08/2024", "Northgate", "Southbank", 1, 0])
    second = book.create_sheet()
    second.append(["Div", "Date", "HomeTeam", "FTHG", "FTAG"])
    second.append(["E1", "17/08/2024", "Eastfield", 2, 2])
    book.save(tmp_path / "season.xlsx")
    said = teamsheet("--db", tmp_path / "test.db", "import", tmp_path / "season.xlsx").stdout
    assert "Matches: 1 added" in said
    assert "Rows left out: 1" in said
    assert "line 2: sheet 2 lacks one of the columns" in said
