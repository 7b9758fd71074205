"""`bench.py --simulate`: how jobs would speed up on more cores."""

import subprocess
from pathlib import Path

from simulation import read_trace, replay
from workspace import Workspace

CORES = (8, 16, 64)
HEAD = f"""A simulation from traces, which knows nothing of memory bandwidth.
Each cell has the speed-up over one core, and the step that limits it.

| Job | {" | ".join(f"{cores} cores" for cores in CORES)} |
|---|{"---|" * len(CORES)}"""


def simulated_row(program: Path, space: Workspace, runs: int) -> str:
    """Traces the job with as many threads as there are to be cores, since lanes and windows follow from that."""
    space.prepare()
    trace = space.folder / "trace.json"
    cells = []
    for cores in CORES:
        replays = []
        for _ in range(runs):
            space.clear("rowturn")
            flags = ["--quiet", "--threads", str(cores), "--trace", str(trace), "--scratch", str(space.folder)]
            subprocess.run([program, "run", space.package, *flags, *space.job.flags], check=True)
            replays.append(replay(read_trace(trace), cores))
        median = sorted(replays, key=lambda each: each.speed_up)[runs // 2]
        cells.append(f"{median.speed_up:.1f} ({median.limit}, {median.limit_share:.0%})")
    space.clear("rowturn")
    return f"| {space.job.name} | {' | '.join(cells)} |"
