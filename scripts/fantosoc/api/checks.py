"""Whether an implementation is right, and whether it leaks. A finding is returned, not raised."""

import dataclasses
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fantosoc.catalog.keywords import Names
from fantosoc.catalog.keywords import Paths
from fantosoc.catalog.keywords import Select
from fantosoc.catalog.keywords import count
from fantosoc.catalog.keywords import selection
from fantosoc.catalog.keywords import several
from fantosoc.catalog.keywords import simulating
from fantosoc.verify import command as verifier
from fantosoc.verify.vectors import read_vectors
from fantosoc.errors import BadInput
from fantosoc.lab import Lab
from fantosoc.report.document import Row
from fantosoc.cpus import OPEN_CPUS

if TYPE_CHECKING:
    from fantosoc.check.command import Review

ATTACK_TRACES = 12_000
_MOST_ATTACK_TRACES = 1_000_000


def _seed(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else seed


def verify(
    vectors: str | Path, *, lab: Lab | None = None, **select: Unpack[Select]
) -> verifier.Verdict:
    """Runs a file of test vectors, as `fantosoc verify` does. The verdict is true if it passed."""
    lab = lab or Lab()
    cases = read_vectors(vectors, lab.catalog)
    return verifier.verify(lab, cases, selection(lab, select, ciphers=()))


def leak_timing(
    *,
    lab: Lab | None = None,
    traces: int | None = None,
    quick: bool = False,
    seed: int | None = None,
    **select: Unpack[Select],
) -> list[Row]:
    """The rows of `fantosoc leak timing`; `leaks` is None where the test was inconclusive."""
    from fantosoc.leakage.timing.command import examine

    lab = simulating(lab, "the timing test")
    traces = None if traces is None else count("traces", traces)
    return examine(lab, lab.select(selection(lab, select)), _seed(seed), quick=quick, traces=traces)


def leak_attack(
    *,
    lab: Lab | None = None,
    traces: int = ATTACK_TRACES,
    seed: int | None = None,
    **select: Unpack[Select],
) -> list[Row]:
    """The rows of `fantosoc leak attack`, which watches at most `traces` encryptions."""
    from fantosoc.leakage.attack.command import attack

    lab, traces, seed = simulating(lab, "the attack"), count("traces", traces), _seed(seed)
    asked = selection(lab, select)
    variants = lab.select(asked)
    if traces > _MOST_ATTACK_TRACES:
        raise BadInput(f"--traces {traces} is too many; give at most {_MOST_ATTACK_TRACES}.")
    if any(variant.cpu not in OPEN_CPUS for variant in variants):
        raise BadInput(f"the spy runs on a simulated SoC; use --cpu {' or '.join(OPEN_CPUS)}.")
    if any(variant.cipher.name != "fantomas" for variant in variants):
        raise BadInput("this attack is on Fantomas alone; for other ciphers use `leak timing`.")
    if set(asked.modes) - {"ecb"} or "decrypt" in asked.directions:
        raise BadInput("the spy watches single encryptions; leave out --mode and --direction.")
    variants = lab.select(dataclasses.replace(asked, modes=["ecb"], directions=["encrypt"]))
    return [attack(lab, variant, traces, seed) for variant in variants]


def leak_power(
    *,
    lab: Lab | None = None,
    scheduler: str | None = None,
    export: str | Path | None = None,
    **keywords: Any,
) -> list[Row]:
    """The rows of `fantosoc leak power`.

    `keywords` are the selection, and `model`, `order`, `traces`, `masks`, `rounds` (None for all),
    `bytes` and `seed`.
    """
    from fantosoc.leakage.power import command as examine

    lab = simulating(lab, "the power test")
    if "bytes" in keywords:
        keywords["message_bytes"] = keywords.pop("bytes")
    for name in ("traces", "rounds", "message_bytes"):
        if keywords.get(name) is not None:
            keywords[name] = count(name.removeprefix("message_"), keywords[name])
    given = {name: keywords.pop(name) for name in vars(examine.Settings()) if name in keywords}
    return examine.examine(
        lab,
        examine.select(lab, selection(lab, keywords)),
        examine.Settings(**given),
        scheduler=scheduler,
        export_to=None if export is None else str(export),
    )


def check_folder(
    folder: str | Path,
    *,
    cpu: Names = None,
    folders: Paths = None,
    cc: str | None = None,
    cflags: str = "",
    seed: int = 1,
) -> "Review":
    """What `fantosoc check` finds. A unit or kernel that differs from its model is raised."""
    from fantosoc.check.command import review

    beside = [Path(other) for other in several(folders)]
    return review(Path(folder), several(cpu), seed, beside=beside, cc=cc, cflags=cflags)
