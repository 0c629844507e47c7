"""The Python side of `sim/power/recorder.cpp`: a simulated SoC with probes on it."""

import ctypes
import functools
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fantosoc.cpus.cpu import Variable
from fantosoc.errors import ProgramFault
from fantosoc.leakage.power import signals
from fantosoc.leakage.power.model import LeakageModel
from fantosoc.leakage.power.moments import Samples
from fantosoc.soc import memory_map
from fantosoc.soc.config import SocConfig
from fantosoc.targets.simulator import Simulator

_WORD_BYTES = 4
_MOST_WORDS_APART = 64  # a larger variable is a memory, and gives one sample


@dataclass(frozen=True)
class Setup:
    """All that it takes to record traces, on a machine that has neither compilers nor our cache."""

    library: bytes
    config: SocConfig
    model: LeakageModel
    segments: tuple[tuple[int, bytes], ...]
    request: bytes  # the console line that starts the job
    snapshot_pc: int
    open_pcs: tuple[int, ...]
    most_cycles: int  # for the whole job
    mailbox: int  # the address of the seed, which the input follows


class _Probe(ctypes.Structure):
    _fields_ = (("value", ctypes.c_void_p), ("bytes", ctypes.c_size_t))


class _Recording(ctypes.Structure):
    _fields_ = (
        ("sampling", ctypes.c_uint32),
        ("open_pcs", ctypes.POINTER(ctypes.c_uint32)),
        ("open_pc_count", ctypes.c_size_t),
        ("most_cycles_before", ctypes.c_uint64),
        ("cycles", ctypes.c_uint64),
        ("probes", ctypes.POINTER(_Probe)),
        ("probe_count", ctypes.c_size_t),
        ("input_lanes", ctypes.c_void_p * 4),
        ("input_bytes", ctypes.c_size_t),
    )


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="fantosoc-")


@functools.cache
def _load(content: bytes) -> tuple[Path, ctypes.CDLL]:
    with tempfile.NamedTemporaryFile(suffix=".so", dir=_scratch().name, delete=False) as file:
        file.write(content)
    library = ctypes.CDLL(file.name)
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    for name, result, *arguments in (
        ("power_create", pointer, pointer),
        ("power_destroy", None, pointer),
        ("power_variables", ctypes.c_char_p, pointer),
        ("power_snapshot_at", ctypes.c_bool, pointer, ctypes.c_uint32, ctypes.c_uint64),
        ("power_record", ctypes.c_bool, pointer, pointer, pointer, size, pointer),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return Path(file.name), library


def boot(library: bytes, config: SocConfig, segments: Sequence[tuple[int, bytes]]) -> Simulator:
    simulator = Simulator(_load(library)[0], config)
    for address, content in segments:
        simulator.write_ram(address, content)
    simulator.watch(0, memory_map.PERIPHERALS, strict=True)
    return simulator


class Scope:
    """`signals` names the samples of one cycle."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.simulator = boot(setup.library, setup.config, setup.segments)
        self._library = _load(setup.library)[1]
        self._handle = self._library.power_create(self.simulator.handle)
        weakref.finalize(self, self._library.power_destroy, self._handle)
        weakref.finalize(self, self.simulator.close)

        listing = self._library.power_variables(self._handle).decode().splitlines()
        self._variables = {
            (scope, name): (int(address), int(size))
            for scope, name, address, size in map(str.split, listing)
        }
        self.signals, probes = self._attach_probes()
        self._recording = _Recording(
            sampling=setup.model.sampling,
            open_pcs=(ctypes.c_uint32 * len(setup.open_pcs))(*setup.open_pcs),
            open_pc_count=len(setup.open_pcs),
            most_cycles_before=setup.most_cycles,
            probes=(_Probe * len(probes))(*(_Probe(*probe) for probe in probes)),
            probe_count=len(probes),
            input_lanes=tuple(self.simulator.lanes(setup.mailbox, _WORD_BYTES)),
        )
        self.simulator.send(setup.request)
        for _call in ("warm-up", "recorded"):
            if not self._library.power_snapshot_at(
                self._handle, setup.snapshot_pc, setup.most_cycles
            ):
                raise ProgramFault("the firmware did not reach the call that is to be recorded")

    def _find(self, variable: Variable) -> tuple[int, int]:
        for (scope, name), place in self._variables.items():
            if name == variable.name and f".{scope}".endswith(f".{variable.scope}"):
                return place
        raise LookupError(f"the simulator has no variable {variable.scope}.{variable.name}")

    def _attach_probes(self) -> tuple[list[signals.Signal], list[tuple[int, int]]]:
        config, model = self.setup.config, self.setup.model
        named, probes = list(map(signals.Signal, model.retirement)), []
        for signal in signals.watched(config.processor.core, model, config.units, self._variables):
            assert signal.variable
            address, size = self._find(signal.variable)
            # Word by word, so that the rest of a wide register does not drown a leak.
            step = _WORD_BYTES if size <= _WORD_BYTES * _MOST_WORDS_APART else size
            for at in range(0, size, step):
                named.append(signal.word(at // step) if size > step else signal)
                probes.append((address + at, min(step, size - at)))
        return named, probes

    def word(self, variable: Variable) -> ctypes.c_uint32:
        """A live view of a 32-bit variable."""
        return ctypes.c_uint32.from_address(self._find(variable)[0])

    def record(self, mail: NDArray[np.uint8], cycles: int) -> Samples:
        """A trace for each row of `mail`, which is a seed and then an input."""
        mail = np.ascontiguousarray(mail)
        samples = np.empty((len(mail), cycles * len(self.signals)), np.uint16)
        self._recording.cycles, self._recording.input_bytes = cycles, mail.shape[1]
        how = ctypes.byref(self._recording)
        if not self._library.power_record(
            self._handle, how, mail.ctypes.data, len(mail), samples.ctypes.data
        ):
            raise ProgramFault(
                "for some input the firmware faults, or never reaches MASKED_WINDOW_OPEN(); "
                "`fantosoc verify` may show why"
            )
        return samples
