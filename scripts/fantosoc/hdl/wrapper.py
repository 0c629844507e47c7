"""Writes the module that puts a unit's own ports behind the canonical ones."""

from fantosoc.hdl.ports import Binding
from fantosoc.hdl.preprocess import identifier
from fantosoc.units.unit import Ports, Unit

INSTANCE = "wrapped"

# What a combinational unit gets on ports that are left over from a template.
_TIED = {"clk_en": "1'b1", "start": "1'b1"}


def _outer_ports(unit: Unit, own_handshake: bool) -> Ports:
    if not own_handshake:
        return unit.ports
    replaced = ("clk_en", "start", "done")
    kept = {name: shape for name, shape in unit.ports.items() if name not in replaced}
    return kept | {name: (way, 1) for name, way in unit.interface.handshake_ports.items()}


def is_needed(unit: Unit, binding: Binding) -> bool:
    renamed = any(role != name for role, name in binding.names.items())
    renamed |= unit.is_memory_mapped
    return renamed or bool(unit.parameters or binding.active_low) or binding.ports != unit.ports


def _tie(unit: Unit, port: str, width: int) -> str:
    value = next((value for name, value in unit.conduits if name.lower() == port.lower()), 0)
    if isinstance(value, str):
        return value.replace("reset_n", "!reset")
    return f"{width}'d{value % (1 << width)}"


def _connection(unit: Unit, port: str, role: str | None, direction: str, width: int) -> str:
    if unit.is_memory_mapped:
        return f"unit_{role}" if role else _tie(unit, port, width) if direction == "input" else ""
    signal = unit.interface.aliases.get(role or "", role or "")
    if signal == "n" and unit.selector_bits:
        extra = width - unit.selector_bits
        return f"{{{extra}'d0, n}}" if extra > 0 else f"n[{width - 1}:0]" if extra else "n"
    if signal in unit.ports or signal in unit.interface.handshake_ports:
        return signal
    return _TIED.get(signal, f"{width}'d0") if direction == "input" else ""


def verilog(
    unit: Unit, binding: Binding, name: str, inner: str, own_handshake: bool = False
) -> str:
    """Write the wrapper around `inner`, which is the unit's own module with its parameters."""
    header = ",\n".join(
        f"  {direction} wire {f'[{width - 1}:0] ' if width > 1 else ''}{port}"
        for port, (direction, width) in _outer_ports(unit, own_handshake).items()
    )
    logic = "" if own_handshake else unit.interface.wrapper_logic(unit, binding.widths)
    roles = {port: role for role, port in binding.names.items()}
    signals = {
        port: _connection(unit, port, roles.get(port), *shape)
        for port, shape in binding.ports.items()
    }
    for port in sorted(binding.active_low):
        direction, width = binding.ports[port]
        negation, bits = ("~", f"[{width - 1}:0] ") if width > 1 else ("!", "")
        if direction == "input":
            signals[port] = negation + signals[port]
        elif signal := signals[port]:
            logic += f"  wire {bits}{signal}_n;\n  assign {signal} = {negation}{signal}_n;\n"
            signals[port] = f"{signal}_n"
    connections = ",\n".join(f"    .{identifier(port)}({signals[port]})" for port in signals)
    helpers = ""
    for module, text in unit.interface.wrapper_modules().items():  # each unit has its own copies
        logic = logic.replace(module, f"{name}_{module}")
        helpers += text.replace(module, f"{name}_{module}")
    return (
        f"{helpers}// Generated from the manifest entry of {unit.name}.\n"
        f"module {name} (\n{header}\n);\n{logic}"
        f"  {inner} {INSTANCE} (\n{connections}\n  );\nendmodule\n"
    )
