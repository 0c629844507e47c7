"""Wraps the PIOs, timers and counters of a user's own system, which only a simulator has."""

from dataclasses import replace
from typing import Any

from migen import Constant, Signal

from fantosoc.soc.components import KINDS, Component
from slaves import Peripheral


def peripheral(component: Component) -> Peripheral:
    kind, region = KINDS[component.kind], component.region
    ports: dict[str, Any] = {}
    for name, value in component.parameters:
        parameter = kind.parameters[name]
        bits = 64 if name == "loadValue" else 32
        rtl_name = parameter.rtl_name or name[0].upper() + name[1:]
        ports[f"p_{rtl_name}"] = value if isinstance(value, str) else Constant(int(value), bits)
    if component.kind == "pio":  # the harness finds these by name
        ports["i_in_port"] = Signal(32, name_override=component.port("in"))
        ports["o_out_port"] = Signal(32, name_override=component.port("out"))
    return Peripheral(replace(region, name=f"user_{region.name}"), kind.module, **ports)
