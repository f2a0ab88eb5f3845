"""Opening the database: durable settings, migrations, and faults in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database, Migrations

from storage.backups import back_up
from strategies.vocabulary.errors import StorageError

__all__ = ["Database", "connect", "explain", "reading", "writing"]

BUSY_SECONDS = 30

_CURES = {
    "SQLITE_FULL": "the disk is full. Nothing committed is lost: free some space and try again",
    "SQLITE_BUSY": "another program holds it locked. Close that program and try again",
    "SQLITE_CORRUPT": "it is damaged. Restore a backup, as docs/operations.md describes",
    "SQLITE_NOTADB": "it is damaged or is not a database. Check --db, or restore a backup",
    "SQLITE_CANTOPEN": "it cannot be opened. Check the path and its permissions",
    "SQLITE_READONLY": "it is read-only. Check the permissions of the file and its folder",
    "SQLITE_IOERR": "the disk refused a read or a write. Check that it has space and is sound",
}


def connect(path: Path | None, *, any_thread: bool = False) -> Database:
    """Open a database, or one in memory, creating or upgrading it as needed.

    With `any_thread` the caller must see to it that one thread uses it at a time.
    """
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(
        path or ":memory:", timeout=BUSY_SECONDS, check_same_thread=not any_thread
    )
    try:
        db = Database(connection, execute_plugins=False)
        _migrate(db, path)
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA journal_size_limit = 67108864")
    except BaseException:
        connection.close()
        raise
    return db


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """All or nothing. The lock is taken first, so what is read inside still holds at the end."""
    if db.conn.in_transaction:
        with db.atomic():
            yield
        return
    db.conn.execute("BEGIN IMMEDIATE")
    with db.conn:
        yield


@contextmanager
def reading(db: Database) -> Iterator[None]:
    """Several queries see one state, whatever is written meanwhile."""
    with db.atomic():
        yield


def explain(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    cure = next((text for code, text in _CURES.items() if name.startswith(code)), str(error))
    return f"The database cannot be used: {cure}."


def _migrations() -> tuple[Migrations, set[str]]:
    migrations, names = Migrations("teamsheet"), set()
    for script in sorted(files("storage").joinpath("migrations").iterdir(), key=lambda f: f.name):

        def run(db: Database, sql: str = script.read_text("utf-8")) -> None:
            db.executescript(sql)

        names.add(script.name.removesuffix(".sql"))
        migrations(name=script.name.removesuffix(".sql"))(run)
    return migrations, names


def _migrate(db: Database, path: Path | None) -> None:
    migrations, known = _migrations()
    if {migration.name for migration in migrations.applied(db)} == known:
        return
    if path is None:
        migrations.apply(db)
        return
    # Two commands may start together on a new file.
    with FileLock(f"{path}.migration.lock"):
        applied = {migration.name for migration in migrations.applied(db)}
        if applied - known:
            raise StorageError(f"{path} was written by a newer teamsheet. Upgrade this one.")
        if not applied and set(db.table_names()) - {migrations.migrations_table}:
            raise StorageError(f"{path} belongs to another program. Give --db another path.")
        if applied and applied != known:
            back_up(db, path.with_name(f"{path.stem}.before-{min(known - applied)}{path.suffix}"))
        db.enable_wal()
        migrations.apply(db)
