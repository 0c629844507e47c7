"""Which RTL files make up an open SoC."""

from pathlib import Path

from fantosoc.hdl.isolation import isolate
from fantosoc.soc.config import SocConfig
from fantosoc.support import files
from fantosoc.support.resources import resource, rtl_folder

TOP_MODULE = "fantomas_soc"


def template(name: str) -> str:
    """Generated RTL, with fields for `str.format`."""
    return files.read_text(resource("hw/litex/templates") / name)


def _memory_modules(config: SocConfig) -> list[str]:
    if config.memory.sdram:
        return ["sdram_bridge"]
    return ["byte_ram", "onchip_ram", *(["wait_states"] if config.simulated else [])]


def _core(config: SocConfig) -> list[Path]:
    cpu = config.processor
    if cpu.core.generate and config.caches != cpu.caches:
        return cpu.core.generate(config.caches)
    return cpu.core.sources()


def for_soc(config: SocConfig) -> list[Path]:
    """Every file but the generated ones."""
    shared = [
        *(resource(f"hw/rtl/memory/{module}.sv") for module in _memory_modules(config)),
        *rtl_folder("hw/rtl/peripherals"),
        *(path for unit in config.units if not unit.folder for path in unit.rtl),
    ]
    if config.boot_loader:
        shared.append(resource("hw/rtl/board/restart_detector.sv"))
    core = config.processor.core
    ours = dict.fromkeys([*_core(config), *map(resource, core.port_adapter), *shared])
    added = [isolate(unit) for unit in config.units if unit.folder]
    simulated = config.simulated
    return [*ours, *((it.simulated if simulated else it.synthesized).sources[0] for it in added)]
