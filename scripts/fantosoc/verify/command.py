"""Runs test vectors through every selected implementation, in every direction."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from fantosoc.catalog import keywords
from fantosoc.catalog.cipher import DIRECTIONS, MODES
from fantosoc.catalog.keywords import Select
from fantosoc.catalog.variant import Variant
from fantosoc.lab import Lab
from fantosoc.report.document import Row
from fantosoc.verify.vectors import Case, read_vectors


@dataclass(frozen=True)
class Outcome:
    variant: Variant
    case: Case
    direction: str
    right: bool


@dataclass(frozen=True)
class Verification:
    outcomes: list[Outcome]
    left_out: list[Case]  # by --cipher or --mode
    not_run: list[Case]  # selected, but no implementation could run them

    @property
    def passed(self) -> bool:
        return bool(self.outcomes) and not self.not_run and all(o.right for o in self.outcomes)

    @property
    def directions_not_run(self) -> dict[str, list[Case]]:
        """For each direction, the cases that ran only in the other."""
        cases = {o.case.number: o.case for o in self.outcomes}
        ran = {(o.case.number, o.direction) for o in self.outcomes}
        missed = {d: [case for n, case in cases.items() if (n, d) not in ran] for d in DIRECTIONS}
        return {direction: found for direction, found in missed.items() if found}

    def __bool__(self) -> bool:
        return self.passed

    @property
    def rows(self) -> list[Row]:
        return [
            o.variant.fields() | {"direction": o.direction, "case": o.case.number, "right": o.right}
            for o in self.outcomes
        ]


def _cases_for(variant: Variant, cases: Sequence[Case]) -> list[Case]:
    return [
        case
        for case in cases
        if (case.cipher, case.mode) == (variant.impl.function, variant.operation.mode)
    ]


def _run(lab: Lab, variant: Variant, cases: Sequence[Case], ctr: Sequence[str]) -> list[Outcome]:
    outcomes = []
    with lab.session(variant) as session:
        for case in _cases_for(variant, cases):
            for direction in ctr if variant.operation.mode == "ctr" else [variant.operation.name]:
                texts = (case.plaintext, case.ciphertext)
                given, wanted = texts if direction == "encrypt" else reversed(texts)
                inputs = {"key": case.key, "tweak": case.tweak, "iv": case.iv, "data": given}
                right = session.compute(inputs) == {"data": wanted}
                outcomes.append(Outcome(variant, case, direction, right))
    return outcomes


def verify(
    vectors: str | Path, *, lab: Lab | None = None, **select: Unpack[Select]
) -> Verification:
    """Runs a file of test vectors, as `fantosoc verify` does. The result is true if it passed."""
    lab = lab or Lab()
    cases = read_vectors(vectors, lab.catalog)
    selection = keywords.selection(lab.catalog, select, ciphers=())
    wanted = [
        case
        for case in cases
        if case.cipher.name in (selection.ciphers or [case.cipher.name])
        and case.mode in (selection.modes or [case.mode])
    ]
    selection = dataclasses.replace(selection, modes=selection.modes or MODES)
    variants = [variant for variant in lab.select(selection) if _cases_for(variant, wanted)]
    lab.prepare(variants)
    ctr = selection.directions or DIRECTIONS
    batches = lab.each(lambda variant: _run(lab, variant, wanted, ctr), variants, "Verifying")
    outcomes = [outcome for batch in batches for outcome in batch]
    selected = {case.number for case in wanted}
    ran = {outcome.case.number for outcome in outcomes}
    return Verification(
        outcomes,
        left_out=[case for case in cases if case.number not in selected],
        not_run=[case for case in wanted if case.number not in ran],
    )
