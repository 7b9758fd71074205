"""The library's errors and its warning, with the fields that they have in C++."""

from collections.abc import Iterable
from typing import NamedTuple


class Error(Exception):
    """The base of `PackageError` and `RunError`."""


class Problem(NamedTuple):
    """One thing wrong with a package. `node` and `option` are empty where they do not apply."""

    node: str
    option: str
    message: str


class PackageError(Error, ValueError):
    """The package cannot run as written."""

    def __init__(self, message: str, problems: Iterable[tuple[str, str, str]] = ()) -> None:
        super().__init__(message)
        self.problems = [Problem(*problem) for problem in problems]


class RunError(Error):
    """The run failed, and committed nothing unless the message says so. A field that does not apply is None."""

    def __init__(self, message: str, node: str = "", code: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.node = node or None
        self.code = code or None
        self.line = line or None


class RunWarning(UserWarning):
    """A run rests on something doubtful. The message names the option that settles it."""

    def __init__(self, message: str, node: str = "", code: str = "") -> None:
        super().__init__(message)
        self.node = node
        self.code = code
