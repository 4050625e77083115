"""The schema of a history, and its queries. Importing this needs SQLAlchemy."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from llmsim._base.files import check_destination
from llmsim._workflows.cluster.database import Database, transaction

SCHEMA_VERSION = 1

_TABLES = sql.MetaData()
_SCHEMA = sql.Table("llmsim_schema", _TABLES, sql.Column("version", sql.Integer, nullable=False))
_RECORDS = sql.Table(
    "llmsim_records",
    _TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("provider", sql.Text, nullable=False),
    sql.Column("cluster", sql.Text, nullable=False),
    sql.Column("date", sql.Date, nullable=False),
    sql.Column("system", sql.Text, nullable=False),
    sql.Column("gpus", sql.Integer, nullable=False),
    sql.Column("score", sql.Double, nullable=False),
    sql.Column("grade", sql.Text, nullable=False),
    sql.Column("scorecard", sql.Text, nullable=False),
    sql.Column("llmsim_version", sql.Text, nullable=False),
    sql.Column("digest", sql.Text, nullable=False),
    sql.UniqueConstraint("provider", "cluster", "digest", "date"),
)


def add(database: Database, row: Mapping[str, object], *, any_date: bool) -> datetime.date | None:
    """Adds the row, or else returns the date under which its results are already held."""
    keys = ["provider", "cluster", "digest", *([] if any_date else ["date"])]
    twin = sql.select(sql.func.max(_RECORDS.c.date)).filter_by(**{key: row[key] for key in keys})
    with transaction(database, writes=True) as connection:
        if not _has_schema(database, connection):
            _TABLES.create_all(connection, checkfirst=False)
            connection.execute(_SCHEMA.insert().values(version=SCHEMA_VERSION))
        earlier: datetime.date | None = connection.scalar(twin)
        if earlier is None:
            connection.execute(_RECORDS.insert().values(row))
        return earlier


def check(database: Database) -> None:
    """Raises InputError unless a row could be added."""
    if isinstance(database.place, Path) and not database.place.exists():
        check_destination(database.place, database.origin)
        return
    with transaction(database, writes=True) as connection:
        _has_schema(database, connection)


def read(database: Database, labels: Mapping[str, str]) -> list[dict[str, Any]]:
    """The rows with these labels, by date and then in the order of recording."""
    query = sql.select(_RECORDS).filter_by(**labels).order_by(_RECORDS.c.date, _RECORDS.c.id)
    with transaction(database, writes=False) as connection:
        if not _has_schema(database, connection):
            return []
        try:
            return [dict(row) for row in connection.execute(query).mappings()]
        except (TypeError, ValueError):  # SQLite lets anyone put any value in any column.
            raise database.error(f"a date in {_RECORDS.name} is damaged") from None


def _has_schema(database: Database, connection: sql.Connection) -> bool:
    """False for an empty database. One that is not a history of this version is refused."""
    inspector = sql.inspect(connection)
    names = {*inspector.get_table_names(), *inspector.get_view_names()}
    if not names:
        return False
    if _SCHEMA.name not in names:
        raise database.error(
            f"is no llmsim history, since it holds {min(names)!r} and no {_SCHEMA.name}; "
            "name a new file or an empty database"
        )
    version = connection.scalar(sql.select(sql.func.max(_SCHEMA.c.version)))
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise database.error(
            f"its schema has version {version}, and this llmsim reads version {SCHEMA_VERSION}; "
            "upgrade llmsim"
        )
    if version != SCHEMA_VERSION:
        raise database.error(f"{_SCHEMA.name} must hold version {SCHEMA_VERSION}, not {version!r}")
    return True
