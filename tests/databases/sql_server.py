"""A stand-in for SQL Server, on a port of the loopback interface, for the real FreeTDS driver to talk to.

It is no database: it knows rowturn's statements by their shape, and answers as Microsoft's documentation says.
"""

import re
import shutil
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tds

Row = tuple[Any, ...]


@dataclass
class Table:
    columns: dict[str, str]
    rows: list[Row] = field(default_factory=list)
    code_page: str = "1252"
    before_rows: bytes = b""  # the tokens of earlier statements of a batch
    breaks_off: bytes = b""  # an error in place of the next row
    then_raises: bytes = b""  # an error of the batch's next statement
    refuses: Callable[[Row], bytes] = lambda _: b""  # the error for a row that is inserted
    skips: Callable[[Row], bool] = lambda _: False


class SqlServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, driver: Path) -> None:
        super().__init__(("127.0.0.1", 0), Session)
        self.connection = f"Driver={driver};Server=127.0.0.1;Port={self.server_address[1]};TDS_Version=7.4;UID=tester"
        self.tables: dict[str, Table] = {}
        self.writers: dict[str, Session] = {}


class Session(socketserver.StreamRequestHandler):
    server: SqlServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.prepared: list[tuple[str, str]] = []
        self.changed: dict[str, list[Row]] = {}
        self.saved: dict[str, list[Row]] = {}
        while received := tds.read_message(self.rfile):
            self.wfile.write(tds.packets(self.reply(*received)))

    def reply(self, kind: int, body: bytes) -> bytes:
        if kind == tds.PRELOGIN:
            return tds.prelogin_reply()
        if kind == tds.LOGIN:
            return tds.login_reply()
        if kind == tds.ATTENTION:
            return tds.done(tds.DONE, tds.CANCELLED)
        request = tds.Request(body)
        if kind == tds.TRANSACTION:
            return self.change_transaction(request.number("H")) + tds.done(tds.DONE, 0)
        if kind == tds.BATCH:
            return self.execute(request.rest().decode("utf-16-le"), [], tds.DONE) + tds.done(tds.DONE, 0)
        replies = [self.call(*call) for call in request.calls()]
        return tds.done(tds.DONE_PROC, tds.MORE).join(replies) + tds.done(tds.DONE_PROC, 0)

    def change_transaction(self, action: int) -> bytes:
        begin, commit = 5, 7
        for name, rows in self.changed.items():
            if action == commit:
                self.server.tables[name].rows = rows
        self.changed = {}
        self.server.writers = {name: writer for name, writer in self.server.writers.items() if writer is not self}
        descriptor = tds.sized(b"\1" * 8)
        ended = b"" if action == begin else tds.change(9 if action == commit else 10, b"\0", descriptor)
        return ended + tds.change(8, descriptor)

    def call(self, procedure: int, arguments: list[Any]) -> bytes:
        handle = b""
        if procedure in (tds.PREPARE, tds.PREPARE_AND_EXECUTE):
            self.prepared.append((arguments[1] or "", arguments[2]))
            handle = tds.returned_handle(len(self.prepared))
        if procedure == tds.PREPARE:
            table = self.server.tables.get(table_in(arguments[2]))
            gives_rows = table and arguments[2].startswith("SELECT")
            answer = tds.result(table.columns, []) + tds.done(tds.DONE_IN_PROC, tds.MORE, 0) if gives_rows else b""
        elif procedure == tds.PREPARE_AND_EXECUTE:
            answer = self.execute_prepared(len(self.prepared), arguments[3:])
        elif procedure == tds.EXECUTE:
            answer = self.execute_prepared(arguments[0], arguments[1:])
        else:
            answer = b""
        return answer + b"\x79" + bytes(4) + handle

    def execute_prepared(self, handle: int, values: list[Any]) -> bytes:
        declarations, sql = self.prepared[handle - 1]
        if "text" in declarations.lower():
            return failure(tds.message(4189, "Cannot convert to text/ntext in a UTF-8 collation."), tds.DONE_IN_PROC)
        return self.execute(sql, values, tds.DONE_IN_PROC)

    def execute(self, sql: str, values: list[Any], done: int) -> bytes:
        if "SAVE TRAN" in sql:
            self.saved = {name: rows.copy() for name, rows in self.changed.items()}
        elif "ROLLBACK TRAN" in sql:
            self.changed = self.saved
        elif "'CodePage'" in sql:
            table = self.server.tables[values[0].strip('"')]
            pages = [(name, table.code_page) for name in table.columns]
            return tds.result({"name": "nvarchar(128)", "page": "nvarchar(10)"}, pages) + tds.done(done, tds.MORE, 1)
        elif name := table_in(sql):
            if sql.startswith(("INSERT", "DELETE")):
                return self.write(name, tuple(values), done)
            return self.read(name, sql, done)
        return b""

    def read(self, name: str, sql: str, done: int) -> bytes:
        table = self.server.tables[name]
        if "1 = 0" in sql:
            return tds.result(table.columns, []) + tds.done(done, tds.MORE, 0)
        # A real server would wait for the writer's commit.
        if self.server.writers.get(name, self) is not self:
            return failure(tds.message(1222, "Lock request time out period exceeded."), done)
        rows = table.before_rows + tds.result(table.columns, table.rows)
        if table.breaks_off:
            return rows + failure(table.breaks_off, done)
        after = failure(table.then_raises, done) if table.then_raises else b""
        return rows + tds.done(done, tds.MORE, len(table.rows)) + after

    def write(self, name: str, row: Row, done: int) -> bytes:
        """Without a row, deletes all."""
        table = self.server.tables[name]
        self.server.writers[name] = self
        rows = self.changed.setdefault(name, table.rows.copy())
        if not row:
            self.changed[name] = []
            return tds.done(done, tds.MORE, len(rows))
        if error := table.refuses(row):
            return failure(error + tds.message(3621, "The statement has been terminated.", 0), done)
        if table.skips(row):
            return tds.done(done, tds.MORE, 0)
        rows.append(row)
        return tds.done(done, tds.MORE, 1)


def table_in(sql: str) -> str:
    found = re.search(r'(?:FROM|INTO) "(\w+)"', sql)
    return found[1] if found else ""


def failure(error: bytes, done: int) -> bytes:
    return error + tds.done(done, tds.MORE | tds.FAILED)


@contextmanager
def sql_server_stand_in() -> Iterator[SqlServer]:
    tsql = shutil.which("tsql")
    assert tsql, "FreeTDS is not on the PATH; see tests/environment.yml"
    with SqlServer(Path(tsql).resolve().parent.parent / "lib/libtdsodbc.so") as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
