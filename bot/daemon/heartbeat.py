"""Telling an outside monitor that the daemon is alive. Whoever has the address can fake that."""

from collections.abc import Mapping

import httpx

from strategies.vocabulary.errors import ConfigError, FeedError

VARIABLE = "TEAMSHEET_HEARTBEAT_URL"


def heartbeat_url(environ: Mapping[str, str]) -> str | None:
    url = environ.get(VARIABLE, "").strip()
    if url and not url.startswith(("http://", "https://")):
        raise ConfigError(f"{VARIABLE} must start with http:// or https://. Correct or unset it.")
    return url or None


def beat(url: str) -> None:
    try:
        with httpx.stream("GET", url, timeout=10) as response:
            outcome = "" if response.is_success else f"HTTP {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        outcome = type(error).__name__  # its text would show the address
    if outcome:
        raise FeedError(f"The monitor did not take it ({outcome}). Check {VARIABLE}.")
