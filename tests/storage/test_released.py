"""A database of each released format, from a simulated league, must open whole for good."""

import gzip
from pathlib import Path

import pytest

from tests.support import teamsheet_json


@pytest.fixture
def ask(tmp_path):
    packed = Path(__file__).parent / "released" / "format-1.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(packed.read_bytes()))
    return lambda *command: teamsheet_json("--db", tmp_path / "old.db", *command)


def test_format_1_keeps_its_ledger(ask):
    report = ask("report")
    assert report["labels"] == ["simulated"]
    assert {each["name"]: each["bankroll"] for each in report["accounts"]} == {
        "kelly": 10_009.64,
        "flat": 10_009.65,
        "lineup": 1057.45,
        "early": 993.24,
    }
    assert all(bet["reasons"]["model"] and bet["clv_basis"] == "own" for bet in ask("export"))


def test_format_1_keeps_its_history(ask):
    status = ask("status")
    assert [status[count] for count in ("matches", "teams", "lineups", "bets")] == [68, 8, 68, 22]
    period = ("--league", "SIM", "--from", "2025-08-01", "--to", "2025-09-30")
    card = ask("evaluate", "--model", "skellam-full", *period)
    assert card["models"]["skellam-full"]["at_announcement"] == 12
    assert card["market"]["reference close"]["matches"] == 12
