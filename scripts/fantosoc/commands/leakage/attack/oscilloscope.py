"""Records what an oscilloscope would: one sum of the signals for each cycle, plus noise."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fantosoc.commands.leakage.attack.correlation import Bytes, Floats
from fantosoc.commands.leakage.power import batches
from fantosoc.commands.leakage.power.device import DeviceUnderTest
from fantosoc.commands.leakage.power.pool import Pool
from fantosoc.commands.leakage.power.settings import INPUT, KEY
from fantosoc.commands.leakage.power.source import TraceSource, source_for


def after_set_up(device: DeviceUnderTest) -> DeviceUnderTest:
    """Drop the marks of a key schedule, whose window would come before the first round's."""
    setup, entry = device.setup, device.elf.symbols[device.variant.entry_point]
    path = device.log.addresses
    opens = np.intersect1d(setup.marks.opens, path[np.argmax(path == entry) :]).tolist()
    marks = setup.marks._replace(opens=tuple(opens) or (entry,))
    return replace(device, setup=replace(setup, marks=marks))


def _record(
    experiment: batches.Experiment, noise: float, batch: batches.Batch
) -> tuple[Bytes, Floats]:
    mailboxes = batches.draw(experiment, batch)
    traces = source_for(experiment.setup).cycle_sums(mailboxes).astype(np.float32, order="C")
    if noise:  # a trace's noise is the same, however the batches are cut
        number, first = divmod(batch.traces.start, batches.BATCH_TRACES)
        source = np.random.default_rng([experiment.seed % 2**64, batch.which_set, number])
        shape = (first + len(traces), traces.shape[1])
        traces += noise * source.standard_normal(shape, np.float32)[first:]
    return mailboxes, traces


@dataclass(frozen=True)
class Oscilloscope:
    """Watches a device encrypt random blocks. Unless it is given a key, each has a new one."""

    device: DeviceUnderTest
    pool: Pool
    seed: int
    noise: float
    show: Callable[[str], None]
    key: bytes = b""
    series: int = 0  # each has its own blocks, masks and noise
    label: str = "profiling"

    @property
    def source(self) -> TraceSource:
        return source_for(self.device.setup)

    def first_cycles(self, cycles: int) -> "Oscilloscope":
        setup = replace(self.device.setup, max_cycles=cycles)
        return replace(self, device=replace(self.device, setup=setup))

    def record(
        self, start: int, stop: int, group: int = batches.RANDOM
    ) -> Iterator[tuple[Bytes, Bytes, Floats]]:
        """Yield keys, blocks and traces. A later group holds one key and one block fixed."""
        layout, cipher = self.device.layout, self.device.variant.cipher
        key, block = layout.varied[KEY], layout.varied[INPUT]
        held = layout.held[: key.start] + self.key + layout.held[key.start + len(self.key) :]
        varied = range(block.start if self.key else key.start, block.stop)
        experiment = batches.Experiment(self.device.setup, self.seed, held, varied, ())
        work = functools.partial(_record, experiment, self.noise)
        plan = batches.plan(self.series, group, start, stop, self.source.batch_traces)
        for mailboxes, traces in self.pool.in_order(work, plan):
            keys, blocks = mailboxes[:, key], mailboxes[:, block]
            yield keys[:, : cipher.key_bytes], blocks[:, : cipher.block_bytes].copy(), traces
            start += len(traces)
            self.show(f"{self.label}, {start:,} traces")
