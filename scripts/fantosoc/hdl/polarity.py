"""Finds the control ports of a unit that are active low, by what they do or by their names."""

import re
from collections.abc import Mapping
from pathlib import Path

from fantosoc.hdl import netlist, preprocess
from fantosoc.hdl.design import Design
from fantosoc.support import tools
from fantosoc.support.cache import cached_value
from fantosoc.units.interfaces import HANDSHAKE_ROLES

CONTROL_ROLES = ("reset", "clk_en", "start", "done", *HANDSHAKE_ROLES)
_BUS_CONTROL = "read|write|chipselect|waitrequest|irq|transfer|enable|valid"
_CONTROL = f"a?(reset|rst|clr|clear)|(clk_?)?en|ce|start|go|done|ready|{_BUS_CONTROL}"
# These match names such as nreset, start_n, rst_ni, aresetn and reset_b.
_LOW_NAME = re.compile(
    rf"(.*_)?(n|not)_?({_CONTROL})(_.*)?|.*(_|{_CONTROL})n(_?(i|o|in|out))?|.*(reset|rst)_?[bl](_i)?",
    re.IGNORECASE,
)


def _freezing_level(design: Design, port: str) -> int | None:
    """Return the level that, held on `port`, makes more registers constant, if one does."""
    script = (
        f"proc; {netlist.FLATTEN}; setattr -unset init; simplemap t:$*dff*; "
        f"delete -input w:{port}; design -save free"
    )
    for level in (0, 1):
        script += (
            f"; design -load free; connect -nomap -nounset -set {port} 1'b{level}; opt; "
            f"select -write registers{level}.txt t:$_*DFF*"
        )

    def probe(folder: Path) -> int | None:
        if netlist.run_script(preprocess.join(design), script, folder):
            return None  # `lint` reports what Yosys cannot read
        at_low, at_high = (
            {*(folder / f"registers{level}.txt").read_bytes().splitlines()} for level in (0, 1)
        )
        return 0 if at_low < at_high else 1 if at_high < at_low else None

    key = [*preprocess.cache_key(design), script, Path(__file__), tools.banner("yosys")]
    return cached_value("polarity", key, probe)


def active_low_ports(design: Design, names: Mapping[str, str], is_clocked: bool) -> frozenset[str]:
    """Return the ports to invert. `design` is Verilog, and `names` gives each role's port."""

    def is_low(role: str, port: str) -> bool:
        # A reset freezes registers while it is active, and an enable while it is not.
        is_probed = is_clocked and (role == "reset" or (role == "clk_en" and port != role))
        if is_probed and (level := _freezing_level(design, port)) is not None:
            return level == (0 if role == "reset" else 1)
        return bool(_LOW_NAME.fullmatch(port))

    controls = [r for r in names if r in CONTROL_ROLES or re.search(f"({_BUS_CONTROL})$", r)]
    return frozenset(names[role] for role in controls if is_low(role, names[role]))
