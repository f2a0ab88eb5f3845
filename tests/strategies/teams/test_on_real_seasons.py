from tests.support import teamsheet_json


def test_every_match_is_priced_and_the_bookmaker_is_not_far_ahead(real_db):
    card = teamsheet_json(
        *("--db", real_db, "evaluate", "--model", "dixon-coles,dynamic,elo,pi,gap"),
        *("--league", "E0,SP1", "--from", "2022-08-01", "--to", "2025-06-30"),
    )
    bookmaker = card["market"]["Bet365 pre-closing"]["rps"]
    for name, scores in card["models"].items():
        assert scores["priced"] == 6 * 380, name
        assert 0 < scores["rps"] - bookmaker < 0.007, name
        assert scores["calibration_error"] < 0.025, name
