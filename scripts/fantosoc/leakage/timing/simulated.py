"""The timing test on a simulated CPU, where any difference between two secrets is a leak."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fantosoc.errors import CheckFailed, DoesNotFit
from fantosoc.firmware.source_lines import SourceLines
from fantosoc.leakage.result import Location, Verdict
from fantosoc.leakage.timing import traces as differences
from fantosoc.leakage.timing import trials as job
from fantosoc.leakage.timing.result import CycleCounts, Dependence, Traced
from fantosoc.leakage.timing.traces import BRANCH, CACHE_LINE, DURATION, WITHIN_LINE, Difference
from fantosoc.leakage.timing.trials import COLD, LONG_BLOCKS, Message, State, Trial
from fantosoc.targets.session import Session
from fantosoc.targets.simulated import SimulatedConsole
from fantosoc.targets.trace import Trace, timed_calls

_KERNEL = ".kernel_text"
_BATCH_CYCLES = 600_000  # bounds the trace in memory
_TRIAL_OVERHEAD_CYCLES = 4_000  # flushing and copying
_UNREACHED_KERNEL_INSTRUCTIONS = 96  # a longer run may be a kernel that waits for more blocks


@dataclass(frozen=True)
class Effort:
    """Budgets are in simulated cycles, so a seed gives the same run on every machine."""

    block_cycles: int  # for one block, in each starting state
    other_cycles: int  # for any other message, in each starting state
    odd_cycles: int | None  # the most for three blocks, if there is a limit
    long_cycles: int  # the most for a long message that no unreached code calls for
    eviction_patterns: int
    least_warm_secrets: int  # for one block, whatever they cost


QUICK = Effort(
    block_cycles=24_000,
    other_cycles=12_000,
    odd_cycles=50_000,
    long_cycles=0,
    eviction_patterns=1,
    least_warm_secrets=0,
)
FULL = Effort(
    block_cycles=300_000,
    other_cycles=80_000,
    odd_cycles=None,
    long_cycles=1_500_000,
    eviction_patterns=2,
    least_warm_secrets=3,
)


class _Observer:
    """Runs trials, and compares each with the first that had the same public inputs."""

    def __init__(self, session: Session) -> None:
        assert isinstance(session.console, SimulatedConsole)
        self._session, self.has_cache = session, session.variant.system.cache == "on"
        self._simulator = session.console.simulator
        self._variant, self._elf = session.variant, session.runner.elf
        self._first_calls: dict[tuple[Message, State | None], Trace] = {}
        self._first_durations: dict[tuple[Message, State], NDArray[np.uint32]] = {}
        self._differences: dict[str, tuple[int, int, int]] = {}
        self.counts: dict[tuple[Message, State], Counter[int]] = defaultdict(Counter)
        self.reached = np.zeros(self._elf.section_sizes.get(_KERNEL, 0) // 4, bool)
        self._simulator.trace()

    def run(self, trials: Iterable[tuple[Trial, int]]) -> None:
        """Each trial comes with an estimate of its cycles."""
        batch: list[Trial] = []
        cycles = size = 0
        for trial, cost in trials:
            room = job.trial_bytes(self._variant, trial.message)
            if batch and (
                cycles + cost > _BATCH_CYCLES or size + room > self._session.capacity / 2
            ):
                self._run_batch(batch)
                batch, cycles, size = [], 0, 0
            batch.append(trial)
            cycles, size = cycles + cost, size + room
        if batch:
            self._run_batch(batch)

    def _run_batch(self, trials: Sequence[Trial]) -> None:
        request, at = job.pack(self._variant, trials), self._elf.symbols["__heap_start"]
        if len(request.data) > self._session.capacity:
            raise DoesNotFit(f"{self._variant} leaves too little RAM for the test's messages.")
        # The console would take longer than the cipher, so the message goes straight to the RAM.
        self._simulator.write_ram(at, request.data)
        self._session.exchange(replace(request, data=b""), more_bytes=2 * len(request.data))
        batch = self._simulator.read_ram(at, len(request.data))
        trace = self._simulator.take_trace()
        words = (trace["pc"] - np.uint32(self._elf.section_addresses.get(_KERNEL, 0))) // 4
        self.reached[words[words < len(self.reached)]] = True
        calls = iter(timed_calls(trace))
        answers = job.unpack(self._variant, trials, batch)
        for trial, answer in zip(trials, answers, strict=True):
            job.check(self._variant, trial, answer)
            if answer.cycles == 0:
                raise CheckFailed(f"{self._variant} was counted at zero cycles.")
            if trial.state.warm:
                next(calls)
            self.counts[trial.message, trial.state][answer.cycles] += 1
            self._compare(trial, next(calls))

    def _compare(self, trial: Trial, call: Trace) -> None:
        # How often code polls the slow RNG depends on the caches, which are public.
        public = (trial.message, trial.state if self._variant.impl.rng == "slow" else None)
        if public not in self._first_calls:
            self._first_calls[public] = call.copy()
        if (start := (trial.message, trial.state)) not in self._first_durations:
            self._first_durations[start] = differences.durations(call)
        first = self._first_calls[public]
        found: Iterator[Difference] = itertools.chain(
            differences.address_differences(first, call, self.has_cache),
            differences.duration_differences(self._first_durations[start], call),
        )
        for kind, index, pc in found:
            place = (list(self._first_calls).index(public), index, pc)
            self._differences[kind] = min(place, self._differences.get(kind, place))

    def findings(self) -> list[Dependence]:
        """The first instruction of each kind that depends on a secret, earliest first."""
        found = dict(self._differences)
        if BRANCH in found or CACHE_LINE in found:
            found.pop(DURATION, None)  # their consequence
        if CACHE_LINE in found:
            found.pop(WITHIN_LINE, None)  # a look-up that met the same line by chance
        if not found:
            return []
        source = SourceLines(self._elf)
        return [
            Dependence(kind, kind in differences.LEAKS, Location(pc, source.frames(pc)))
            for kind, (_, _, pc) in sorted(found.items(), key=lambda item: item[1])
        ]


class _Campaign:
    """Chooses messages, starting states and secrets, within the effort."""

    def __init__(self, session: Session, effort: Effort, seed: int) -> None:
        self.observer = _Observer(session)
        self._variant, self._effort = session.variant, effort
        self._source = random.Random(seed)
        self._block_bytes = self._variant.cipher.block_bytes
        self._block_cycles = 0
        self._secrets: dict[tuple[Message, State], Iterator[bytes]] = {}
        self._warm_states = [State("warm", True)] + [
            State(f"evicted-{number + 1}", True, self._source.randrange(1, 1 << 32))
            for number in range(effort.eviction_patterns if self.observer.has_cache else 0)
        ]

    def run(self, traces: int | None) -> None:
        effort, size, iv = (
            self._effort,
            self._block_bytes,
            self._source.randbytes(self._block_bytes),
        )
        block, long = Message(size, iv), Message(LONG_BLOCKS * size, iv)
        self.observer.run(self._trials(block, COLD, 1))
        self._block_cycles = max(self.observer.counts[block, COLD])

        trials = [self._block_trials(block, traces), self._other_trials(Message(size, iv, 1))]
        # In CTR, this one also ends inside a block and wraps the counter.
        odd = Message(3 * size - (self._variant.operation.mode == "ctr"), b"\xff" * size)
        if effort.odd_cycles is None or self._affordable(odd, COLD, effort.odd_cycles):
            trials.append(self._other_trials(odd))
        self.observer.run(itertools.chain(*trials))

        reached = self.observer.reached
        if (
            self._affordable(long, COLD, effort.long_cycles)
            or differences.longest_gap(reached) > _UNREACHED_KERNEL_INSTRUCTIONS
            or not reached.any()
        ):
            self.observer.run(self._other_trials(long))

    def _block_trials(self, block: Message, traces: int | None) -> Iterator[tuple[Trial, int]]:
        for state in (COLD, *self._warm_states):
            least = self._effort.least_warm_secrets if state.warm else 3
            count = traces or max(least, self._affordable(block, state, self._effort.block_cycles))
            yield from self._trials(block, state, count - (state == COLD))  # one has run

    def _other_trials(self, message: Message) -> Iterator[tuple[Trial, int]]:
        for state in (COLD, *self._warm_states):
            count = self._affordable(message, state, self._effort.other_cycles)
            yield from self._trials(message, state, count if state.warm else max(2, count))

    def _cost(self, message: Message, state: State) -> int:
        blocks = -(-message.length // self._block_bytes)
        return _TRIAL_OVERHEAD_CYCLES + self._block_cycles * blocks * (1 + state.warm)

    def _affordable(self, message: Message, state: State, cycles: int) -> int:
        """How many secrets fit; none, if there would be nothing to compare."""
        count = cycles // self._cost(message, state)
        return count if count > 1 else 0

    def _trials(self, message: Message, state: State, count: int) -> Iterator[tuple[Trial, int]]:
        size = job.secret_bytes(self._variant, message)
        secrets = self._secrets.setdefault((message, state), job.secrets(size, self._source))
        for secret in itertools.islice(secrets, count):
            yield Trial(message, state, secret), self._cost(message, state)


def examine(session: Session, quick: bool, traces: int | None, seed: int) -> tuple[Verdict, Traced]:
    """`traces` is the number of secrets for one block, in place of what the effort affords."""
    campaign = _Campaign(session, QUICK if quick else FULL, seed)
    campaign.run(traces)
    observer = campaign.observer
    findings, distinct = observer.findings(), max(map(len, observer.counts.values()))
    experiments = [
        CycleCounts(it.length, it.offset == 0, state.name, counts.total(), sorted(counts.items()))
        for (it, state), counts in observer.counts.items()
    ]
    reached = (len(observer.reached), int(observer.reached.sum()))
    verdict = Verdict(distinct > 1 or any(finding.leak for finding in findings))
    return verdict, Traced(distinct, findings, *reached, experiments)
