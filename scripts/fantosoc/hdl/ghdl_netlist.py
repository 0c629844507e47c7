"""Mends the Verilog that GHDL 2.0 writes.

Three faults silently change the logic. It leaves out the `when others` arm of every selection,
writes constants of more than 32 bits in quotes, which Verilog reads as text, and makes arithmetic
shifts logical. Its VHDL netlist has the missing arms, under the same net names.

It also copies names as they are, though Verilog minds their case and reserves other words.
"""

import re

from fantosoc.errors import BadInput

_QUOTED_BITS = re.compile(r'"([01XZ]+)"')
_CASE = re.compile(r"( +case \(\w+\)\n(?: +\d+'b[01]+: (\w+) <= .*;\n)+)( +endcase)")
_SELECTION = re.compile(r"with \w+ select (\w+) <=\n(?:.*,\n)* *(.*) when others;")
_ONE_BIT = re.compile(r"'([01XZ])'")
_REPEATED_BIT = re.compile(r"\((\d+) downto 0 => '([01XZ])'\)")
_SIGNED_SHIFT = re.compile(r"(\$signed\([^()]*\)) >> ")
_DECLARED = re.compile(
    r"^[ (]*(?:module|input|output|inout|wire|reg|localparam) +(?:\[\d+:\d+\] )?(\w+)"
    r"|^  \w+ (\w+) \($",
    re.MULTILINE,
)
# Words of the netlist itself that VHDL allows as names, where they are not names.
_KEYWORD = (
    r"^[ (]*(?:module|input|output|inout|wire|reg|localparam|assign|always|initial)"
    r"(?= (?!<?=|\w+ \($)|$)"
)
_PLACE = r"  /\* (\S+:\d+):\d+ +\*/\n"
_UNDRIVEN = re.compile(
    rf"{_PLACE}(?:  assign|  always @\*\n   ) (\w+) = \d+'b?\"?X+\"?; // \(i?signal\)"
)
# A net, and the words that it copies or chooses among.
_CHOICE = re.compile(
    rf"(?:{_PLACE})?(?:  assign (\w+) = (?:\w+ \? (\S+) : )?(\w+);"
    r"|  always @\*\n    (?:(\w+) = (\w+);|case .*\n((?: +\S+: \w+ <= .*\n)+)))"
)


def undriven_signals(verilog: str) -> list[tuple[str, str]]:
    """Where each is declared, and its name."""
    return [(place, name.lower()) for place, name in _UNDRIVEN.findall(verilog)]


def latches(verilog: str) -> list[str]:
    """The file and line of each choice that can keep its own value."""
    found = []
    for module in verilog.split("endmodule"):
        inputs: dict[str, set[str]] = {}
        places = {}
        for place, net, first, second, copy, original, arms in _CHOICE.findall(module):
            chosen = re.findall(r": (\w+) <= (\S+);", arms)
            net = net or copy or chosen[0][0]
            inputs[net] = {first, second, original, *(value for _, value in chosen)}
            if place and (first or arms):
                places[net] = place
        for net, place in places.items():
            reached = list(inputs[net])
            for each in reached:
                reached += inputs.get(each, set()).difference(reached)
            if net in reached:
                found.append(place)
                del inputs[net]  # one report for each loop
    return found


def mend(verilog: str, vhdl: str) -> str:
    others = dict(_SELECTION.findall(vhdl))

    def with_default(case: re.Match[str]) -> str:
        arms, net, end = case.groups()
        return f"{arms}      default: {net} <= {_verilog_value(others.get(net, ''))};\n{end}"

    complete = _SIGNED_SHIFT.sub(r"\1 >>> ", _CASE.sub(with_default, verilog))
    return _QUOTED_BITS.sub(lambda bits: f"{len(bits[1])}'b{bits[1]}", complete)


def with_safe_names(verilog: str, top: str) -> str:
    """In lower case, and with a final underscore on all but `top`, its ports and GHDL's nets."""
    text = verilog.lower()
    header = re.search(rf"^module {top.lower()}\b[^;]*", text, re.MULTILINE)
    ports = set(re.findall(r"(\w+)[,)]", header[0] if header else "")) - {"input", "output"}
    declared = {net or instance for net, instance in _DECLARED.findall(text)} - ports
    names = {name: f"{name}_" for name in declared if not re.fullmatch(r"n\d+(_\w+)?", name)}
    names[top.lower()] = top
    words = re.compile(rf"{_KEYWORD}|(?<![\w'$])([a-z]\w*)", re.MULTILINE)
    return words.sub(lambda word: names.get(word[1], word[0]), text)


def _verilog_value(vhdl: str) -> str:
    if bit := _ONE_BIT.fullmatch(vhdl):
        return f"1'b{bit[1]}"
    if repeated := _REPEATED_BIT.fullmatch(vhdl):
        return f"{{{int(repeated[1]) + 1}{{1'b{repeated[2]}}}}}"
    if _QUOTED_BITS.fullmatch(vhdl) or vhdl.isidentifier():
        return vhdl.removeprefix("wrap_")  # the VHDL netlist's name for a port of the top entity
    raise BadInput(
        "GHDL lost a `when others` arm in its Verilog; write the choice with `if` or `when … else`"
    )
