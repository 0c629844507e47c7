"""The verifier's finding, as a result row and in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fantosoc.masking.attack import Attack
from fantosoc.masking.circuit import PRODUCTS, Circuit, Op
from fantosoc.masking.limits import with_advice
from fantosoc.masking.refreshes import Refresh
from fantosoc.masking.verifier import Finding
from fantosoc.report.document import Row

_LINES_SHOWN = 12


def _multiplication(circuit: Circuit, index: int) -> Row:
    gate = circuit.gates[index]
    return {
        "file": gate.place.file,
        "line": gate.place.line,
        "text": gate.place.text,
        "operands": list(gate.place.operands),
        "round": circuit.segments[gate.segment].round,
    }


def _attack(circuit: Circuit, attack: Attack) -> Row:
    victim = _multiplication(circuit, attack.victim.multiplication.gate)
    return {
        "order": attack.order,
        "operand": victim["operands"][attack.victim.side],
        "line": victim["line"],
        "bits": attack.victim_bits,
        "multiplications": [_multiplication(circuit, gate) for gate in sorted(attack.gates)],
    }


def _refreshes(circuit: Circuit, repair: Sequence[Refresh]) -> list[Row]:
    """One row for all the refreshes that the same lines need."""
    passes: dict[tuple[object, ...], list[Refresh]] = {}
    for refresh in repair:
        sites = tuple((circuit.gates[gate].place, side) for gate, side in refresh.operands)
        passes.setdefault(sites, []).append(refresh)
    rows = []
    for alike in passes.values():
        uses = [_multiplication(circuit, gate) for gate, _ in alike[0].operands]
        rounds = {_multiplication(circuit, each.operands[0][0])["round"] for each in alike}
        rows.append(
            {
                "operand": uses[0]["operands"][alike[0].operands[0][1]],
                "count": len(alike),
                "rounds": sorted(rounds - {None}),
                "multiplications": [use | {"round": None} for use in uses],
            }
        )
    return rows


def row(name: str, circuit: Circuit | None, finding: Finding, shares: int) -> Row:
    """There is no circuit if it was too large to read."""
    fields: Row = {
        "circuit": name,
        "model": finding.model,
        "verdict": finding.verdict,
        "refreshes_needed": None if finding.verdict == "undecided" else len(finding.repair),
        "limit": finding.limit or None,
        "shares": shares,
    }
    if circuit is None:
        return fields
    products, written = circuit.count(*PRODUCTS), circuit.count(Op.REFRESH)
    return fields | {
        "width": circuit.width,
        "multiplications": products,
        "refreshes_written": written,
        "random_words": (products + written + len(finding.repair)) * shares * (shares - 1) // 2,
        "attack": _attack(circuit, finding.attack) if finding.attack else None,
        "refreshes": _refreshes(circuit, finding.repair),
    }


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _shortened(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:_LINES_SHOWN]
    if len(lines) > _LINES_SHOWN:
        yield f"  and {len(lines) - _LINES_SHOWN:,} more; --json lists them all"


def _source_line(use: Row) -> str:
    when = "" if use["round"] is None else f"  (round {use['round']})"
    text = "".join(letter if letter.isprintable() else "?" for letter in use["text"])
    return f"{use['file']}:{use['line']}: {text}{when}"


def _attack_lines(found: Row) -> Iterator[str]:
    attack = found["attack"]
    bits = ", ".join(map(str, attack["bits"]))
    part = f"bit {bits} of " if len(attack["bits"]) == 1 else f"the XOR of bits {bits} of "
    yield (
        f"With {attack['order'] + 1:,} shares, {_counted(attack['order'], 'probe')} can gather "
        f"every share of {part if found['width'] > 1 else ''}`{attack['operand']}` on line "
        f"{attack['line']}, through:"
    )
    lines = Counter(map(_source_line, attack["multiplications"]))
    yield from _shortened([f"  {it}" + (f"  x{n}" if n > 1 else "") for it, n in lines.items()])


def _refresh_line(refresh: Row) -> str:
    uses = "\n    and ".join(map(_source_line, refresh["multiplications"]))
    rounds = refresh["rounds"]
    when = ", ".join(map(str, rounds))
    if len(rounds) > 2 and rounds[-1] - rounds[0] == len(rounds) - 1:
        when = f"{rounds[0]} to {rounds[-1]}"
    times = f", {_counted(refresh['count'], 'time')}" if rounds or refresh["count"] > 1 else ""
    times += f" over round{'s' * (len(rounds) > 1)} {when}" if rounds else ""
    return f"  refresh `{refresh['operand']}`{times},\n    for {uses}"


def _lines(found: Row) -> Iterator[str]:
    yield f"{found['circuit']}: {found['verdict']} in the {found['model']} model."
    if found["verdict"] == "undecided":
        yield f"The verifier stopped: {with_advice(found['limit'])}"
        return
    if found["attack"]:
        yield from _attack_lines(found)
        yield f"It needs {_counted(found['refreshes_needed'], 'refresh', 'refreshes')}:"
        yield from _shortened([_refresh_line(refresh) for refresh in found["refreshes"]])
        if found["limit"]:
            yield f"That is one for each multiplication, since {found['limit']}; fewer may do."
        yield "`fantosoc mask emit` puts them in."
    else:
        yield "It resists probing at every order, and needs no more refreshes."
    yield (
        f"{_counted(found['multiplications'], 'multiplication')} on {found['width']}-bit words; "
        f"on {_counted(found['shares'], 'share')}, the gadgets draw "
        f"{_counted(found['random_words'], 'such random word')}."
    )


def text(found: Row) -> str:
    return "".join(f"{line}\n" for line in _lines(found))


def emitted(found: Row) -> str:
    added = _counted(found["refreshes_needed"], "refresh", "refreshes")
    return (
        f"Wrote {found['circuit']} on {_counted(found['shares'], 'share')}, with {added} added; "
        f"that passed the verifier in the {found['model']} model."
    )
