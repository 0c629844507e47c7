"""Runs the power attack on several keys, and scores it. Only this module knows those keys."""

import itertools
import random
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from fantosoc.catalog.variant import Variant
from fantosoc.commands.leakage.attack import profiling, recovery
from fantosoc.commands.leakage.attack.correlation import Bytes, Floats
from fantosoc.commands.leakage.attack.intermediates import intermediates_of
from fantosoc.commands.leakage.attack.oscilloscope import Oscilloscope, after_set_up
from fantosoc.commands.leakage.attack.report import PowerAttackResult
from fantosoc.commands.leakage.power import arguments, device, export
from fantosoc.commands.leakage.power.pool import Pool
from fantosoc.commands.leakage.power.resume import Checkpoint, checkpoint_folder
from fantosoc.commands.leakage.power.settings import VARIED, PowerSettings
from fantosoc.errors import BadInput
from fantosoc.firmware.runner import POWER_JOB
from fantosoc.lab import Lab
from fantosoc.report.coverage import Verdict
from fantosoc.support.cache import digest
from fantosoc.support.progress import Progress

_LOOKS_IN_A_DECADE = (10, 12, 16, 20, 25, 32, 40, 50, 63, 80)
_RANK_BINS = 4096
_BITS_BEYOND_CHANCE = 20
_MAX_NOISE = 1000


@dataclass(frozen=True)
class AttackSettings(PowerSettings):
    order: int = 1
    traces: int = 100_000  # at most, for each key
    vary: tuple[str, ...] = VARIED
    noise: float = 1.0
    keys: int = 5

    def __post_init__(self) -> None:
        if self.order not in (1, 2):
            raise BadInput("--order must be 1 or 2.")
        if not 0 <= self.noise <= _MAX_NOISE:
            raise BadInput(f"--noise must be from 0 to {_MAX_NOISE:,}.")
        super().__post_init__()


@dataclass
class KeyRun:
    ranks: dict[int, float] = field(default_factory=dict)  # by traces
    tallies: recovery.Tallies = field(default_factory=dict)

    @property
    def fell_at(self) -> int | None:
        return next((traces for traces, rank in self.ranks.items() if rank == 0), None)


@dataclass
class AttackState:
    unmasked: tuple[recovery.Template, int] | None = None  # and the cycles to record
    masked: recovery.Template | None = None
    runs: dict[int, KeyRun] = field(default_factory=dict)  # by key; the control's is 0


def rank_log2(rounds: Sequence[recovery.Scores], key: bytes) -> float:
    """Estimate how many keys score as well as this one, by convolving histograms.

    See Glowacz, Grosso, Poussier, Schüth and Standaert, "Simpler and more efficient rank estimation
    for side-channel security assessment", FSE 2015. After a wrong round, all bits count as unknown.
    """
    unknown, number = 8 * len(key), int.from_bytes(key, "little")
    for scores in rounds:
        unknown -= (bits := sum(map(max, scores))).bit_count()
        if recovery.best(scores) != number & bits:
            losses = [max(sbox.values()) - np.array(list(sbox.values())) for sbox in scores]
            width, counts, own = sum(map(max, losses)) / _RANK_BINS or 1, np.ones(1), 0
            for sbox, loss in zip(scores, losses, strict=True):
                bins = np.rint(loss / width).astype(int)
                counts = np.convolve(counts, np.bincount(bins))
                own += bins[list(sbox).index(number & max(sbox))]
            return round(unknown + float(np.log2(max(2, counts[: own + 1].sum()))), 1)
    return max(1, unknown)  # only a confirmed key has rank 0


