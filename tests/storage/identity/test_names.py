import pytest

from storage.identity.competitions import known_league, league_code
from storage.identity.names import Grade, best_match, likeness


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Manchester City", "Man City"),
        ("MAN UTD", "Manchester United FC"),
        ("Nottingham Forest", "Nott'm Forest"),
        ("Brighton & Hove Albion", "Brighton"),
        ("Queens Park Rangers", "QPR"),
        ("MK Dons", "Milton Keynes Dons"),
        ("Greuther Fuerth", "Greuther Fürth"),
        ("1. FSV Mainz 05", "Mainz"),
        ("Olympique Lyonnais", "Lyon"),
        ("Club Atlético de Madrid", "Ath Madrid"),
        ("Real Sociedad II", "Sociedad B"),
        ("Wolverhampton", "Wolves"),
        ("AZ", "AZ Alkmaar"),
        ("Kasımpaşa", "Kasimpasa"),
        ("Atlético Mineiro", "Atletico-MG"),
    ],
)
def test_spellings_of_one_club_are_close(name, other):
    assert min(likeness(name, other).grade, likeness(other, name).grade) >= Grade.CLOSE


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Paris FC", "Paris SG"),
        ("Paris FC", "Paris Saint-Germain FC"),
        ("Sheffield United", "Sheffield Weds"),
        ("Manchester City", "Man United"),
        ("Real Madrid", "Ath Madrid"),
        ("Barcelona B", "FC Barcelona"),
        ("Real Madrid Castilla", "Real Madrid"),
        ("Celta Fortuna", "Celta"),
        ("Jong Ajax", "Ajax"),
        ("Osasuna Promesas", "Osasuna"),
        ("Arsenal Women", "Arsenal"),
        ("Dundee FC", "Dundee United"),
        ("Reggiana", "Reggina"),
    ],
)
def test_neighbours_and_second_teams_are_rivals(name, other):
    assert likeness(name, other).grade == likeness(other, name).grade == Grade.RIVAL


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Chester", "Chesterfield"),
        ("FSV Frankfurt", "Ein Frankfurt"),
        ("Club Brugge", "Cercle Brugge"),
        ("Cove Rangers", "Rangers"),
        ("West Ham", "West Brom"),
        ("Northampton", "Southampton"),
        ("Genk", "Gent"),
        ("Benfica", "Lisboa"),
        ("Atlético", "Ath Bilbao"),
        ("Adana Demirspor", "Adanaspor"),
        ("", "Arsenal"),
    ],
)
def test_a_likeness_is_not_enough(name, other):
    assert max(likeness(name, other).grade, likeness(other, name).grade) <= Grade.LIKE


def test_the_best_match_is_none_where_two_fit():
    teams = ["Man City", "Man United", "Sheffield United", "Sheffield Weds", "Dundee", "Leeds"]
    names = ("leeds utd", "Sheffield", "Dundee United", "Sheff Wed")
    assert [best_match(name, teams) for name in names] == ["Leeds", None, None, "Sheffield Weds"]


def test_competitions_are_known_by_code_name_or_country():
    spellings = ("e0", "Premier League", "LaLiga", "Switzerland ", "my league")
    assert [league_code(each) for each in spellings] == ["E0", "E0", "SP1", "SWZ", "MY LEAGUE"]
    assert known_league("serie-a", "italy") == "I1"
    assert known_league("serie-a", "brazil") is None
