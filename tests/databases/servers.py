"""Databases that the tests own: each lives in a temporary folder, and listens on no port."""

import json
import os
import pwd
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PASSWORD = "pa55;w}rd"
Rows = list[tuple[Any, ...]]


def call(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stderr
    return str(done.stdout)


def system_driver(name: str) -> Path | None:
    return next(Path("/usr/lib").glob(f"*/odbc/{name}"), None)


@contextmanager
def server_folder() -> Iterator[tuple[Path, dict[str, Any]]]:
    """A folder, and the options that make a subprocess its owner. No server runs as root."""
    with tempfile.TemporaryDirectory(prefix="rowturn-") as folder:
        owner: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        yield Path(folder), owner


@dataclass
class Postgres:
    folder: Path
    prefix: Path

    def connect_by(self, driver: str = "psqlodbcw.so", database: str = "postgres") -> str:
        password = PASSWORD.replace("}", "}}")
        return (
            f"Driver={self.prefix}/lib/{driver};Server={self.folder};Database={database};UID=tester;PWD={{{password}}}"
        )

    @property
    def connection(self) -> str:
        return self.connect_by()

    @property
    def environment(self) -> dict[str, str]:
        """For psql. Settings of the caller's, which might name another server, are left out."""
        ours = {"PGHOST": str(self.folder), "PGUSER": "tester", "PGPASSWORD": PASSWORD, "PGDATABASE": "postgres"}
        return {"PATH": os.environ["PATH"], "PGCLIENTENCODING": "UTF8", "PGTZ": "UTC"} | ours

    def execute(self, script: str) -> str:
        return call(self.prefix / "bin/psql", "-XqAt", "-vON_ERROR_STOP=1", input=script, env=self.environment)

    def rows(self, query: str) -> Rows:
        """Numbers with a fraction come as their exact text."""
        found = self.execute(f"SELECT coalesce(json_agg(q), '[]') FROM ({query}\n) q")
        return list(json.loads(found, parse_float=str, object_pairs_hook=lambda row: tuple(value for _, value in row)))

    def tables(self) -> set[str]:
        return {name for (name,) in self.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}

    def wait_until(self, condition: str) -> None:
        """Until it holds for another session."""
        deadline = time.monotonic() + 20
        while not self.rows(f"SELECT 1 FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND ({condition})"):
            assert time.monotonic() < deadline

    def clear(self) -> None:
        self.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")


@contextmanager
def postgres_server() -> Iterator[Postgres]:
    initdb = shutil.which("initdb")
    assert initdb, "PostgreSQL is not on the PATH; see tests/environment.yml"
    prefix = Path(initdb).resolve().parent.parent
    with server_folder() as (folder, owner):
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        owner["env"] = {"PATH": os.environ["PATH"]}
        flags = ["-Utester", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"]
        call(initdb, "-Ddata", *flags, **owner)
        # A zone and a date style that would show in any value that rested on them.
        settings = f"-k {folder} -c listen_addresses= -c fsync=off -c timezone=Asia/Kolkata -c datestyle=SQL,DMY"
        call(prefix / "bin/pg_ctl", "start", "-Ddata", "-llog", "-o", settings, **owner)
        try:
            yield Postgres(folder, prefix)
        finally:
            call(prefix / "bin/pg_ctl", "stop", "-Ddata", "-mimmediate", **owner)


@dataclass
class Sqlite:
    file: Path

    @property
    def connection(self) -> str:
        return f"Driver={system_driver('libsqlite3odbc.so')};Database={self.file};FKSupport=1"

    def execute(self, script: str) -> None:
        with closing(sqlite3.connect(self.file)) as database:
            database.executescript(script)

    def rows(self, query: str) -> Rows:
        with closing(sqlite3.connect(self.file)) as database:
            return database.execute(query).fetchall()

    def tables(self) -> set[str]:
        return {name for (name,) in self.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")}


@dataclass
class MariaDb:
    socket: Path

    @property
    def connection(self) -> str:
        return f"Driver={system_driver('libmaodbc.so')};Socket={self.socket};Database=tests;UID=tester"

    def execute(self, script: str) -> str:
        flags = ["--no-defaults", f"--socket={self.socket}", "--default-character-set=utf8mb4", "-NB"]
        start = "CREATE DATABASE IF NOT EXISTS tests; USE tests; SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES';"
        return call("mariadb", *flags, input=start + script)

    def rows(self, query: str) -> Rows:
        def value(text: str) -> int | str | None:
            return None if text == "NULL" else int(text) if text.isdigit() else text

        return [tuple(map(value, line.split("\t"))) for line in self.execute(query).splitlines()]

    def tables(self) -> set[str]:
        return {name for (name,) in self.rows("SHOW TABLES")}

    def clear(self) -> None:
        self.execute("DROP DATABASE tests; CREATE DATABASE tests")


def mariadbd() -> str | None:
    return shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin")


@contextmanager
def mariadb_server() -> Iterator[MariaDb]:
    with server_folder() as (folder, owner):
        flags = [f"--datadir={folder}", f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables"]
        flags += ["--character-set-server=utf8mb4", "--innodb-log-file-size=8M", "--sql-mode="]
        with subprocess.Popen([str(mariadbd()), "--no-defaults", *flags], stderr=subprocess.DEVNULL, **owner) as server:
            try:
                while not (folder / "socket").exists():
                    assert server.poll() is None, "MariaDB did not start"
                    time.sleep(0.05)
                yield MariaDb(folder / "socket")
            finally:
                server.kill()
