"""Replays a trace on more cores than this machine has.

Each task takes the CPU time that it took when it was traced, and starts as soon as a core is free and the tasks that it
waited for have ended. The simulation knows nothing of memory bandwidth, of caches or of locks in the kernel.
"""

import heapq
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Task:
    name: str
    micros: float
    waited_for: list[int]


@dataclass(frozen=True)
class Replay:
    speed_up: float  # over the same tasks on one core
    limit: str  # the step with the most time on the path that ends last
    limit_share: float


def read_trace(path: Path) -> dict[int, Task]:
    events = json.loads(path.read_text())
    return {event["args"]["id"]: Task(event["name"], event["tdur"], event["args"]["waited_for"]) for event in events}


def replay(tasks: dict[int, Task], cores: int) -> Replay:
    followers: dict[int, list[int]] = {number: [] for number in tasks}
    for number, task in tasks.items():
        for earlier in task.waited_for:
            followers[earlier].append(number)
    unmet = {number: len(task.waited_for) for number, task in tasks.items()}
    ready = [number for number, count in unmet.items() if count == 0]
    running: list[tuple[float, int]] = []
    started_by: dict[int, int] = {}  # the task whose end gave each its input or its core
    now, ended = 0.0, 0
    while ready or running:
        while ready and len(running) < cores:
            number = heapq.heappop(ready)
            started_by[number] = ended
            heapq.heappush(running, (now + tasks[number].micros, number))
        now, ended = heapq.heappop(running)
        for follower in followers[ended]:
            unmet[follower] -= 1
            if unmet[follower] == 0:
                heapq.heappush(ready, follower)

    path: Counter[str] = Counter()
    while ended:
        path[tasks[ended].name] += round(tasks[ended].micros)
        ended = started_by[ended]
    ((limit, micros),) = path.most_common(1)
    return Replay(sum(task.micros for task in tasks.values()) / now, limit, micros / now)
