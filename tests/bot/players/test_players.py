import pytest

from strategies.vocabulary.errors import ConfigError, DataError


@pytest.mark.parametrize("by", ["aws", "rws"])
def test_leaders_come_best_first_and_never_top_their_peaks(league, by):
    leaders = league.json("players", "--by", by, "--league", "e0", "--top", 5)["leaders"]
    ratings = [each[by] for each in leaders]
    assert ratings == sorted(ratings, reverse=True)
    assert [each["league"] for each in leaders] == ["E0"] * 5
    peaks = league.json("players", "--by", by, "--league", "E0", "--peak")["leaders"]
    assert len({each["player_id"] for each in peaks}) == 20
    assert peaks[0][by] >= ratings[0] - 0.01
    assert leaders[0]["player"] in league("players", "--by", by, "--league", "E0")


def test_a_history_ends_where_the_leaders_stand(league):
    best = league.json("players", "--top", 1)["leaders"][0]
    history = league.json("players", best["player"])["history"]
    assert len(history) == best["matches"]
    assert history[-1]["rws"] == pytest.approx(sum(x["rating"] for x in history) / len(history))
    assert history[-1]["aws"] == pytest.approx(best["aws"], abs=0.02)
    assert "The last 3 of" in league("players", best["player"], "--top", 3)


def test_as_of_leaves_out_that_day_and_all_after(league):
    history = league.json("players", "Player 101", "--as-of", "2023-08-05")["history"]
    assert [each["date"] for each in history] == ["2023-07-22", "2023-07-29"]


def test_the_league_that_hands_out_high_ratings_is_the_weaker(league):
    levels = league.json("players", "--strength", "--published")["strength"]
    assert [each["strength"] for each in levels[:2]] == [0, 0]
    assert levels[-2]["league"] == "E0"
    assert levels[-2]["strength"] > 0.03 > -0.03 > levels[-1]["strength"]
    assert "E0    SP1" in league("players", "--strength")


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("odegard", "Søren Ødegård"),
        ("B. OKAFOR", "Bukayo Okafor"),
        ("okafor brighton", "Tunde Okafor"),
        ("Javier Martinez", "J. Martínez"),
    ],
)
def test_names_are_matched_loosely(league, typed, found):
    answer = league.json("players", typed)
    assert answer["player"] == found
    assert league.json("players", f"#{answer['player_id']}") == answer


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Odegaard"], r"Did you mean Søren Ødegård \(Ashford"),
        (["Okafor"], "could be .*Okafor .* or .*Okafor"),
        (["Xqz"], "Check the spelling"),
        ([""], "no player ''"),
        (["--lineups", "espn"], "one of invented"),
        (["--league", "D1"], "No finished match of D1"),
        (["--league", "E0,SP2"], "no ratings of SP2"),
        (["--lineups", "none"], "needs lineups"),
        (["--as-of", "2001-01-01"], "by that date"),
        (["Okafor", "--peak"], "one thing at a time"),
    ],
)
def test_a_wrong_question_gets_a_cure(league, arguments, message):
    with pytest.raises((DataError, ConfigError), match=message):
        league("players", *arguments)


def test_an_empty_database_says_how_to_fill_it(empty):
    with pytest.raises(DataError, match="teamsheet sync"):
        empty("players")
