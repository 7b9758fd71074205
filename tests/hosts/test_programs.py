"""The small programs that embed the library."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = Path(os.environ["ROWTURN_RUNNER"]).parent


def output_of(program, folder=None):
    return subprocess.run([BIN / program], cwd=folder, check=True, capture_output=True, text=True).stdout


def test_the_manual_prints_what_it_says():
    assert f"```text\n{output_of('manual_example')}```" in (ROOT / "docs/embedding.md").read_text()


def test_a_hosts_component_transforms_and_redirects(tmp_path):
    shutil.copy(ROOT / "samples/embed/payments.json", tmp_path)
    assert output_of("embed", tmp_path) == "Shop,Card\nHarbour,************1234\nMarket,\n"
    assert "\nStation,cash,conversion,Card," in (tmp_path / "out/rejects.csv").read_text()


def test_the_small_run_is_timed():
    assert re.fullmatch(r"10-row run: [\d.]+ ms\n", output_of("small_run"))


def test_the_conda_recipe_keeps_up_with_the_project():
    recipe = (ROOT / "tools/conda/recipe.yaml").read_text()
    needed = re.findall(r"- (\S+ >=\S+)", (ROOT / "environment.yml").read_text())
    tools = ("gcc", "gxx", "cmake", "ninja", "ccache")
    assert [library for library in needed if library not in recipe and not library.startswith(tools)] == []
    assert f"version: {re.search(r'rowturn VERSION ([0-9.]+)', (ROOT / 'CMakeLists.txt').read_text())[1]}\n" in recipe
