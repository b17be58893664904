"""The package goes through a source archive and a wheel into an empty environment, and runs outside the checkout."""

import configparser
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, which ./run test provides")
def test_install_and_run(tmp_path):
    python = tmp_path / "env/bin/python"
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "_site", "build", "*.so"))
    # The other tests use the optimised builds. Here plain ones show that the archive lacks nothing.
    settings = configparser.ConfigParser()
    settings.read(source / "settings.ini")
    settings["builds"] = dict.fromkeys(["scalar", "baseline"], "-O0 -g0 -DLANES=1")
    settings["builds.x86_64"] = {}
    with (source / "settings.ini").open("w") as file:
        settings.write(file)
    subprocess.run(["uv", "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path, source], check=True)
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, tmp_path / "env"], check=True)
    install = ["uv", "pip", "install", "--quiet", "--python", python, next(tmp_path.glob("*.whl"))]
    subprocess.run(install, check=True, cwd=tmp_path)
    assert "ozone = " in subprocess.check_output([python, "-m", "gmdh_nb"], text=True, cwd=tmp_path)
    imported = "import sys, gmdh_nb; print({'matplotlib', 'sympy', 'nbdev', 'fastcore', 'dask'} & set(sys.modules))"
    assert subprocess.check_output([python, "-c", imported], text=True, cwd=tmp_path).strip() == "set()"
