"""Downloading history: politely, a chunk at a time, and from wherever it last stopped."""

from bot.feeds.sync.steps import Sync

__all__ = ["Sync"]
