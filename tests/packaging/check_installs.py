"""Each way to get rowturn, by the manual's own commands, in a clone and a prefix outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ORDERS = ROOT / "samples/orders"
UNOPTIMISED = "-O0"  # it halves each build, and is not what is checked
IN_PYTHON = "import rowturn, sys; rowturn.run(sys.argv[1])"


def follow(page, command, folder, **variables):
    """Runs the block of a page that holds `command`."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    [block] = [block for block in blocks if command in block]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    del environment["PYTHONPATH"]
    subprocess.run(["bash", "-euc", block], cwd=folder, env=environment, check=True)


def assert_runs_orders(folder, *command, **environment):
    sample = shutil.copytree(ORDERS, folder / "orders", ignore=shutil.ignore_patterns("out"))
    done = subprocess.run([*command, sample / "package.json"], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == (ORDERS / "expected/stdout.csv").read_bytes()
    assert (sample / "out/rejects.csv").read_bytes() == (ORDERS / "expected/rejects.csv").read_bytes()
    shutil.rmtree(sample)


def assert_finds_its_library(prefix):
    listed = subprocess.run([prefix / "bin/rowturn", "components"], env={}, capture_output=True, check=True)
    assert b"parquet_source" in listed.stdout


@pytest.fixture
def clone(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    return tmp_path / "clone"


def test_an_installed_prefix_can_be_moved_and_found(tmp_path):
    follow("embedding.md", "cmake --install", ROOT, prefix=tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "prefix")
    assert_runs_orders(tmp_path, prefix / "bin/rowturn", "run")
    assert_finds_its_library(prefix)
    assert not [header for header in prefix.rglob("*.hpp") if re.search("#include.*tbb", header.read_text())]

    for sample in ("embed", "service"):
        host = shutil.copytree(ROOT / "samples" / sample, tmp_path / sample)
        follow("embedding.md", "-DCMAKE_PREFIX_PATH", host, prefix=prefix)
        assert (host / "build" / sample).exists()
    assert_runs_orders(tmp_path, tmp_path / "embed/build/embed")


def test_a_host_fetches_it_from_a_git_url(tmp_path, clone):
    host = shutil.copytree(ROOT / "samples/embed", tmp_path / "embed")
    (host / "build").mkdir()
    (host / "build/CMakeCache.txt").write_text(f"CMAKE_CXX_FLAGS_RELEASE:STRING={UNOPTIMISED}\n")
    follow("embedding.md", "-DROWTURN_URL", host, url=clone.as_uri())
    assert_runs_orders(tmp_path, host / "build/embed")


def test_pip_installs_it_from_a_git_url(tmp_path, clone):
    site, define = tmp_path / "site", f"CMAKE_CXX_FLAGS_RELEASE={UNOPTIMISED}"
    follow("python.md", "pip install", tmp_path, url=clone.as_uri(), PIP_TARGET=site, SKBUILD_CMAKE_DEFINE=define)
    assert_runs_orders(tmp_path, shutil.which("python"), "-c", IN_PYTHON, PYTHONPATH=str(site))
    assert {"py.typed", "_native.pyi", "spark.py"} <= {file.name for file in (site / "rowturn").iterdir()}


def test_the_conda_package_holds_the_runner_the_library_and_python(tmp_path, clone):
    prefix, path = tmp_path / "prefix", f"{os.environ['PATH']}:{Path(sys.executable).parent}"
    variables = {"prefix": prefix, "channel": tmp_path / "channel", "ROWTURN_RELEASE_FLAGS": UNOPTIMISED, "PATH": path}
    follow("embedding.md", "rattler-build", clone, **variables)
    assert_runs_orders(tmp_path, prefix / "bin/rowturn", "run")
    assert_finds_its_library(prefix)
    assert_runs_orders(tmp_path, prefix / "bin/python", "-c", IN_PYTHON)

    host = shutil.copytree(ROOT / "samples/embed", tmp_path / "embed")
    follow("embedding.md", "-DCMAKE_PREFIX_PATH", host, prefix=prefix)
    assert_runs_orders(tmp_path, host / "build/embed")
