"""The package installs into an empty environment, and runs outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, which ./run test provides")


def wheel_from_sdist(folder):
    subprocess.run(["uv", "build", "--quiet", "--python", sys.executable, "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"gmdh_nb @ git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel_from_sdist, git_url])
def test_install_and_run(source, tmp_path):
    python = tmp_path / "env/bin/python"
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, tmp_path / "env"], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", python, source(tmp_path)], check=True, cwd=tmp_path)
    assert "ozone = " in subprocess.check_output([python, "-m", "gmdh_nb"], text=True, cwd=tmp_path)
    imported = "import sys, gmdh_nb; print({'matplotlib', 'sympy', 'nbdev', 'fastcore'} & set(sys.modules))"
    assert subprocess.check_output([python, "-c", imported], text=True, cwd=tmp_path).strip() == "set()"
