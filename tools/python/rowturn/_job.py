"""Attends to a native run from the caller's thread."""

import inspect
import json
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _native
from ._errors import RunWarning

Summary = dict[str, Any]

LOGGER = logging.getLogger("rowturn")
LOGGER.addHandler(logging.NullHandler())  # else each warning would be printed twice
LEVELS = [5, logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR, logging.CRITICAL]  # by spdlog's numbers


def log_level() -> int:
    return sum(not LOGGER.isEnabledFor(level) for level in LEVELS)


class Job:
    def __init__(self, native: _native.Job, progress: Callable[[Summary], object] | None) -> None:
        self.native = native
        self.progress = progress
        self.summary: Summary = {}
        self.warned: list[Summary] = []

    def wait(self) -> bool:
        """Waits for rows or for the end, and says whether it is the end. Whatever interrupts this stops the run."""
        try:
            while not self.native.wait():
                self.relay()
            ended = self.native.ended()
            self.relay()
        except BaseException:
            self.native.close()
            raise
        return ended

    def relay(self) -> None:
        for level, node, text in self.native.take_records():
            LOGGER.log(LEVELS[level], "%s", f"{node}: {text}" if node else text)
        if summary := self.native.take_summary():
            self.summary = json.loads(summary)
            self.warn()
            if self.progress:
                self.progress(self.summary)

    def warn(self) -> None:
        for warning in self.summary["warnings"]:
            if warning not in self.warned:
                self.warned.append(warning)
                node, code = warning["node"], warning["code"]
                warnings.warn(RunWarning(f"{node}: {warning['message']}", node, code), stacklevel=frames_within())


def frames_within() -> int:
    """The `stacklevel` of the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and (frame := frame.f_back) and frame.f_code.co_filename.startswith(str(Path(__file__).parent)):
        level += 1
    return level
