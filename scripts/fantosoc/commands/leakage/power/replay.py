"""Drives `sim/power/replay.cpp`, which computes many traces from one symbolic run of the SoC."""

import ctypes
import pickle
import re
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.power.logic import Logic, Storage, name_pattern
from fantosoc.commands.leakage.power.moments import POWERS, Floats, Samples
from fantosoc.commands.leakage.power.scope import Bytes, Scope
from fantosoc.commands.leakage.power.window import Window
from fantosoc.soc import memory_map
from fantosoc.support import native
from fantosoc.support.progress import Progress

_CYCLES_AT_ONCE = 256
_RANDOM_WORD = f"{memory_map.RANDOM_SOURCE.name}.readdata"
_OUTPUTS = ("samples", "powers", "sums", "starts")  # mirrors sim/power/vector_program.h
_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_size_t
_PROTOTYPES = (
    ("replay_refusal", ctypes.c_char_p),
    ("replay_create", _POINTER, _POINTER, _POINTER),
    ("replay_destroy", None, _POINTER),
    ("replay_watch", None, _POINTER, ctypes.c_int32),
    ("replay_history", _POINTER, _POINTER),
    ("replay_nodes", _POINTER, _POINTER),
    ("replay_follow", _POINTER, _POINTER, _SIZE, _POINTER, _POINTER),
    ("program_create", _POINTER, _POINTER, _POINTER, _SIZE),
    ("program_destroy", None, _POINTER),
    ("program_run", None, _POINTER, _POINTER, _SIZE, _SIZE, _POINTER),
)


class NoReplay(Exception):
    """Says why the traces of a call must each be simulated."""


def _unless_refused(library: ctypes.CDLL, pointer: int | None) -> int:
    if not pointer:
        raise NoReplay(library.replay_refusal().decode())
    return pointer


def _start(library: ctypes.CDLL, scope: Scope, logic: Logic) -> int:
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

    state = list(map(located, logic.state))
    if None in state:
        raise NoReplay(f"the simulator does not show {logic.state[state.index(None)].path}")
    signals = list(filter(None, map(located, logic.signals)))
    tables: list[NDArray[np.integer[Any]]] = [
        np.array(logic.terms, np.int64).astype(np.int32),  # a constant's halves are unsigned
        np.array(logic.updates, np.int32),
        np.array(state, np.int64),
        np.array(signals, np.int64),
    ]
    pointers = np.array([(table.ctypes.data, len(table)) for table in tables], np.uintp)
    scope.restore(np.zeros(scope.setup.mailbox_bytes, np.uint8))
    handle = library.replay_create(pointers.ctypes.data, ctypes.byref(scope.probes))
    return _unless_refused(library, handle)


class VectorProgram:
    """Computes some samples of the window. Threads may share it."""

    def __init__(self, library: ctypes.CDLL, replay: int, nodes: NDArray[np.int32]) -> None:
        self._library, self._nodes, self._varies = library, nodes, nodes > 0
        varying = nodes[self._varies]
        self._count = len(varying)
        made = library.program_create(replay, varying.ctypes.data, len(varying))
        self._handle = _unless_refused(library, made)
        weakref.finalize(self, library.program_destroy, self._handle)

    def _run(self, mailboxes: Bytes, **arrays: NDArray[Any]) -> None:
        outputs = (_POINTER * len(_OUTPUTS))(
            *(arrays[name].ctypes.data if name in arrays else None for name in _OUTPUTS)
        )
        traces, size = mailboxes.shape
        self._library.program_run(self._handle, mailboxes.tobytes(), size, traces, outputs)

    def samples(self, mailboxes: Bytes) -> Samples:
        varying = np.empty((len(mailboxes), self._count), np.uint16)
        self._run(mailboxes, samples=varying)
        samples = np.tile((~self._nodes).astype(np.uint16), (len(mailboxes), 1))
        samples[:, self._varies] = varying
        return samples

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


class SymbolicCall:
    """Follows a call from its snapshot, and keeps what some variables of the SoC hold.

    The first of those is the word that the random source gave last.
    """

    def __init__(self, scope: Scope, watched: Sequence[str] = ()) -> None:
        self._scope = scope  # it owns the probes
        library = self._library = native.load(
            native.as_file(scope.setup.replay_library), _PROTOTYPES
        )
        logic: Logic = pickle.loads(scope.setup.probed.pickled_logic)
        self._handle = _start(library, scope, logic)
        weakref.finalize(self, library.replay_destroy, self._handle)
        for name in (_RANDOM_WORD, *watched):
            found = [part for part in logic.state + logic.signals if part.path.endswith(f".{name}")]
            if not found:
                raise NoReplay(f"Yosys' netlist lacks {name}")
            library.replay_watch(self._handle, found[0].operand)
        self.cycles, self.watched = 0, 1 + len(watched)

    def follow(self, cycles: int, wanted: int | None = None, nodes: int | None = None) -> None:
        library = self._library
        _unless_refused(library, library.replay_follow(self._handle, cycles, wanted, nodes))
        self.cycles += cycles

    def skip(self, cycles: int, progress: Progress) -> None:
        for done in range(0, cycles, _CYCLES_AT_ONCE):
            self.follow(step := min(_CYCLES_AT_ONCE, cycles - done))
            progress.advance(step)

    def addresses(self) -> tuple[int, int]:
        """Return where the graph's nodes lie, and the watched values, by cycle and variable."""
        return self._library.replay_nodes(self._handle), self._library.replay_history(self._handle)


class SymbolicRun(SymbolicCall):
    """Holds the dataflow graph of a call. `nodes` gives the node of each sample of the window.

    Samples with one node are equal in every trace, and a negative node is a constant's complement.
    """

    def __init__(self, scope: Scope, window: Window) -> None:
        if not window.steady:
            raise NoReplay("its timing depends on the data")
        super().__init__(scope)
        wanted = np.zeros((window.rows[-1] + 1, len(window.signals)), np.bool_)
        wanted[window.rows] = window.counted
        nodes = np.empty(wanted.shape, np.int32)
        with Progress(
            "Following the call, in cycles", window.cycles_before + len(wanted)
        ) as progress:
            self.skip(window.cycles_before, progress)
            for done in range(0, len(wanted), _CYCLES_AT_ONCE):
                part = wanted[done : done + _CYCLES_AT_ONCE]
                self.follow(len(part), part.ctypes.data, nodes[done:].ctypes.data)
                progress.advance(len(part))
        self.nodes = nodes[window.rows].ravel()

    def program(self, columns: NDArray[np.intp]) -> VectorProgram:
        return VectorProgram(self._library, self._handle, self.nodes[columns])
