from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

pytest.register_assert_rewrite("flows", "sql_databases")

from flows import Runner  # noqa: E402
from servers import MariaDb, Postgres, Sqlite, mariadb_server, mariadbd, postgres_server, system_driver  # noqa: E402
from sql_databases import dialect, query  # noqa: E402, F401
from sql_server import SqlServer, sql_server_stand_in  # noqa: E402


@pytest.fixture
def runner(tmp_path: Path) -> Runner:
    return Runner(tmp_path)


@pytest.fixture(scope="session")
def running_postgres() -> Iterator[Postgres]:
    with postgres_server() as server:
        yield server


@pytest.fixture
def postgres(running_postgres: Postgres) -> Postgres:
    running_postgres.clear()
    return running_postgres


@pytest.fixture(scope="session")
def running_mariadb() -> Iterator[MariaDb]:
    if not (mariadbd() and system_driver("libmaodbc.so")):
        pytest.skip("needs Debian's odbc-mariadb, mariadb-server-core and mariadb-client-core")
    with mariadb_server() as server:
        yield server


@pytest.fixture
def mariadb(running_mariadb: MariaDb) -> MariaDb:
    running_mariadb.clear()
    return running_mariadb


@pytest.fixture
def sqlite(tmp_path: Path) -> Sqlite:
    if not system_driver("libsqlite3odbc.so"):
        pytest.skip("needs Debian's libsqliteodbc")
    return Sqlite(tmp_path / "größe.db")


@pytest.fixture
def sql_server() -> Iterator[SqlServer]:
    with sql_server_stand_in() as server:
        yield server


@pytest.fixture(params=["postgres", "sqlite", "mariadb"])
def database(request: pytest.FixtureRequest) -> Any:
    return request.getfixturevalue(request.param)
