import gzip
import json

import numpy as np
import pandas as pd
import pytest

from strategies.players import positions
from strategies.players.positions import FORMATIONS, KEEPER, OUTFIELD
from tests.support import real


def lane(position):
    return np.sign(round(positions.coordinates(position)[1] - 0.5, 6))


@pytest.mark.parametrize("formation", FORMATIONS)
def test_slots_and_grids_give_the_same_eleven_distinct_positions(formation):
    slots = {positions.from_slot(formation, slot) for slot in range(1, 12)}
    grids = {positions.from_grid(formation, f"{r}:{c}") for r in range(1, 8) for c in range(1, 7)}
    assert len(slots) == 11
    assert slots == grids - {""}
    assert slots <= {KEEPER, *OUTFIELD}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"code": "Left Midfielder", "formation": "4-2-3-1", "slot": 4}, "LDM"),
        ({"code": "RM", "formation": "433", "slot": 7}, "RCM"),
        ({"code": "M", "formation": "4-3-1-2", "slot": 10}, "LST"),
        ({"code": "D", "formation": "4-3-3", "grid": "2:1"}, "LB"),
        ({"formation": "3-3-1-3", "grid": "5:3"}, "RW"),
        ({"code": "D", "formation": "4-3-3", "grid": "2:9"}, "DEF"),
        ({"code": "Right Back", "formation": "nonsense", "slot": 2}, "RB"),
        ({"code": "DMR"}, "RWB"),
        ({"code": " left centre back "}, "LCB"),
        ({"code": "Substitute", "formation": "4-4-2", "slot": 0}, ""),
    ],
)
def test_each_sources_terms(given, expected):
    assert positions.position_of(**given) == expected


def test_our_own_names_read_back():
    names = (KEEPER, *OUTFIELD, *positions.COARSE)
    assert len(OUTFIELD) == 25
    assert tuple(map(positions.from_code, names)) == names


@pytest.mark.parametrize(
    ("spelling", "name"),
    [("4231", "4-2-3-1"), ("4 4 2", "4-4-2"), ("4240", "4-2-4"), ("4-4-3", ""), ("", "")],
)
def test_formation_names(spelling, name):
    assert positions.formation_name(spelling) == name


def test_left_and_right_agree_with_espns_words():
    table = pd.read_csv(real("data/lineups/espn/E1_2024-25.csv.gz")).query("starter == 1")
    for row in table.drop_duplicates(["formation", "slot", "position"]).itertuples():
        worded = ("Right" in row.position) - ("Left" in row.position)
        assert worded in (0, lane(positions.from_slot(row.formation, row.slot))), row


def test_left_and_right_agree_with_whoscoreds_diagrams():
    seen = set()
    for path in sorted(real("data/events/whoscored").iterdir())[:20]:
        centre = json.loads(gzip.decompress(path.read_bytes()))
        for shape in centre["home"]["formations"] + centre["away"]["formations"]:
            for slot, spot in enumerate(shape["formationPositions"], 1):
                name = shape["formationName"]
                seen.add(name)
                # Its diagram swaps this pair, against ESPN and against where they touch the ball.
                if (name, slot) not in (("352", 9), ("352", 10)):
                    assert lane(positions.from_slot(name, slot)) == np.sign(5 - spot["horizontal"])
    assert len(seen) >= 8
