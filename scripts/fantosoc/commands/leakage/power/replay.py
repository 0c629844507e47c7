"""Drives `sim/power/replay.cpp`, which computes many traces from one symbolic run of the SoC."""

import ctypes
import pickle
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power.logic import Logic, Storage, name_pattern
from fantosoc.commands.leakage.power.moments import POWERS, Floats, Samples
from fantosoc.commands.leakage.power.scope import Bytes, Scope, Words
from fantosoc.commands.leakage.power.settings import MAX_CYCLES
from fantosoc.commands.leakage.power.window import Flags, Window
from fantosoc.soc import memory_map
from fantosoc.soc.protocol import SEED_BYTES
from fantosoc.support import bindings
from fantosoc.support.progress import Progress

_CYCLES_AT_ONCE = 512
_NO_FRONTIER = np.ones(1, np.int32)
_MAX_CARRIED_BYTES = 1 << 29
_RANDOM_WORD = f"{memory_map.RANDOM_SOURCE.name}.readdata"
_OUTPUTS = ("words", "samples", "powers", "sums", "starts")  # mirrors sim/power/vector_program.h


class NoReplay(Exception):
    """Says why the traces of a call must each be simulated."""


def _check(library: ctypes.CDLL, result: int | None) -> None:
    if not result:
        raise NoReplay(library.replay_refusal().decode())


def _start(scope: Scope, logic: Logic, watched: Sequence[str]) -> bindings.NativeObject:
    """Give the SoC's logic to a new symbolic run, with the state of the simulator's snapshot."""
    if logic.refusal:
        raise NoReplay(logic.refusal)
    addresses = {
        name_pattern(f"{instance}.{name}"): address
        for (instance, name), (address, _) in scope.variables.items()
    }

    def located(storage: Storage) -> tuple[int, ...] | None:
        address = addresses.get(name_pattern(f"sim_top.{storage.path}"))
        # Yosys makes a wire of each element of some arrays.
        if not address and (element := re.fullmatch(r"(.*)\[(\d+)\]", storage.path)):
            array = addresses.get(name_pattern(f"sim_top.{element[1]}"))
            address = array and array + int(element[2]) * storage.array_stride
        if not address:
            return None
        return address + storage.offset, storage.element_bytes, storage.elements, storage.operand

    def operand(name: str) -> int:
        found = [part for part in logic.state + logic.signals if part.path.endswith(f".{name}")]
        if not found:
            raise NoReplay(f"Yosys' netlist lacks {name}")
        return found[0].operand

    state = list(map(located, logic.state))
    if None in state:
        raise NoReplay(f"the simulator does not show {logic.state[state.index(None)].path}")
    signals = list(filter(None, map(located, logic.signals)))
    tables: list[NDArray[np.integer[Any]]] = [
        np.array(logic.terms, np.int64).astype(np.int32),  # a constant's halves are unsigned
        np.array(logic.updates, np.int32),
        np.array(state, np.int64),
        np.array(signals, np.int64),
        np.array(list(map(operand, watched)), np.int32),
    ]
    pointers = np.array([(table.ctypes.data, len(table)) for table in tables], np.uintp)
    scope.restore(np.zeros(scope.setup.mailbox_bytes, np.uint8))
    library, keeps_history = scope.replay_library, not scope.setup.part
    return bindings.NativeObject(library, "replay", pointers, scope.probes, keeps_history)


class VectorProgram:
    """Computes some samples of the window, or else some words. Threads may share it."""

    def __init__(
        self,
        library: ctypes.CDLL,
        replay: int,
        nodes: NDArray[np.int32],
        gives_words: bool,
        frontier: NDArray[np.int32] = _NO_FRONTIER,
        inputs_of: Callable[[Bytes], Bytes] = lambda mailboxes: mailboxes,
    ) -> None:
        self._nodes, self._varies, self._inputs_of = nodes, nodes > 0, inputs_of
        self._count = len(varying := nodes[self._varies])
        self._program = bindings.NativeObject(
            library,
            "program",
            replay,
            varying,
            self._count,
            gives_words,
            frontier,
            len(frontier) - 1,
        )
        _check(library, self._program.handle)

    def _run(self, mailboxes: Bytes, **arrays: NDArray[Any]) -> None:
        outputs = bindings.structure(**{name: arrays.get(name, 0) for name in _OUTPUTS})
        inputs = np.ascontiguousarray(self._inputs_of(mailboxes))
        self._program.run(inputs, inputs.shape[1], len(inputs), outputs)

    def words(self, mailboxes: Bytes) -> Words:
        """Leave out the constants, whose node is 0."""
        varying = np.empty((len(mailboxes), self._count), np.uint32)
        self._run(mailboxes, words=varying)
        return varying

    def samples(self, mailboxes: Bytes) -> Samples:
        varying = np.empty((self._count, len(mailboxes)), np.uint16)
        self._run(mailboxes, samples=varying)
        if self._varies.all():
            return varying.T
        samples = np.repeat((~self._nodes).astype(np.uint16)[:, None], len(mailboxes), axis=1)
        samples[self._varies] = varying
        return samples.T

    def sums(self, mailboxes: Bytes, width: int) -> NDArray[np.int32]:
        """Return, for each trace, the sum of every `width` samples in turn."""
        constants = np.maximum(~self._nodes, 0).reshape(-1, width).sum(axis=1, dtype=np.int32)
        sums = np.repeat(constants[:, None], len(mailboxes), axis=1)
        starts = np.flatnonzero(self._varies) // width * len(mailboxes)
        self._run(mailboxes, sums=sums, starts=starts)
        return sums.T

    def powers(self, mailboxes: Bytes) -> Floats:
        """Return the sums of each sample's first four powers over the traces."""
        varying = np.zeros((len(POWERS), self._count))
        self._run(mailboxes, powers=varying)
        if self._varies.all():
            return varying
        powers: Floats = len(mailboxes) * (~self._nodes).astype(float) ** POWERS
        powers[:, self._varies] = varying
        return powers


