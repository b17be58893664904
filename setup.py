"""Compile the kernels once for each instruction set named in settings.ini."""

import configparser
import os
import sysconfig

from Cython.Build import cythonize
from setuptools import Extension, setup

settings = configparser.ConfigParser()
settings.read("settings.ini")

platform = sysconfig.get_platform()
builds = {"cpu": "", **settings["builds"]}
if platform.startswith("win"):  # MSVC has no vector types: one lane, default flags
    builds = dict.fromkeys(builds, "")
elif platform.endswith(("x86_64", "amd64")):  # the second is the BSDs' name
    builds.update(settings["builds.x86_64"])

extensions = [
    Extension(
        f"gmdh_nb._kernels.{name}",
        [f"gmdh_nb/_kernels/{name}.pyx"],
        extra_compile_args=flags.split(),
        depends=["settings.ini"],
    )
    for name, flags in builds.items()
]
directives = {"boundscheck": False, "wraparound": False, "initializedcheck": False, "cdivision": True}

setup(
    version=settings["package"]["version"],
    install_requires=settings["package"]["requirements"].split(),
    ext_modules=cythonize(extensions, compiler_directives=directives, build_dir="build"),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
