"""Explains a failed build of a program that was written for another Nios II system."""

import re

from fantosoc.soc import memory_map

_HEADER = re.compile(r"fatal error: '?([\w./+-]+?)'?:? (?:No such file|file not found)")
_UNDECLARED = re.compile(r"(\w+)_(BASE|IRQ|NAME|SPAN|FREQ)\W+(?:undeclared|was not declared)")
_UNDEFINED = re.compile(r"undefined reference to .((?:alt|altera)_\w+)")
SYSTEM_RANDOMNESS = re.compile(r"undefined reference to ._?(getentropy|getrandom)|sys/random\.h")
_DRIVER = re.compile(r"altera_(?:up_)?(?:avalon_)?(\w+?)(?:_regs)?\.h|sys/alt_(dma|flash)\.h")
_LIKELY_NAMES = {
    "PERF": memory_map.PERFORMANCE_COUNTER,
    "TIMER": memory_map.TIMER,
    "JTAG": memory_map.CONSOLE,
    "SYSID": memory_map.SYSTEM_ID,
}
_PRESENT = (
    "It has only a JTAG UART, an interval timer, a performance counter, a system ID and a random "
    "source. For your own system's, write a manifest with `fantosoc new DIR --from X.qsys`, and "
    "add --with DIR."
)
_HAL_LIMIT = "is not in our part of Intel's HAL; docs/firmware.md lists what is."


def _header(name: str) -> str | None:
    if driver := _DRIVER.fullmatch(name):
        kind = (driver[1] or driver[2]).upper()
        return f"{name} is for a peripheral that this SoC lacks ({kind}). {_PRESENT}"
    if name == "nios2.h":
        return "nios2.h reaches the Nios II control registers; run this program with --cpu nios2."
    if re.match(r"(sys|priv|os)/alt_", name):
        return f"{name} {_HAL_LIMIT}"
    if "." not in name:
        return f"There is no C++ standard library here, so no <{name}>; use the C library."
    return f"If {name} is yours, name its folder with -I."


def _instance(name: str, suffix: str) -> str:
    for word, region in _LIKELY_NAMES.items():
        if word in name:
            ours = region.name.upper()
            return (
                f"This SoC has no peripheral named {name}. If it is our {ours}, add "
                f"-D {name}_{suffix}={ours}_{suffix}."
            )
    return f"{name}_{suffix} is of a peripheral that this SoC lacks ({name}). {_PRESENT}"


def explain(diagnostics: str) -> str | None:
    """Return a sentence to follow the compiler's, if it has met something that the SoC lacks."""
    if header := _HEADER.search(diagnostics):
        return _header(header[1])
    if macro := _UNDECLARED.search(diagnostics):
        if any(macro[1] == region.name.upper() for region in memory_map.PERIPHERALS):
            return 'The names of this SoC\'s peripherals come from #include "system.h".'
        return _instance(macro[1], macro[2])
    if re.search(r"undefined reference to .main\b", diagnostics):
        return "None of these files has a main function; name the file that does."
    if function := _UNDEFINED.search(diagnostics):
        return f"{function[1]} {_HAL_LIMIT}"
    return None
