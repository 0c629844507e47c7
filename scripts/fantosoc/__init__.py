"""Fantomas SoC: what a cipher countermeasure costs on a soft CPU.

A keyword is named after the flag that the command line gives it. Each name is loaded at its first
use, since some bring in NumPy or Matplotlib.
"""

import importlib

_HOMES = {
    "commands.area": "area",
    "commands.bench.command": "bench",
    "commands.build": "build",
    "commands.check.command": "check_folder",
    "commands.compare.comparison": "compare",
    "commands.crypt.command": "decrypt decrypt_file encrypt encrypt_file",
    "errors": "BadInput CheckFailed FantosocError Inconclusive ProgramFault ToolFailed ToolMissing",
    "commands.export": "write_bsp write_examples",
    "commands.harden.command": "harden",
    "lab": "open_lab",
    "commands.leakage.attack.command": "leak_attack",
    "commands.leakage.glitch.command": "leak_glitch",
    "commands.leakage.matrix": "leak_matrix",
    "commands.leakage.power.command": "leak_power",
    "commands.leakage.timing.command": "leak_timing",
    "commands.listing": "implementations",
    "masking.command": "mask_check mask_emit",
    "commands.new.command": "new",
    "commands.profile.command": "profile",
    "commands.program": "program",
    "commands.run.command": "run",
    "support.progress": "show_progress",
    "commands.verify.command": "verify",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'fantosoc' has no attribute {name!r}")
    return getattr(importlib.import_module(f"fantosoc.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
