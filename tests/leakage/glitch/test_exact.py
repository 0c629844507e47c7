"""The sampled test against exact enumeration, on small random circuits, and its false alarms."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from fantosoc.commands.leakage.glitch import campaign, cones, pairs, proof
from fantosoc.commands.leakage.glitch.circuit import ONE, GateKind, GateNetlist, LogicGate, members
from fantosoc.commands.leakage.glitch.cones import ShareFlow
from fantosoc.commands.leakage.glitch.port_stimulus import PortStimulus, plan_runs
from fantosoc.commands.leakage.glitch.roles import InputRoles, SharedSecret

CYCLES, TRACES = 3, 1 << 16
SHARES, FRESH, FIRST_REGISTER = [[[2], [3]], [[4], [5]]], [6, 7], 8
ROLES = InputRoles(list(map(SharedSecret, SHARES)), FRESH, [], [], [], FIRST_REGISTER)


def random_circuit(seed):
    """Each register takes a small tree. Most trees keep to one domain, so that many are safe."""
    source, gates, nexts = random.Random(seed), [], []
    registers = range(FIRST_REGISTER, FIRST_REGISTER + source.randint(3, 7))

    def gate(kind, *wires):
        gates.append(LogicGate(kind, *wires))
        return registers.stop + len(gates) - 1

    def tree(leaves, depth):
        if not depth or source.random() < 0.2:
            return source.choice(leaves)
        kind = source.choice(list(GateKind))
        return gate(kind, *(tree(leaves, depth - 1) for _ in range(2 + (kind == GateKind.MUX))))

    for _ in registers:
        inputs = source.choice([[2, 4], [3, 5], [2, 5], [3, 4], []])
        wire = tree([ONE, *inputs, *source.sample(registers, 1 if inputs else 3)], 2)
        nexts.append(
            gate(GateKind.XOR, wire, source.choice(FRESH)) if source.random() < 0.8 else wire
        )
    outputs = [tree(registers, 1)]
    blank = [""] * (registers.stop + len(gates))
    return GateNetlist("random", {}, "", outputs, nexts, [registers[0]], gates, blank, blank)


def enumerate_leaves(circuit, secrets):
    """For each cycle, each leaf's value under every choice of masks."""
    free = np.array(list(itertools.product((0, 1), repeat=2 + len(FRESH) * CYCLES))).T
    shares = [free[0], free[0] ^ secrets[0], free[1], free[1] ^ secrets[1]]
    return simulate(circuit, shares, free[2:])


def simulate(circuit, shares, fresh):
    zero = 0 * fresh[0]
    held = [zero, zero + 1, *shares]
    state = [zero + (it in circuit.initial) for it in circuit.registers]
    for cycle in range(CYCLES):
        wires = [*held, *fresh[2 * cycle :][:2], *state]
        yield list(wires)
        for kind, a, b, select in circuit.gates:
            a, b = wires[a], wires[b]
            wires.append([a & b, a | b, a ^ b, np.where(wires[select], b, a)][kind])
        state = [wires[it] for it in circuit.next]


def differs(runs, views):
    first, *others = (
        Counter(zip(*(run[cycle][leaf].tolist() for cycle, leaf in views), strict=True))
        for run in runs
    )
    return any(other != first for other in others)


class Exact:
    def __init__(self, circuit):
        self._circuit = circuit
        secrets = itertools.product((0, 1), repeat=2)
        self._runs = [list(enumerate_leaves(circuit, it)) for it in secrets]

    def leaks(self, cycle, now, before):
        views = [(cycle, it) for it in now] + [(cycle - 1, it) for it in before if cycle]
        return differs(self._runs, views)

    def _cone(self, wire):
        if wire < self._circuit.leaves:
            return frozenset([wire])
        return frozenset().union(
            *map(self._cone, self._circuit.gates[wire - self._circuit.leaves][1:])
        )

    def any_probe_leaks(self, transitions):
        circuit = self._circuit
        wires = [*circuit.next, *circuit.outputs, *range(circuit.leaves, len(circuit.names))]
        return any(
            self.leaks(cycle, cone, cone if transitions else ())
            for cone in set(map(self._cone, wires))
            for cycle in range(CYCLES)
        )


