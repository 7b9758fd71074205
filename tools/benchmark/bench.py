"""Times rowturn beside DuckDB and Polars, from file to file, and checks its rows against DuckDB's.

Seconds   medians. rowturn is a whole process; a peer is already started, and uses its fastest spelling.
Ratio     the faster peer's seconds over rowturn's. A peer that lacks a format is blank.
MB        peak resident memory. A peer's includes Python and the files that it maps.
Serial    the share of rowturn's working time spent in ordered steps, with and without those of the sinks.

Inputs, outputs and scratch files are in /dev/shm. The tools do not do quite the same work: the peers may
write rows in any order (sort and fill-down aside), look for no duplicate cells, describe no rejected rows
and have no memory limit; Polars sums an empty cell to 0; rowturn's sorted pivots rely on their input's order.
"""

import argparse
import json
import shutil
import sys
import tempfile
import textwrap
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

import duckdb

from catalog import GROUPS, JOBS
from chart import chart
from check import check
from job import Job
from peers import Peer
from report import TOOLS, Result, machine, remarks, table_head, table_row
from runner import Runner
from scaling import HEAD, simulated_row
from spellings import PEERS
from timing import Contender, JobError, race
from workspace import Workspace, drop_inputs


def parse_arguments() -> argparse.Namespace:
    listing = (f"{group}: {', '.join(job.name for job in jobs)}" for group, jobs in GROUPS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(textwrap.fill(each, 110, subsequent_indent="  ", break_on_hyphens=False) for each in listing),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="jobs and groups, as listed below; default all")
    add("--rowturn", type=Path, required=True, metavar="PATH", help="the runner to time")
    add("--scale", type=float, default=1.0, metavar="S", help="multiplies the rows of each input")
    add("--runs", type=int, default=3, metavar="N", help="runs of each tool; default 3")
    add("--only-rowturn", action="store_true", help="leaves out the peers, and with them the check")
    add("--simulate", action="store_true", help="replays rowturn's traces on 8, 16 and 64 cores, and times nothing")
    add("--keep", type=Path, metavar="DIR", help="works in DIR, leaves DIR/NAME/package.json, and reuses its inputs")
    add("--json", type=Path, metavar="FILE", help="writes every figure")
    add("--chart", type=Path, metavar="FILE.svg", help="draws the ratios")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.names if name not in JOBS and name not in GROUPS]:
        parser.error(f"no job or group is called {', '.join(unknown)}; --help lists them")
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    for program in (arguments.rowturn.absolute(), "time"):
        if not shutil.which(program):
            parser.error(f"cannot run {program}")
    return arguments


def measure(space: Workspace, arguments: argparse.Namespace) -> Result:
    job = space.job
    try:
        space.prepare()
        contenders: dict[str, Contender] = {"rowturn": Runner(arguments.rowturn.absolute(), space)}
        with ExitStack() as started:
            for tool, spellings in PEERS.items():
                if spellings(job) and not arguments.only_rowturn:
                    contenders[tool] = started.enter_context(closing(Peer(tool, space)))
            figures = race(contenders, arguments.runs)
        if not arguments.only_rowturn:
            check(space)
    except (JobError, duckdb.Error) as error:
        print(f"{job.name}: {str(error).strip()}", file=sys.stderr)
        return Result(job.name, failure=str(error))  # with --keep, its outputs stay to be compared
    for tool in TOOLS:
        shutil.rmtree(space.folder / tool, ignore_errors=True)
    return Result(job.name, space.megabytes(*job.inputs), figures)


def simulate(jobs: list[Job], arguments: argparse.Namespace) -> None:
    print(HEAD, flush=True)
    with tempfile.TemporaryDirectory(prefix="rowturn-bench-", dir="/dev/shm") as temporary:
        root = Path(arguments.keep or temporary).absolute()
        for job in jobs:
            print(simulated_row(arguments.rowturn.absolute(), Workspace(root, job), arguments.runs), flush=True)


def main() -> int:
    arguments = parse_arguments()
    named = (job for name in arguments.names or GROUPS for job in GROUPS.get(name) or [JOBS[name]])
    jobs = list({job.name: job.scaled(arguments.scale) for job in named}.values())
    if arguments.simulate:
        simulate(jobs, arguments)
        return 0
    caption = f"{machine()}; scale {arguments.scale:g}, median of {arguments.runs}"
    print(f"{caption}\n\n{table_head()}", flush=True)

    results: list[Result] = []
    with tempfile.TemporaryDirectory(prefix="rowturn-bench-", dir="/dev/shm") as temporary:
        root = Path(arguments.keep or temporary).absolute()
        for done, job in enumerate(jobs, start=1):
            results.append(measure(Workspace(root, job), arguments))
            print(table_row(results[-1]), flush=True)
            if not arguments.keep:
                drop_inputs(root, jobs[done:])
    if notes := remarks(results):
        print("", *notes, sep="\n")

    if arguments.json:
        rows = [asdict(result) | {"ratio": result.ratio} for result in results]
        document = {"machine": machine(), "scale": arguments.scale, "runs": arguments.runs, "jobs": rows}
        arguments.json.write_text(json.dumps(document, indent=2) + "\n")
    if arguments.chart:
        arguments.chart.write_text(chart({result.job: result.ratio for result in results if result.ratio}, caption))
    return 1 if any(result.failure for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
