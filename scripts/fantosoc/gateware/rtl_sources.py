"""Which RTL files make up a CPU and an open SoC."""

from collections.abc import Iterable
from pathlib import Path

import pythondata_cpu_vexriscv

from fantosoc.gateware import added_units
from fantosoc.soc.config import SocConfig
from fantosoc.support.resources import resource

TOP_MODULE = "fantomas_soc"
CPU_MODULES = {"vexriscv": "VexRiscv", "nios2": "nios2_core"}


def packages_first(sources: Iterable[Path]) -> list[Path]:
    """Every tool must read a package before the files that use it."""
    return sorted(sources, key=lambda path: (not path.stem.endswith("_pkg"), path))


def for_cpu(cpu: str) -> list[Path]:
    if cpu == "nios2":
        return packages_first(resource("hw/rtl/nios2").glob("*.sv"))
    return [Path(pythondata_cpu_vexriscv.data_location, "VexRiscv_FullCfu.v")]


def for_soc(config: SocConfig) -> list[Path]:
    """Every file but the generated ones."""
    shared = [
        *sorted(resource("hw/rtl/memory").glob("*.sv")),
        *sorted(resource("hw/rtl/peripherals").glob("*.sv")),
        *(path for unit in config.units if not unit.folder for path in unit.rtl),
    ]
    if config.boot_loader:
        shared.append(resource("hw/rtl/board/restart_detector.sv"))
    cfu = [resource("hw/rtl/instructions/cfu_adapter.sv"), resource("hw/litex/Cfu.sv")]
    port = cfu if config.cpu == "vexriscv" else []
    ours = list(dict.fromkeys([*for_cpu(config.cpu), *port, *shared]))
    return [*ours, *added_units.sources(config)]
