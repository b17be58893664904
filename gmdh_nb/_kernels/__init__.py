"""The compiled loops. `active` is the widest build that exists and runs here; `scalar` has one lane."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from . import cpu, scalar


def usable() -> list[str]:
    """The builds that this processor runs and that were compiled, slowest first. A universal wheel has no AVX ones."""
    return [name for name in cpu.levels() if find_spec(f".{name}", __name__)]


if TYPE_CHECKING:
    from . import baseline as active
else:
    active = import_module(f".{usable()[-1]}", __name__)

__all__ = ["active", "cpu", "scalar", "usable"]
