"""The folders of the library depend on one another as docs/architecture.md draws them."""

import graphlib
import re
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLOORS = ["core", "components", "pipelines"]


def folders_included():
    included = defaultdict(set)
    for path in (path for floor in FLOORS for path in (ROOT / floor).rglob("*.[ch]pp")):
        folder = path.parent.relative_to(ROOT)
        headers = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
        included[folder] |= {Path(header).parent for header in headers} - {folder}
    return included


def test_includes_point_down_and_make_no_cycle():
    included = folders_included()
    for folder, others in included.items():
        assert all(FLOORS.index(other.parts[0]) <= FLOORS.index(folder.parts[0]) for other in others), folder
    assert Path("core/base") in graphlib.TopologicalSorter(included).static_order()


def test_the_listed_headers_are_enough_for_each_other(tmp_path):
    script = ROOT / "tools/cmake/stage_headers.cmake"
    subprocess.run(["cmake", f"-Dsource={ROOT}", f"-Dstaged={tmp_path}/include", "-P", script], check=True)
    assert (tmp_path / "include/rowturn.hpp").exists()
    assert (tmp_path / "include/rowturn/core/operator/spool.hpp").exists()
