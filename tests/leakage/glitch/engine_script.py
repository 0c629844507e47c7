"""Drives the masked engine's ports with no CPU, and probes the loading of its key as well."""

import functools
from dataclasses import dataclass

import numpy as np

from fantosoc.commands.leakage.glitch.circuit import GateNetlist
from fantosoc.commands.leakage.glitch.elaborate import elaborate
from fantosoc.commands.leakage.glitch.evaluation import GlitchSettings, ProbedDesign, evaluate
from fantosoc.commands.leakage.glitch.kernel import ALL_TRACES, FIXED
from fantosoc.commands.leakage.glitch.proof import prove
from fantosoc.models import engine, masked_engine


@dataclass(frozen=True)
class Script:
    circuit: GateNetlist
    mode: int
    block_cycles: int
    masks: bool = True
    fixed_values = 1
    stored_bits = 0

    @property
    def cycles(self):
        return 2 * len(masked_engine.KEY_PARTS) + 2 + self.block_cycles

    def _cycles(self, circuit, mask, shared):
        """Yield each cycle's number, levels and operands. Negative cycles are not probed."""

        def issue(n, operands=()):
            return {"operands": operands, "n": n, "start": 1}

        block, key_mask = shared(1, 0 * mask(128)), mask(128)
        unshared = [{"reset": 1}, *(issue(n, mask(64)) for n in masked_engine.SEED_PARTS)]
        unshared += [issue(engine.LOAD + i, word) for i, word in enumerate(np.split(block, 4))]
        unshared += [{}]
        parts = np.split(np.concatenate([shared(2, key_mask), key_mask]), 4)
        # Twice, so that the second finds the same shares in place.
        probed = [*map(issue, masked_engine.KEY_PARTS, parts)] * 2
        probed += [issue(engine.BEGIN + self.mode), issue(engine.EXCHANGE)]
        operand_wires = [*circuit.inputs["dataa"].values(), *circuit.inputs["datab"].values()]
        for cycle, ports in enumerate(unshared + probed + [{}] * self.block_cycles):
            levels = {
                wire: ports.get(name, 0) >> bit & 1
                for name, port in circuit.inputs.items()
                for bit, wire in port.items()
            }
            operands = dict(zip(operand_wires, ports.get("operands", ()), strict=False))
            yield cycle - len(unshared), levels, operands

    def drive(self, simulation, value, source, progress):
        def uniform(bits):
            return source.integers(0, 1 << 32, (bits, *simulation.shape), np.uint32)

        def shared(seed, mask):
            bits = uniform(128)
            bits[:, FIXED] = np.random.default_rng(seed).integers(0, 2, (128, 1)) * ALL_TRACES
            return bits ^ mask

        cycles = self._cycles(self.circuit, lambda bits: uniform(bits) * self.masks, shared)
        for cycle, levels, operands in cycles:
            for wire, level in levels.items():
                simulation.now[wire] = operands.get(wire, level * ALL_TRACES)
            if cycle >= 0:
                yield cycle
            simulation.clock_edge()

    def symbolic(self, bits):
        def shared(_, mask):
            return bits.xor(bits.secrets(128), mask)

        for cycle, levels, operands in self._cycles(self.circuit, bits.masks, shared):
            inputs, levels = np.zeros(self.circuit.registers.start, np.uint32), levels | operands
            inputs[list(levels)] = list(levels.values())
            yield inputs, cycle >= 0


def probe(design, mode, block_cycles, model, traces):
    circuit = elaborate(design)
    masked, unmasked = (Script(circuit, mode, block_cycles, masks) for masks in (True, False))
    subject = ProbedDesign(
        circuit,
        masked,
        lambda: unmasked,
        functools.partial(prove, generator="generator_q"),
        traces,
        ["key"],
        lambda: iter(()),
    )
    return evaluate(subject, GlitchSettings(model))