def sampled(circuit, transitions, seed, traces=TRACES, bound=campaign.FALSE_ALARMS):
    probes = cones.plan(circuit, ShareFlow(circuit, ROLES))
    stimulus = PortStimulus(ROLES, CYCLES, plan_runs(ROLES, [], None), seed)
    sampling = campaign.ProbeSampling(transitions, traces, seed, bound)
    none_proved = np.zeros((CYCLES, probes.roots), np.bool_)
    return campaign.run(circuit, probes, stimulus, sampling, none_proved).alarms


@pytest.mark.parametrize(
    "seeds", [range(60), pytest.param(range(60, 1500), marks=pytest.mark.long)]
)
def test_verdicts_and_leaking_sets_agree_with_enumeration(seeds):
    verdicts = Counter()
    for seed in seeds:
        circuit = random_circuit(seed)
        exact = Exact(circuit)
        expected = tuple(map(exact.any_probe_leaks, (False, True)))
        for transitions, leaks in enumerate(expected):
            alarms = sampled(circuit, transitions, seed)
            assert bool(alarms) == leaks, f"circuit {seed}, transitions {transitions}"
            assert all(exact.leaks(it.cycle, it.now, it.before) for it in alarms)
        verdicts[expected] += 1
    assert min(verdicts[it] for it in [(False, False), (False, True), (True, True)]) >= 5


def test_pairs_of_probes_and_their_proofs_agree_with_enumeration():
    """With the two secrets' shares taken as four of one, so that two probes can be safe."""
    roles, verdicts = replace(ROLES, secrets=[SharedSecret([[2], [3], [4], [5]])]), Counter()
    stimulus = PortStimulus(roles, CYCLES, plan_runs(roles, [], None), seed=1)
    free = np.array(list(itertools.product((0, 1), repeat=3 + len(FRESH) * CYCLES))).T
    for seed in range(25):
        circuit = random_circuit(seed)
        runs = [
            list(simulate(circuit, [*free[:3], free[0] ^ free[1] ^ free[2] ^ secret], free[3:]))
            for secret in (0, 1)
        ]
        views = [
            [(cycle, leaf) for leaf in members(circuit.cones[wire])]
            for cycle, wire in itertools.product(range(CYCLES), circuit.next + circuit.outputs)
        ]
        leaks = any(
            differs(runs, first + second) for first, second in itertools.combinations(views, 2)
        )
        paired, left_out = pairs.with_pairs(circuit, CYCLES)
        probes = cones.plan(paired)
        found = proof.prove(paired, probes.leaves[: probes.roots], stimulus, False)
        sampling, none = campaign.ProbeSampling(False, TRACES, seed), np.zeros_like(found.proved)
        alarms = campaign.run(paired, probes, stimulus, sampling, none).alarms
        assert (bool(alarms), found.refuted.any(), found.proved.all()) == (leaks, leaks, not leaks)
        assert not left_out
        verdicts[leaks] += 1
    assert min(verdicts[True], verdicts[False]) >= 3


@pytest.mark.parametrize(("bound", "most"), [(0.1, 30), (1e4, None)])
def test_false_alarms_keep_to_their_bound(monkeypatch, bound, most):
    """At a loose bound, so that they can be counted. With no bound, there are many."""
    safe = next(
        circuit
        for circuit in map(random_circuit, itertools.count())
        if len(circuit.next) > 5 and not Exact(circuit).any_probe_leaks(transitions=True)
    )
    monkeypatch.setattr(ShareFlow, "lacks_a_share", lambda *_: False)
    alarms = sum(bool(sampled(safe, True, seed, traces=300, bound=bound)) for seed in range(300))
    assert alarms <= most if most else alarms > 100
