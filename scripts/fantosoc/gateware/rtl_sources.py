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


def for_soc(config: SocConfig) -> list[Path]:
    """Every file but the generated ones."""
    shared = [
        *rtl_folder("hw/rtl/memory"),
        *rtl_folder("hw/rtl/peripherals"),
        *(path for unit in config.units if not unit.folder for path in unit.rtl),
    ]
    if config.boot_loader:
        shared.append(resource("hw/rtl/board/restart_detector.sv"))
    core = config.processor.core
    ours = dict.fromkeys([*core.sources(), *map(resource, core.port_adapter), *shared])
    added = [isolate(unit) for unit in config.units if unit.folder]
    simulated = config.console == "stream"
    return [*ours, *((it.simulated if simulated else it.synthesized).sources[0] for it in added)]
