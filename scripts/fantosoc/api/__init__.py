"""What the package exports. A keyword is named after the flag that the command line gives it.

Whatever brings in NumPy, Matplotlib or cocotb is imported where it is used, to keep `--help` quick.
"""

from fantosoc.api.checks import check_folder, leak_attack, leak_power, leak_timing, verify
from fantosoc.catalog.keywords import open_lab
from fantosoc.api.costs import area, bench, implementations, profile
from fantosoc.masking.command import mask_check
from fantosoc.masking.command import mask_emit
from fantosoc.crypt.command import decrypt
from fantosoc.crypt.command import decrypt_file
from fantosoc.crypt.command import encrypt
from fantosoc.crypt.command import encrypt_file
from fantosoc.errors import (
    BadInput,
    CheckFailed,
    FantosocError,
    Inconclusive,
    ProgramFault,
    ToolMissing,
)
from fantosoc.support.progress import enable as show_progress

__all__ = [
    "BadInput",
    "CheckFailed",
    "FantosocError",
    "Inconclusive",
    "ProgramFault",
    "ToolMissing",
    "area",
    "bench",
    "check_folder",
    "decrypt",
    "decrypt_file",
    "encrypt",
    "encrypt_file",
    "implementations",
    "leak_attack",
    "leak_power",
    "leak_timing",
    "mask_check",
    "mask_emit",
    "open_lab",
    "profile",
    "show_progress",
    "verify",
]
