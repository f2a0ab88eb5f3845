"""Keeping what is slow to work out."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


class Latest(Generic[T]):
    """One value, kept until its stamp changes. Pages that ask together work it out once."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._kept: dict[Hashable, T] = {}

    def get(self, stamp: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if stamp not in self._kept:
                self._kept.clear()
                self._kept[stamp] = make()
            return self._kept[stamp]
