"""`cluster record` and `cluster history`, on SQLite and on a real PostgreSQL."""

import csv
import datetime
import io
import json
import multiprocessing
import os
import random
import signal
import sqlite3
import sys
import uuid
from contextlib import closing
from pathlib import Path

import postgres_server
import psycopg
import pytest
import sqlalchemy

import llmsim
from llmsim._views.blocks import to_html
from llmsim._workflows.cluster.report import history_report
from llmsim.cli import main
from llmsim.cluster import history

FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(scope="module")
def server():
    if not postgres_server.programs():
        pytest.skip("PostgreSQL is not installed; ./dev test installs it")
    with postgres_server.running_server() as url:
        yield url


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LLMSIM_DB", raising=False)


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request):
    if request.param == "sqlite":
        return "our history?.db"
    url = request.getfixturevalue("server") + "/postgres"
    execute(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return url


def execute(db, statement):
    remote = db.startswith("postgresql:")
    opened = psycopg.connect(db, autocommit=True) if remote else sqlite3.connect(db, 5, 0, None)
    with closing(opened) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def record(db, tb_per_s=2.0, week=0, labels="", **keywords):
    path = Path(f"{uuid.uuid4().hex}.yaml")
    path.write_text(f"version: 1\n{labels}runs: [{{hbm_tb_per_s: {tb_per_s}}}]\n")
    date = None if week is None else datetime.date(2025, 1, 6) + datetime.timedelta(weeks=week)
    defaults = {"provider": "acme", "cluster": "east", "system": "h100-sxm", "gpus": 1}
    return llmsim.cluster.record(path, db=db, **defaults | {"date": date} | keywords)


def run_all(*jobs):
    processes = [FORK.Process(target=job, daemon=True) for job in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join(120)
    return [process.exitcode for process in processes]


def test_recording_twice_adds_nothing_and_other_results_are_kept(db):
    first = record(db)
    assert (first.added, record(db).added, record(db, 2.1).added) == (True, False, True)
    assert record(db, week=1).added
    undated = record(db, week=None)
    assert (undated.added, undated.date) == (False, "2025-01-13")
    records = history(db=db).records
    assert [each.date for each in records] == ["2025-01-06", "2025-01-06", "2025-01-13"]
    assert records[0].scorecard == first.scorecard
    assert records[0].llmsim_version == llmsim.__version__


def test_two_writers_lose_nothing_even_when_both_create_the_schema(db):
    barrier = FORK.Barrier(2)

    def writer(name):
        # Both open each transaction at the same moment.
        sqlalchemy.event.listen(sqlalchemy.Engine, "begin", lambda _: barrier.wait(60))
        for week in range(3):
            record(db, week=week, cluster=name)
            record(db, week=week, cluster="shared")

    assert run_all(lambda: writer("a"), lambda: writer("b")) == [0, 0]
    names = sorted(each.cluster for each in history(db=db).records)
    assert names == ["a"] * 3 + ["b"] * 3 + ["shared"] * 3
    assert execute(db, "SELECT version FROM llmsim_schema") == [(1,)]


def test_a_writer_killed_midway_leaves_the_history_whole(db):
    def doomed():
        @sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
        def die(connection, cursor, statement, *_):
            if not statement.startswith("INSERT INTO llmsim_records"):
                return
            if connection.dialect.name == "sqlite":  # Spills changed pages into the file.
                cursor.execute("PRAGMA cache_size = 1")
                cursor.execute("UPDATE llmsim_records SET scorecard = zeroblob(500000)")
            os.kill(os.getpid(), signal.SIGKILL)

        record(db, week=9)

    assert run_all(doomed) == [-signal.SIGKILL]  # While it creates the schema.
    with pytest.raises(llmsim.InputError, match="holds no record"):
        history(db=db)
    record(db)
    before = history(db=db)
    assert run_all(doomed) == [-signal.SIGKILL]
    assert history(db=db) == before
    assert record(db, week=9).added


def test_a_drop_in_a_noisy_series_fails_the_command_and_a_flat_series_does_not(db, capsys):
    noise = random.Random(1)
    for week in noise.sample(range(10), 10):  # Dates order the series, not the time of recording.
        record(db, 2.6 * noise.gauss(1, 0.03), week, cluster="flat")
        record(db, 2.6 * noise.gauss(1, 0.03) * (0.85 if week >= 8 else 1), week, cluster="fell")
    assert main(["cluster", "history", "--db", db, "--cluster", "flat"]) == 0
    assert "No regression" in capsys.readouterr().out
    assert main(["cluster", "history", "--db", db, "--format", "json"]) == 1
    out, err = capsys.readouterr()
    (fall,) = json.loads(out)["regressions"]
    assert (fall["cluster"], fall["part"], fall["since"]) == ("fell", "memory", "2025-03-03")
    assert fall["drop"] == pytest.approx(0.15, abs=0.05)
    assert "regression: acme / fell" in err


def test_a_newer_schema_is_refused(db):
    record(db)
    execute(db, "UPDATE llmsim_schema SET version = 2")
    for command in (record, history):
        with pytest.raises(llmsim.InputError, match=r"version 2.*upgrade llmsim"):
            command(db=db)


def test_a_database_that_is_not_ours_is_left_alone(db):
    execute(db, "CREATE TABLE invoices (id integer)")
    for command in (record, history):
        with pytest.raises(llmsim.InputError, match="is no llmsim history"):
            command(db=db)
    with pytest.raises((sqlite3.OperationalError, psycopg.errors.UndefinedTable)):
        execute(db, "SELECT * FROM llmsim_schema")


def test_names_stay_text(db, capsys):
    name = "=1'); DROP TABLE llmsim_records; -- %s :x [bold] <script>é"
    record(db, provider=name)
    record(db, provider="other")
    found = history(db=db, provider=name)
    assert [each.provider for each in found.records] == [name]
    assert "<script>" not in to_html(history_report(found), chart_svg="")
    assert main(["cluster", "history", "--db", db, "--format", "csv"]) == 0
    assert next(csv.DictReader(io.StringIO(capsys.readouterr().out)))["provider"] == f"'{name}"


def test_providers_rank_by_their_clusters_latest_scores():
    record(None, 2.8, provider="faded")
    record(None, 1.0, week=1, provider="faded")
    record(None, 1.5, provider="two", cluster="a")
    record(None, 2.5, provider="two", cluster="b")
    one = record(None, 2.2, provider="one").scorecard.score
    ranking = history().ranking
    assert [(each.rank, each.provider) for each in ranking] == [
        (1, "one"),
        (2, "two"),
        (3, "faded"),
    ]
    assert ranking[1].score == pytest.approx(one * 2.0 / 2.2)


@pytest.mark.parametrize(
    "change", [{"gpus": 2}, {"system": "h200-sxm"}, {"set": "gpu.hbm_bandwidth=5TB/s"}]
)
def test_only_records_of_one_system_and_size_are_compared(change):
    for week in range(4):
        record(None, 2.8, week)
    record(None, 1.5, 4, **change)
    assert not history().regressions
    record(None, 1.5, 5)
    assert history().regressions
    record(None, 1.5, 20, **change)
    assert not history().regressions


def test_the_chart_is_written_before_the_alarm(tmp_path, capsys):
    for week, tb_per_s in enumerate([2.8, 2.8, 2.8, 2.0]):
        record(None, tb_per_s, week)
    assert main(["cluster", "history", "--plot", "trends.svg"]) == 1
    assert "memory is down 29%" in capsys.readouterr().out
    assert "acme / east" in (tmp_path / "trends.svg").read_text()


def test_labels_come_from_flags_then_the_yaml_and_the_date_is_today():
    labels = "provider: p\ncluster: c\ndate: 2025-05-04\n"
    stored = record(None, week=None, labels=labels, provider=None)
    assert (stored.provider, stored.cluster, stored.date) == ("p", "east", "2025-05-04")
    today = str(datetime.date.today())
    assert today <= record(None, 2.1, None).date <= str(datetime.date.today())
    with pytest.raises(llmsim.InputError, match=r"yaml:2: date: '4/5/25' is no date"):
        record(None, week=None, labels="date: 4/5/25\n")
    with pytest.raises(llmsim.InputError, match="needs --provider"):
        record(None, provider=None)
    with pytest.raises(llmsim.InputError, match="--cluster: must be"):
        record(None, cluster="a\0b")


def test_the_default_file_and_its_variable(tmp_path, monkeypatch):
    with pytest.raises(llmsim.InputError, match=r"llmsim-history\.db: no such file"):
        history()
    assert not list(tmp_path.iterdir())
    monkeypatch.setenv("LLMSIM_DB", "other.db")
    record(None)
    assert [path.name for path in tmp_path.glob("*.db")] == ["other.db"]


@pytest.mark.parametrize("content", [b"\n", b"provider,score\n" * 20])
def test_a_file_that_is_no_database_is_left_alone(tmp_path, content):
    (tmp_path / "notes").write_bytes(content)
    with pytest.raises(llmsim.InputError, match="not a database"):
        record("notes")
    assert (tmp_path / "notes").read_bytes() == content


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://tester:hunter2@{}/postgres",
        "postgres://tester@{}/postgres?password=hunter2",
        "postgresql://tester:a@hunter2@{}/postgres",
        "postgresql://tester:hunter2/postgres",
        "postgresql:/tester:hunter2@{}/postgres",
        "postgresql+nothing://tester:hunter2@{}/postgres",
        "mysql://tester:hunter2@{}/postgres",
        "tester:hunter2@{}/postgres",
        "user=tester password=hunter2",
    ],
)
def test_no_message_shows_a_password(server, form, capsys):
    assert main(["cluster", "history", "--db", form.format(server.partition("@")[2])]) == 2
    message = capsys.readouterr().err
    assert "hunter2" not in message
    assert message.count("\n") == 1


@pytest.mark.parametrize("db", ["postgresql"], indirect=True)
def test_no_result_shows_a_password(db):
    assert sqlalchemy.make_url(db).password not in repr(record(db)) + repr(history(db=db))


@pytest.mark.parametrize("module", ["sqlalchemy", "psycopg"])
def test_a_missing_package_names_the_extra(server, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(llmsim.InputError, match=r"llmsim\[history\]"):
        history(db=f"{server}/postgres")
