"""Passwords in a connection string that a driver hands on to its client library."""

import pytest
from flows import PRINT, Runner, source
from servers import Postgres


@pytest.mark.parametrize(
    "options",
    [
        "password=a b",
        "password=tiger lily",
        "sslmode=disable password = tiger lily=pond connect_timeout=5",
        "password='tiger's lily'",
        "password='tiger lily",
        "password='tiger' lily",
    ],
)
def test_no_piece_of_a_password_is_shown(runner: Runner, postgres: Postgres, options: str) -> None:
    summary = runner.folder / "summary.json"
    wrong = source(postgres, table="t") | {"connection": f"{postgres.connection};pqopt={{{options}}}"}
    outcome = runner.run([wrong, PRINT], "--log-level=trace", f"--summary={summary}")
    outcome.failed(1, "cannot connect")
    shown = outcome.err + summary.read_text()
    assert [piece for piece in ("tiger", "lily", "pond", '"b"', "a b", " b ") if piece in shown] == []
