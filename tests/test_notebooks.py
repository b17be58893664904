"""The notebooks run, and they are the source of the package."""

import ast
import json
import multiprocessing
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from importlib.util import resolve_name
from pathlib import Path

import nbdev.test
import pytest

import gmdh_nb

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
# Each notebook gets a process of its own, in which the imports are already done: they take longer than most chapters.
FRESH = multiprocessing.get_context("forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else None)
FRESH.set_forkserver_preload(["gmdh_nb", "nbdev.test", "matplotlib.pyplot", "sympy", "sklearn.ensemble"])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs(path):
    with ProcessPoolExecutor(1, FRESH) as pool:
        passed, _ = pool.submit(nbdev.test.test_nb, path).result()
    assert passed, subprocess.run(["nbdev-test", path], capture_output=True, text=True, cwd=ROOT).stderr


@pytest.mark.parametrize(
    "path", [path for path in NOTEBOOKS if "guides" not in path.parent.name], ids=lambda path: path.stem
)
def test_a_chapter_has_a_stored_figure_and_a_place_in_the_sidebar(path):
    outputs = [output for cell in json.loads(path.read_text())["cells"] for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert path.relative_to(ROOT).as_posix() in (ROOT / "_quarto.yml").read_text()


def test_the_package_is_a_fresh_export(tmp_path):
    def modules(root):
        return {path.relative_to(root): path.read_text() for path in root.glob("gmdh_nb/[a-z]*/[a-z]*.py")}

    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    subprocess.run(["nbdev-export"], check=True, cwd=tmp_path)
    assert modules(tmp_path) == modules(ROOT) != {}, "run ./run export, and delete modules that have no notebook"


def test_a_folder_imports_only_from_those_before_it():
    order = ["_kernels", *(folder.name[3:] for folder in sorted((ROOT / "nbs").glob("[0-9]*")))]
    upward = []
    for module in ROOT.glob("gmdh_nb/[a-z]*/[a-z]*.py"):
        allowed = order[: order.index(module.parent.name) + 1]
        for node in ast.walk(ast.parse(module.read_text())):
            for name in imported_names(node, f"gmdh_nb.{module.parent.name}"):
                package, folder, *_ = f"{name}.".split(".")
                if package == "gmdh_nb" and folder not in allowed:
                    upward.append(f"{module.parent.name}/{module.name} imports {name}")
    assert upward == []


def imported_names(node, package):
    if isinstance(node, ast.ImportFrom):
        source = resolve_name("." * node.level + (node.module or ""), package)
        return [f"{source}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def test_the_reference_page_lists_every_public_name():
    page = (ROOT / "nbs/14_guides/00_reference.ipynb").read_text()
    assert [name for name in gmdh_nb.__all__ if f"### {name}\\n" not in page] == []


def test_the_readmes_example_runs():
    scope = {}
    exec((ROOT / "README.md").read_text().split("```python")[1].split("```")[0], scope)
    assert str(scope["model"].formula_) in (ROOT / "README.md").read_text()
