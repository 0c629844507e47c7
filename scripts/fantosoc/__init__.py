"""Fantomas SoC: what a cipher countermeasure costs on a soft CPU.

A keyword is named after the flag that the command line gives it. Each name is loaded at its first
use, since some bring in NumPy or Matplotlib.
"""

import importlib
import sys
from types import ModuleType

_HOMES = {
    "area": "area",
    "bench.command": "bench",
    "build": "build",
    "check.command": "check_folder",
    "compare.comparison": "compare",
    "crypt.command": "decrypt decrypt_file encrypt encrypt_file",
    "errors": "BadInput CheckFailed FantosocError Inconclusive ProgramFault ToolMissing",
    "export.bsp": "write_bsp",
    "export.examples": "write_examples",
    "lab": "open_lab",
    "leakage.attack.command": "leak_attack",
    "leakage.glitch.command": "leak_glitch",
    "leakage.power.command": "leak_power",
    "leakage.timing.command": "leak_timing",
    "listing": "implementations",
    "masking.command": "mask_check mask_emit",
    "new.command": "new",
    "profile.command": "profile",
    "program": "program",
    "run.command": "run",
    "support.progress": "show_progress",
    "verify.command": "verify",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'fantosoc' has no attribute {name!r}")
        return getattr(importlib.import_module(f"fantosoc.{_MODULES[name]}"), name)

    def __setattr__(self, name: str, value: object) -> None:
        """Importing the folder bench/ must not hide the function `bench`."""
        if not (name in _MODULES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _Package
