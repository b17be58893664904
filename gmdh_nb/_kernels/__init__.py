"""The compiled loops. `active` is the widest build that this processor runs; `scalar` has one lane."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import cpu, scalar

if TYPE_CHECKING:
    from . import baseline as active
else:
    active = import_module(f".{cpu.levels()[-1]}", __name__)

__all__ = ["active", "cpu", "scalar"]
