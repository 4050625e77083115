"""Finds a history's database and opens transactions on it. No message shows a password."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from llmsim._base.errors import InputError
from llmsim._base.files import check_destination
from llmsim._base.keywords import PathLike, as_text
from llmsim._base.ledger import current_ledger

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine

_DEFAULT_FILE = "llmsim-history.db"
_VARIABLE = "LLMSIM_DB"
_INSTALL = "install llmsim with its extra, as in pip install '/path/to/llmsim[history]'"
_FORM = "write a file's path, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
# Also what was meant for a server but is misspelt, which must not become a file's name.
_NO_PATH = re.compile(r"://|^postgres(ql)?\S*:|^[^/]*:.*@|password\s*=", re.IGNORECASE)
_CONNECT_SECONDS = 10
_LOCK_SECONDS = 60
_WRITERS_LOCK = int.from_bytes(b"llmsim")  # A key for PostgreSQL's advisory locks.


@dataclass(frozen=True)
class Database:
    """Where a history is kept."""

    name: str
    """For messages."""
    origin: str
    """The flag or the variable that named it."""
    place: "Path | URL" = field(repr=False)

    def error(self, problem: str) -> InputError:
        """A refusal that names the database."""
        return InputError(f"{self.name}: {problem}")


def locate(db: PathLike | None) -> Database:
    """The database that the argument names, or else the environment, or else the default file."""
    try:
        import sqlalchemy
    except ImportError:
        raise InputError(f"a history needs SQLAlchemy; {_INSTALL}") from None
    origin = _VARIABLE if db is None and os.environ.get(_VARIABLE) else "--db"
    text = (os.environ.get(_VARIABLE) or _DEFAULT_FILE) if db is None else as_text(db)
    text = text.removeprefix("sqlite:///")
    if not text or "\0" in text:
        raise InputError(f"{origin}: names no database; {_FORM}")
    if isinstance(db, os.PathLike) or not _NO_PATH.search(text):
        return Database(text, origin, Path(text))
    try:
        url = sqlalchemy.make_url(text.strip())
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise InputError(f"{origin}: the URL cannot be read; {_FORM}") from None
    if text.count("@") > 1:  # The rest of such a password would be taken for the host.
        raise InputError(f"{origin}: in a user's name or a password, write @ as %40")
    scheme, _, driver = url.drivername.partition("+")
    if scheme not in ("postgresql", "postgres"):
        raise InputError(f"{origin}: only SQLite and PostgreSQL are supported; {_FORM}")
    shown = sqlalchemy.URL.create(scheme, url.username, None, url.host, url.port, url.database)
    return Database(str(shown), origin, url.set(drivername=f"postgresql+{driver or 'psycopg'}"))


@contextmanager
def transaction(database: Database, *, writes: bool) -> Iterator["Connection"]:
    """All of its changes are kept, tables included, or none. Writers take turns."""
    from sqlalchemy.exc import SQLAlchemyError

    place = database.place
    try:
        if isinstance(place, Path):
            engine = _sqlite(database, place, writes)
            opening = ["BEGIN IMMEDIATE" if writes else "BEGIN"]
        else:
            engine = _postgresql(database, place)
            opening = [f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'"]
            opening += [f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"] if writes else []
        with engine.begin() as connection:
            for statement in opening:
                connection.exec_driver_sql(statement)
            yield connection
    except (SQLAlchemyError, OSError, UnicodeError) as error:
        cause = str(getattr(error, "orig", None) or error)
        if not isinstance(place, Path):
            for secret in (place.password, *place.normalized_query.get("password", ())):
                cause = cause.replace(secret, "***") if secret else cause
        raise database.error("cannot be used: " + cause.strip().partition("\n")[0]) from None


def _sqlite(database: Database, path: Path, writes: bool) -> "Engine":
    import sqlite3

    import sqlalchemy

    if writes:
        check_destination(path, database.origin)
    elif not path.exists():
        raise database.error("no such file; `llmsim cluster record` starts a history")
    else:
        current_ledger().note_input(path)  # SQLite opens it unheard.
    if path.is_file() and path.stat().st_size == 1:  # SQLite would take it for an empty one.
        raise database.error("cannot be used: file is not a database")
    # A reader may have to roll back what a killed writer left, but it creates nothing.
    uri = f"{path.absolute().as_uri()}?mode={'rwc' if writes else 'rw'}"
    return sqlalchemy.create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(uri, _LOCK_SECONDS, isolation_level=None, uri=True),
        poolclass=sqlalchemy.NullPool,
    )


def _postgresql(database: Database, url: "URL") -> "Engine":
    import sqlalchemy

    defaults = {"connect_timeout": str(_CONNECT_SECONDS), "client_encoding": "utf8"}
    try:
        return sqlalchemy.create_engine(
            url.set(query={**defaults, **url.query}),
            poolclass=sqlalchemy.NullPool,
            isolation_level="READ COMMITTED",  # A writer must see what it has waited for.
        )
    except (ImportError, sqlalchemy.exc.NoSuchModuleError):
        driver = url.drivername.partition("+")[2]
        advice = _INSTALL if driver == "psycopg" else "start the URL with postgresql://"
        raise database.error(f"the driver {driver} is missing; {advice}") from None
