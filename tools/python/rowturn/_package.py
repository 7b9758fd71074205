"""Loads packages and runs them."""

import copy
import datetime
import decimal
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from . import _native
from ._job import Job, Summary, log_level
from ._tables import ArrowStream, Stream, Table

Definition = str | os.PathLike[str] | Mapping[str, Any]
Inputs = Mapping[str, ArrowStream] | None
Parameters = Mapping[str, Any] | None


class Settings(TypedDict, total=False):
    """How to run. None of these changes the result; with `strict`, a warning fails the run."""

    threads: int
    memory: int | str
    scratch: str | os.PathLike[str]
    batch_rows: int
    strict: bool
    progress: Callable[[Summary], object]


class Result(Mapping[str, Table]):
    """The rows of each output that was asked for, and the run's `summary`, as `--summary` writes it."""

    def __init__(self, tables: dict[str, Table], summary: Summary) -> None:
        self._tables = tables
        self.summary = summary

    def __getitem__(self, output: str) -> Table:
        return self._tables[output]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name}: {len(table):,} rows' for name, table in self.items())})"


class Package:
    """A package from a file or a dict, which may be run any number of times, also from several threads at once."""

    def __init__(self, definition: Definition) -> None:
        if isinstance(definition, Mapping):
            text, folder = to_json(definition), Path.cwd()
        else:
            text, folder = _native.plain_json(Path(definition).read_bytes()), Path(definition).absolute().parent
        self._native = _native.Package(text, folder)
        self._definition = json.loads(text)
        nodes = as_list(self._definition.get("nodes")) if isinstance(self._definition, dict) else []
        self._sinks = [str(n.get("id")) for n in nodes if isinstance(n, dict) and n.get("type") == "host_sink"]

    @property
    def definition(self) -> dict[str, Any]:
        """A copy of the package's JSON."""
        definition: dict[str, Any] = copy.deepcopy(self._definition)
        return definition

    def validate(self, inputs: Inputs = None, parameters: Parameters = None, outputs: Sequence[str] = ()) -> list[str]:
        """Raises `PackageError` with every fault, or returns the ids of the nodes that only data can check.

        No row is read, but an input that can be opened only once is used up.
        """
        return self._native.validate(to_json(parameters or {}), capsules(inputs), self._with_sinks(outputs))

    def run(
        self,
        inputs: Inputs = None,
        parameters: Parameters = None,
        outputs: Sequence[str] = (),
        **settings: Unpack[Settings],
    ) -> Result:
        """Gives `inputs` to the `host_source`s, and returns the rows of each `host_sink` and each of `outputs`."""
        names = self._with_sinks(outputs)
        job = self._start(inputs, parameters, names, [], False, settings)
        job.wait()
        job.native.check()
        return Result({name: Table(job.native.take(name)) for name in names}, job.summary)

    def read(
        self,
        output: str,
        inputs: Inputs = None,
        parameters: Parameters = None,
        discard: Sequence[str] = (),
        **settings: Unpack[Settings],
    ) -> Stream:
        """Starts a run, and streams one output. The outputs in `discard` count as read, and their rows are dropped."""
        return Stream(self._start(inputs, parameters, [output], as_list(discard), True, settings), output)

    def _planned_nodes(self, inputs: Inputs, parameters: Parameters, outputs: Sequence[str]) -> Any:
        return json.loads(
            self._native.planned_nodes(to_json(parameters or {}), capsules(inputs), self._with_sinks(outputs))
        )

    def _with_sinks(self, outputs: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([*self._sinks, *as_list(outputs)]))

    def _start(
        self,
        inputs: Inputs,
        parameters: Parameters,
        outputs: list[str],
        discarded: list[str],
        streamed: bool,
        settings: Settings,
    ) -> Job:
        if unknown := settings.keys() - Settings.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        threads, batch_rows = settings.get("threads") or 0, settings.get("batch_rows") or 0
        if min(threads, batch_rows) < 0:
            raise ValueError("threads and batch_rows cannot be negative")
        native = _native.Job(
            self._native,
            to_json(parameters or {}),
            capsules(inputs),
            outputs,
            discarded,
            streamed,
            log_level(),
            threads,
            str(settings.get("memory") or ""),
            settings.get("scratch"),
            batch_rows,
            settings.get("strict", False),
        )
        return Job(native, settings.get("progress"))


def run(
    package: Package | Definition,
    inputs: Inputs = None,
    parameters: Parameters = None,
    outputs: Sequence[str] = (),
    **settings: Unpack[Settings],
) -> Result:
    """Loads a package and runs it once; see `Package.run`."""
    return loaded(package).run(inputs, parameters, outputs, **settings)


def loaded(package: Package | Definition) -> Package:
    return package if isinstance(package, Package) else Package(package)


def as_list(option: Any) -> list[Any]:
    """Wherever a list stands, so may a single item."""
    if option is None:
        return []
    return list(option) if isinstance(option, Sequence) and not isinstance(option, str) else [option]


def capsules(inputs: Inputs) -> dict[str, object]:
    if not isinstance(inputs, Mapping | None):
        raise TypeError("inputs must map the id of each host_source to its rows")
    for name, rows in (inputs or {}).items():
        if not hasattr(rows, "__arrow_c_stream__"):
            raise TypeError(f"the input {name!r} is a {type(rows).__name__}, which has no __arrow_c_stream__")
    return {name: rows.__arrow_c_stream__() for name, rows in (inputs or {}).items()}


def to_json(value: object) -> str:
    return json.dumps(value, default=spelt, allow_nan=False)


def spelt(value: object) -> object:
    """What JSON lacks goes as text, which the package converts exactly."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date):
        return str(value)
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a package cannot hold a {type(value).__name__}")