class _Carried:
    """Gives the state that the earlier parts of a window leave in a trace, and remembers it."""

    def __init__(self) -> None:
        self.parts: list[VectorProgram] = []  # each takes the words that the last one gives
        self._known: dict[bytes, tuple[int, Bytes]] = {}  # by mailbox: after so many parts

    def __call__(self, mailboxes: Bytes) -> Bytes:
        if not self.parts:
            return mailboxes
        keys = [mailbox.tobytes() for mailbox in mailboxes]
        states = [self._known.get(key, (0, row)) for key, row in zip(keys, mailboxes, strict=True)]
        for number, part in enumerate(self.parts):
            if behind := [at for at, (passed, _) in enumerate(states) if passed == number]:
                words = part.words(np.array([states[at][1] for at in behind]))
                for at, row in zip(behind, words.view(np.uint8), strict=True):
                    states[at] = number + 1, row
        for key, state in zip(keys, states, strict=True):
            if key in self._known or len(self._known) * len(state[1]) < _MAX_CARRIED_BYTES:
                self._known[key] = state
        return np.array([row for _, row in states])


class SymbolicCall:
    """Follows a call from its snapshot, and keeps what some variables of the SoC hold.

    The first of those is the word that the random source gave last. A call in parts keeps none.
    """

    def __init__(self, scope: Scope, watched: Sequence[str] = ()) -> None:
        logic: Logic = pickle.loads(scope.setup.probed.pickled_logic)
        self._scope = scope  # which owns the probes
        self.native = _start(scope, logic, (_RANDOM_WORD, *watched))
        _check(scope.replay_library, self.native.handle)
        self.cycles, self.watched = 0, 1 + len(watched)

    def follow(self, cycles: int, wanted: object = None, nodes: object = None) -> None:
        _check(self._scope.replay_library, self.native.follow(cycles, wanted, nodes))
        self.cycles += cycles

    def skip(self, cycles: int, progress: Progress) -> None:
        for done in range(0, cycles, _CYCLES_AT_ONCE):
            self.follow(step := min(_CYCLES_AT_ONCE, cycles - done))
            progress.advance(step)

    def end_part(self) -> None:
        """Keep only the state and the results. This renumbers the nodes of any samples."""
        _check(self._scope.replay_library, self.native.end_part())

    def follow_to(self, instructions: int, in_parts: bool) -> None:
        """Go on until so many have retired. No more than one does in a cycle."""
        part_start = self.cycles
        with Progress("Following the call, in instructions") as progress:
            while (left := instructions - self.native.instructions()) > 0:
                self.follow(min(_CYCLES_AT_ONCE, left))
                if in_parts and self.cycles - part_start > MAX_CYCLES:
                    self.end_part()
                    part_start = self.cycles
                progress.show(f"{instructions - left:,} of {instructions:,}")

    def results(self, first: int = 0) -> NDArray[np.int32]:
        """Return the node of each instruction's result, from one on."""
        self.native.results(first, nodes := np.empty(self.native.instructions() - first, np.int32))
        return nodes

    def reached_by_secrets(self) -> Flags:
        self.native.reading(SEED_BYTES, is_secret := np.empty(self.native.instructions(), np.bool_))
        return is_secret

    def program(self, nodes: NDArray[np.int32], gives_words: bool = False) -> VectorProgram:
        return VectorProgram(self._scope.replay_library, self.native.handle, nodes, gives_words)


class SymbolicRun(SymbolicCall):
    """Holds the dataflow graph of a call. `nodes` gives the node of each sample of the window.

    Samples with one node are equal in every trace, and a negative node is a constant's complement.
    """

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._frontier, self._carried = _NO_FRONTIER, _Carried()

    def _from_frontier(
        self, nodes: NDArray[np.int32], gives_words: bool, *inputs_of: _Carried
    ) -> VectorProgram:
        library, replay = self._scope.replay_library, self.native.handle
        return VectorProgram(library, replay, nodes, gives_words, self._frontier, *inputs_of)

    def part_program(self, nodes: NDArray[np.int32], gives_words: bool = False) -> VectorProgram:
        """Do as `program` for nodes of the last part, without going through all before it."""
        return self._from_frontier(nodes, gives_words, self._carried)

    def sample(self, window: Window) -> None:
        """Follow the window; or its next part, which takes the place of the last."""
        if not window.steady:
            raise NoReplay("its timing depends on the data")
        if self.cycles:
            self.end_part()
            self.native.frontier(frontier := np.empty(self.native.frontier(None), np.int32))
            self._carried.parts.append(self._from_frontier(frontier[:-1], True))
            self._frontier = frontier
        wanted = np.zeros((window.rows[-1] + 1, len(window.signals)), np.bool_)
        wanted[window.rows] = window.counted
        nodes = np.full(wanted.shape, ~0, np.int32)
        cycles = window.cycles_before + len(wanted) - self.cycles
        with Progress("Following the call, in cycles", cycles) as progress:
            self.skip(window.cycles_before - self.cycles, progress)
            for done in range(self.cycles - window.cycles_before, len(wanted), _CYCLES_AT_ONCE):
                some = wanted[done : done + _CYCLES_AT_ONCE]
                # The cycle before a sampled one gives the start of its transitions.
                if wanted[done : done + len(some) + 1].any():
                    self.follow(len(some), some, nodes[done:])
                else:
                    self.follow(len(some))
                progress.advance(len(some))
        self.nodes = nodes[window.rows].ravel()
