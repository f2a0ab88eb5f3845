"""Running the dashboard on a thread of its own."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import uvicorn

from bot.config.settings import Config
from bot.web.app import dashboard
from bot.web.guard import token_for
from bot.web.site import Site
from strategies.vocabulary.errors import ConfigError


@contextmanager
def serving(db_path: Path, config: Config, now: Callable[[], int]) -> Iterator[str]:
    """Serve an existing database until the block ends. Yields the address to open."""
    host = config.web.host
    app = dashboard(Site(db_path, config, now), token_for(host))
    settings = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(settings)
    with _listening(host, config.web.port) as listener:
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"[{shown}]" if ":" in shown else shown
        url = f"http://{address}:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],), name="dashboard", daemon=True)
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                thread.join(0.01)
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ConfigError(
            f"The dashboard cannot listen on {host} port {port}. If teamsheet is already running, "
            "open that one; otherwise change web.port or web.host."
        ) from error
    # Inherited by each connection. Without it a short page waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
