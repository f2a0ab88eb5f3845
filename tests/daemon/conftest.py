from contextlib import ExitStack

import pytest

from tests.daemon.rig import EAGER, SMALL, Rig


@pytest.fixture
def make_rig(tmp_path_factory):
    with ExitStack() as stack:

        def make(simulation, settings, environ=None):
            made = Rig(tmp_path_factory.mktemp("rig"), simulation, settings, environ or {})
            stack.enter_context(made.stack)
            return made

        yield make


@pytest.fixture
def rig(make_rig):
    """One league with two matches to come, a season behind it, and an account that always bets."""
    settings = {"leagues": ["E0"], "accounts": EAGER, "polling": {"sync": False}}
    made = make_rig(SMALL, settings | {"feeds": {"retries": 0}})
    made.import_past()
    return made


@pytest.fixture
def match(rig):
    return rig.coming[0]
