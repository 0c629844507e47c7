"""The verifier's finding, as a result and in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from fantosoc.masking.attack import Attack
from fantosoc.masking.circuit import PRODUCTS, Circuit, Op
from fantosoc.masking.limits import with_advice
from fantosoc.masking.refreshes import Refresh
from fantosoc.masking.verifier import Finding
from fantosoc.report.document import MERGED, Record

_LINES_SHOWN = 12


@dataclass(frozen=True)
class Product(Record):
    """A multiplication, as the source has it."""

    file: str
    line: int
    text: str
    operands: list[str]
    round: int | None


@dataclass(frozen=True)
class AttackPath(Record):
    order: int
    operand: str
    line: int
    bits: list[int]
    multiplications: list[Product]


@dataclass(frozen=True)
class Refreshes(Record):
    """All the refreshes that the same lines need."""

    operand: str
    count: int
    rounds: list[int]
    multiplications: list[Product]


@dataclass(frozen=True)
class Details(Record):
    width: int
    multiplications: int
    refreshes_written: int
    random_words: int
    attack: AttackPath | None
    refreshes: list[Refreshes]


@dataclass(frozen=True)
class MaskResult(Record):
    circuit: str
    model: str
    verdict: str
    refreshes_needed: int | None
    limit: str | None
    shares: int
    details: Details | None = field(metadata=MERGED)  # None if it was too large to read


def _product(circuit: Circuit, index: int) -> Product:
    place, segment = circuit.gates[index].place, circuit.segments[circuit.gates[index].segment]
    return Product(place.file, place.line, place.text, list(place.operands), segment.round)


def _attack(circuit: Circuit, attack: Attack) -> AttackPath:
    victim = _product(circuit, attack.victim.multiplication.gate)
    target = (victim.operands[attack.victim.side], victim.line, attack.victim_bits)
    return AttackPath(attack.order, *target, [_product(circuit, it) for it in sorted(attack.gates)])


def _refreshes(circuit: Circuit, repair: Sequence[Refresh]) -> Iterator[Refreshes]:
    passes: dict[tuple[object, ...], list[Refresh]] = {}
    for refresh in repair:
        sites = tuple((circuit.gates[gate].place, side) for gate, side in refresh.operands)
        passes.setdefault(sites, []).append(refresh)
    for alike in passes.values():
        uses = [replace(_product(circuit, gate), round=None) for gate, _ in alike[0].operands]
        rounds = {_product(circuit, each.operands[0][0]).round for each in alike}
        numbers = sorted(number for number in rounds if number is not None)
        yield Refreshes(uses[0].operands[alike[0].operands[0][1]], len(alike), numbers, uses)


def result(name: str, circuit: Circuit | None, finding: Finding, shares: int) -> MaskResult:
    details, added = None, len(finding.repair)
    if circuit is not None:
        products, written = circuit.count(*PRODUCTS), circuit.count(Op.REFRESH)
        words = (products + written + added) * shares * (shares - 1) // 2
        attack = _attack(circuit, finding.attack) if finding.attack else None
        refreshes = list(_refreshes(circuit, finding.repair))
        details = Details(circuit.width, products, written, words, attack, refreshes)
    needed = None if finding.verdict == "undecided" else added
    return MaskResult(
        name, finding.model, finding.verdict, needed, finding.limit or None, shares, details
    )


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _shortened(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:_LINES_SHOWN]
    if len(lines) > _LINES_SHOWN:
        yield f"  and {len(lines) - _LINES_SHOWN:,} more; --json lists them all"


def _source_line(use: Product) -> str:
    when = "" if use.round is None else f"  (round {use.round})"
    text = "".join(letter if letter.isprintable() else "?" for letter in use.text)
    return f"{use.file}:{use.line}: {text}{when}"


def _attack_lines(attack: AttackPath, width: int) -> Iterator[str]:
    bits = ", ".join(map(str, attack.bits))
    part = f"bit {bits} of " if len(attack.bits) == 1 else f"the XOR of bits {bits} of "
    yield (
        f"With {attack.order + 1:,} shares, {_counted(attack.order, 'probe')} can gather "
        f"every share of {part if width > 1 else ''}`{attack.operand}` on line "
        f"{attack.line}, through:"
    )
    lines = Counter(map(_source_line, attack.multiplications))
    yield from _shortened([f"  {it}" + (f"  x{n}" if n > 1 else "") for it, n in lines.items()])


def _refresh_line(refresh: Refreshes) -> str:
    uses = "\n    and ".join(map(_source_line, refresh.multiplications))
    rounds = refresh.rounds
    when = ", ".join(map(str, rounds))
    if len(rounds) > 2 and rounds[-1] - rounds[0] == len(rounds) - 1:
        when = f"{rounds[0]} to {rounds[-1]}"
    times = f", {_counted(refresh.count, 'time')}" if rounds or refresh.count > 1 else ""
    times += f" over round{'s' * (len(rounds) > 1)} {when}" if rounds else ""
    return f"  refresh `{refresh.operand}`{times},\n    for {uses}"


def _lines(found: MaskResult) -> Iterator[str]:
    yield f"{found.circuit}: {found.verdict} in the {found.model} model."
    if not (details := found.details) or found.verdict == "undecided":
        yield f"The verifier stopped: {with_advice(str(found.limit))}"
        return
    if details.attack:
        yield from _attack_lines(details.attack, details.width)
        yield f"It needs {_counted(found.refreshes_needed or 0, 'refresh', 'refreshes')}:"
        yield from _shortened([_refresh_line(refresh) for refresh in details.refreshes])
        if found.limit:
            yield f"That is one for each multiplication, since {found.limit}; fewer may do."
        yield "`fantosoc mask emit` puts them in."
    else:
        yield "It resists probing at every order, and needs no more refreshes."
    yield (
        f"{_counted(details.multiplications, 'multiplication')} on {details.width}-bit words; "
        f"on {_counted(found.shares, 'share')}, the gadgets draw "
        f"{_counted(details.random_words, 'such random word')}."
    )


def text(found: MaskResult) -> str:
    return "".join(f"{line}\n" for line in _lines(found))


def emitted(found: MaskResult) -> str:
    added = _counted(found.refreshes_needed or 0, "refresh", "refreshes")
    return (
        f"Wrote {found.circuit} on {_counted(found.shares, 'share')}, with {added} added; "
        f"that passed the verifier in the {found.model} model."
    )
