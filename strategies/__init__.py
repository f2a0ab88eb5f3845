"""The maths: no I/O, no clock, no database. `strategies.fit` is the way in from a notebook."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from strategies.api import Fitted, fit

__all__ = ["Fitted", "fit"]


def __getattr__(name: str) -> Any:
    # The command line imports this package, and must not wait for numpy and pandas.
    if name in __all__:
        from strategies import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
