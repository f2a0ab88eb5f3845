from contextlib import ExitStack

import pytest

from bot.config.feeds import Feeds
from bot.feeds.registry import open_feeds
from tests.bot.feeds.sites import KEYS, FastClock, Site, pointed_at


@pytest.fixture
def site():
    with Site() as serving:
        yield serving


@pytest.fixture
def clock():
    return FastClock()


@pytest.fixture
def feeds(site, clock, tmp_path):
    """Opens every feed against the loopback site, on the database of the `db` fixture."""
    with ExitStack() as stack:

        def opened(keys=KEYS, **settings):
            section = Feeds.model_validate(pointed_at(site.url, **settings))
            return stack.enter_context(open_feeds(section, tmp_path / "test.db", clock, keys))

        yield opened
