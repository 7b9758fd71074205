"""As much of SQL Server's protocol, TDS 7.4, as the stand-in needs. The names are those of Microsoft's [MS-TDS]."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

BATCH, RPC, REPLY, ATTENTION, TRANSACTION, LOGIN, PRELOGIN = 1, 3, 4, 6, 14, 16, 18
DONE, DONE_PROC, DONE_IN_PROC = 0xFD, 0xFE, 0xFF
MORE, FAILED, COUNTED, CANCELLED = 1, 2, 0x10, 0x20
PREPARE, EXECUTE, PREPARE_AND_EXECUTE = 11, 12, 13
LATIN1_GENERAL = struct.pack("<IB", 0x00D00409, 52)
MAX = 0xFFFF
PACKET_BYTES = 4096
HEADER = struct.Struct(">BBH4x")


def read_message(stream: io.BufferedIOBase) -> tuple[int, bytes] | None:
    body = b""
    while header := stream.read(HEADER.size):
        kind, status, size = HEADER.unpack(header)
        body += stream.read(size - HEADER.size)
        if status & 1:
            return kind, body
    return None


def packets(body: bytes) -> bytes:
    room = PACKET_BYTES - HEADER.size
    parts = [body[start : start + room] for start in range(0, len(body), room)]
    return b"".join(
        HEADER.pack(REPLY, number == len(parts), HEADER.size + len(part)) + part for number, part in enumerate(parts, 1)
    )


def sized(data: bytes, size_format: str = "B") -> bytes:
    return struct.pack("<" + size_format, len(data)) + data


def text(words: str, size_format: str = "B") -> bytes:
    data = words.encode("utf-16-le")
    return struct.pack("<" + size_format, len(data) // 2) + data


def done(token: int, status: int, count: int | None = None) -> bytes:
    return struct.pack("<BHHQ", token, status | (0 if count is None else COUNTED), 0, count or 0)


def message(number: int, words: str, severity: int = 16) -> bytes:
    body = struct.pack("<IBB", number, 1, severity) + text(words, "H") + text("stand-in") + text("") + bytes(4)
    return (b"\xaa" if severity > 10 else b"\xab") + sized(body, "H")


def change(kind: int, new: bytes, old: bytes = b"\0") -> bytes:
    return b"\xe3" + sized(bytes([kind]) + new + old, "H")


def prelogin_reply() -> bytes:
    options = {0: bytes([16, 0, 0, 0, 0, 0]), 1: b"\2"}  # the version, and that there is no encryption
    index, data = b"", b""
    for option, value in options.items():
        index += struct.pack(">BHH", option, 5 * len(options) + 1 + len(data), len(value))
        data += value
    return index + b"\xff" + data


def login_reply() -> bytes:
    greeting = b"\1" + struct.pack(">I", 0x74000004) + text("Microsoft SQL Server") + bytes([16, 0, 0, 0])
    settings = change(1, text("tests")) + change(7, sized(LATIN1_GENERAL)) + change(4, text(str(PACKET_BYTES)))
    return settings + b"\xad" + sized(greeting, "H") + done(DONE, 0)


def returned_handle(handle: int) -> bytes:
    return b"\xac" + bytes(2) + text("") + b"\1" + bytes(6) + type_info("int") + encode("int", handle)


def split_type(declared: str) -> tuple[str, int]:
    name, _, size = declared.rstrip(")").partition("(")
    return name, MAX if size == "max" else int(size or 0)


def type_info(declared: str) -> bytes:
    name, size = split_type(declared)
    if name == "varchar":
        return struct.pack("<BH", 0xA7, size) + LATIN1_GENERAL
    if name == "nvarchar":
        return struct.pack("<BH", 0xE7, min(2 * size, MAX)) + LATIN1_GENERAL
    fixed = {"int": (0x26, 4), "real": (0x6D, 4), "smalldatetime": (0x6F, 4), "datetime": (0x6F, 8)}
    scaled = {"time": 0x29, "datetime2": 0x2A, "datetimeoffset": 0x2B}
    return bytes(fixed[name] if name in fixed else (scaled[name], size))


def encode(declared: str, value: Any) -> bytes:
    """A time is a text with seven decimals, in UTC. With an offset, it is shown in India's zone."""
    name, size = split_type(declared)
    if name == "nvarchar" and size == MAX:
        data = value.encode("utf-16-le")
        return struct.pack("<Q", len(data)) + (sized(data, "I") if data else b"") + bytes(4)
    if name == "nvarchar":
        return sized(value.encode("utf-16-le"), "H")
    if value is None:
        return b"\0"
    if name in ("int", "real"):
        return sized(struct.pack("<i" if name == "int" else "<f", value))
    whole, decimals = value.split(".")
    since = datetime.fromisoformat(whole) - datetime.combine(date.min, datetime.min.time())
    data = (since.seconds * 10**7 + int(decimals)).to_bytes(5, "little") + since.days.to_bytes(3, "little")
    return sized(data + (struct.pack("<h", 330) if name == "datetimeoffset" else b""))


def result(columns: dict[str, str], rows: list[tuple[Any, ...]]) -> bytes:
    nullable = struct.pack("<IH", 0, 1)
    head = struct.pack("<BH", 0x81, len(columns))
    head += b"".join(nullable + type_info(declared) + text(name) for name, declared in columns.items())
    return head + b"".join(b"\xd1" + b"".join(map(encode, columns.values(), row)) for row in rows)


@dataclass
class Request:
    """What follows the headers of a client's message."""

    data: bytes
    at: int = 0

    def __post_init__(self) -> None:
        self.at = self.number("I")

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size_format: str) -> int:
        return int(struct.unpack("<" + size_format, self.take(struct.calcsize(size_format)))[0])

    def rest(self) -> bytes:
        return self.take(len(self.data) - self.at)

    def calls(self) -> Iterator[tuple[int, list[Any]]]:
        """The number of each procedure that is called, and its arguments."""
        while self.at < len(self.data):
            name_size = self.number("H")
            if name_size == MAX:
                procedure = self.number("H")
            else:
                procedure = {"sp_execute": EXECUTE}[self.take(2 * name_size).decode("utf-16-le")]
            self.take(2)
            arguments = []
            while self.at < len(self.data) and (name_size := self.number("B")) != 0xFF:
                self.take(2 * name_size + 1)
                arguments.append(self.argument())
            yield procedure, arguments

    def argument(self) -> Any:
        kind = self.number("B")
        if kind in (0x26, 0x6D):
            self.take(1)
            data = self.take(self.number("B"))
            if not data:
                return None
            return struct.unpack("<d", data)[0] if kind == 0x6D else int.from_bytes(data, "little", signed=True)
        is_ntext = kind == 0x63
        longest = self.number("i" if is_ntext else "H")
        self.take(len(LATIN1_GENERAL))
        in_chunks = not is_ntext and longest == MAX
        size = self.number("q" if in_chunks else "i" if is_ntext else "h")
        if size == -1:
            return None
        data = b"".join(iter(lambda: self.take(self.number("I")), b"")) if in_chunks else self.take(size)
        return data.decode("cp1252" if kind == 0xA7 else "utf-16-le")