class PowerAttack:
    def __init__(self, lab: Lab, variant: Variant, settings: AttackSettings) -> None:
        self._lab, self.variant, self.settings = lab, variant, settings
        self._inputs = arguments.choose(variant, lab.reference(variant), settings).inputs
        self._cipher = intermediates_of(variant.cipher, self._inputs["tweak"])
        lab.prepare([variant], POWER_JOB, targets=False)
        self._device = after_set_up(device.prepare(lab, variant, settings))
        code = Path(__file__).parents[1]
        self.identity = digest([self._device.setup.key, repr((settings, variant.cipher)), code])

    def _encrypt(self, key: bytes, block: bytes) -> bytes:
        inputs = {**self._inputs, "key": key, "data": block}
        return self.variant.cipher.crypt("ecb", "encrypt", inputs)

    def _keyed(self, scope: Oscilloscope, number: int) -> Oscilloscope:
        key = random.Random(f"key {number} {scope.seed}").randbytes(self._cipher.key_bytes)
        label = f"key {number}" if number else "control"
        return replace(scope, key=key, series=number + 1, label=label)

    def _attack(self, scope: Oscilloscope, template: recovery.Template, run: KeyRun) -> KeyRun:
        def observe(start: int, stop: int) -> Iterator[tuple[Bytes, Floats]]:
            return ((blocks, traces) for _, blocks, traces in scope.record(start, stop))

        block, limit = self._inputs["data"], self.settings.traces
        output = self._encrypt(scope.key, block)
        looks = (count * 10**power for power in range(8) for count in _LOOKS_IN_A_DECADE)
        for traces in [*itertools.takewhile(lambda count: count < limit, looks), limit]:
            if not run.fell_at and traces not in run.ranks:
                scores = recovery.score(self._cipher, template, observe, traces, run.tallies)
                keys = recovery.candidates(self._cipher, scores)
                fell = any(self._encrypt(key, block) == output for key in keys)
                run.ranks[traces] = 0 if fell else rank_log2(scores, scope.key)
        run.tallies.clear()
        return run

    def _export(self, path: str, scope: Oscilloscope, traces: int) -> None:
        def column(which: int) -> export.Parts:
            return (parts[which] for parts in scope.record(0, traces))

        def outputs(blocks: Bytes) -> Bytes:
            return np.array([list(self._encrypt(scope.key, bytes(row))) for row in blocks], "u1")

        arrays = {"traces": column(2), "inputs": column(1), "keys": column(0)}
        export.save(path, traces, arrays | {"outputs": map(outputs, column(1))})

    def _runs(self, scope: Oscilloscope, state: AttackState) -> tuple[Oscilloscope, list[KeyRun]]:
        """Attack keys until their median is known. Masked code has its control run first."""
        settings, has_masks, unmasked = self.settings, scope.device.takes_masks, scope
        if has_masks:
            prepared = device.prepare(self._lab, self.variant, replace(settings, masks=False))
            unmasked = replace(scope, device=after_set_up(prepared))
        state.unmasked = state.unmasked or profiling.profile_unmasked(unmasked, self._cipher)
        template, cycles = state.unmasked
        scope = scope.first_cycles(cycles)
        if has_masks:
            control = self._keyed(unmasked.first_cycles(cycles), 0)
            self._attack(control, template, state.runs.setdefault(0, KeyRun()))
            size = min(max(settings.traces // 2, 2**18), 2**20) if scope.source.replay else 2**13
            if not state.masked:
                state.masked = profiling.profile(scope, self._cipher, settings.order, size)
            if state.masked.last_leaks[0] >= 0:  # or else only the unmasked model is left to try
                template = state.masked
        runs: list[KeyRun] = []
        while len(runs) < settings.keys >= 2 * sum(not run.fell_at for run in runs):
            run = state.runs.setdefault(len(runs) + 1, KeyRun())
            runs.append(self._attack(self._keyed(scope, len(runs) + 1), template, run))
        return scope, runs

    def run(self, pool: Pool, export_to: str = "", exported: int = 0) -> PowerAttackResult:
        variant, settings, tested = self.variant, self.settings, self._device
        with (
            checkpoint_folder(self.identity) as folder,
            (checkpoint := Checkpoint(folder / "attack", AttackState())) as state,
            Progress(f"Attacking {variant} at order {settings.order}") as progress,
        ):

            def show(text: str) -> None:
                checkpoint.save_if_due()
                progress.show(text)

            scope = Oscilloscope(tested, pool, settings.seed, settings.noise, show)
            scope, runs = self._runs(scope, state)
            if export_to:
                self._export(export_to, self._keyed(scope, 1), exported)
        median = statistics.median_high(run.fell_at or np.inf for run in runs)
        ranks = [run.ranks[max(run.ranks)] for run in runs]
        control = state.runs.get(0, KeyRun()).fell_at
        leaks = min(ranks) <= max(0, 8 * self._cipher.key_bytes - _BITS_BEYOND_CHANCE)
        verdict = Verdict.LEAK if leaks else Verdict.CLEAN if control else Verdict.INCONCLUSIVE
        traces = max(max(run.ranks) for run in runs)
        return PowerAttackResult(
            *(variant, "attack", settings.seed, tested.cflags, "simulation", verdict, traces),
            *(settings.model, settings.order, settings.noise, scope.source.window.cycles),
            traces_to_key=None if median == np.inf else int(median),
            key_rank_log2=statistics.median_high(ranks),
            keys=len(runs),
            keys_recovered=sum(bool(run.fell_at) for run in runs),
            control_traces_to_key=control,
            progress=[list(run.ranks.items()) for run in runs],
        )
