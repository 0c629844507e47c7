"""Chooses few refreshes that make a circuit secure. Every answer has passed the search."""

import heapq
import itertools
from collections.abc import Iterator, Sequence

from fantosoc.masking import refreshes
from fantosoc.masking.attack import Attack, explain
from fantosoc.masking.circuit import Circuit
from fantosoc.masking.flatten import flatten
from fantosoc.masking.limits import Deadline
from fantosoc.masking.refreshes import Group, Refresh
from fantosoc.masking.search import AttackWitness, Search
from fantosoc.support.groups import grouped

# Trials that only save refreshes stop at this many bits of gates in all, not at a time, so that
# a circuit gets the same repair on every machine.
_TRIAL_BITS = 500_000


def _joined(groups: Sequence[Group]) -> list[Refresh]:
    return refreshes.without_overlaps(itertools.chain(*groups))


class Repair:
    def __init__(self, circuit: Circuit, model: str, deadline: Deadline) -> None:
        self._circuit, self._model, self._deadline = circuit, model, deadline
        self._candidates = refreshes.candidates(circuit)
        self._trials = max(8, _TRIAL_BITS // (len(circuit.gates) * circuit.width))

    def find(self, first: Attack) -> list[Refresh]:
        """Take one group if that is enough. Otherwise cover the attacks greedily, then prune."""
        touching = [
            part
            for group in self._candidates
            for part in (group, *refreshes.halves(self._circuit, group))
            if any(gate in first.gates for refresh in part for gate, _ in refresh.operands)
        ]
        for group in sorted(touching, key=len)[: self._trials]:
            if self._suffices([group]):
                return _joined([group])
        chosen: list[Group] = []
        while attacks := self._attacked_gates(chosen):
            chosen += self._cover(attacks, set(chosen))
        return _joined(self._pruned(chosen))

    def _search(self, groups: Sequence[Group]) -> tuple[Iterator[AttackWitness], list[int]]:
        circuit, origins = refreshes.insert(self._circuit, _joined(groups))
        search = Search(flatten(circuit, self._model, self._deadline), self._deadline)
        return search.witnesses(), origins

    def _suffices(self, groups: Sequence[Group]) -> bool:
        return next(self._search(groups)[0], None) is None

    def _attacked_gates(self, groups: Sequence[Group]) -> set[frozenset[int]]:
        witnesses, origins = self._search(groups)
        attacks = (explain(witness, self._deadline) for witness in witnesses)
        return {frozenset(origins[gate] for gate in attack.gates) for attack in attacks}

    def _cover(self, attacks: set[frozenset[int]], taken: set[Group]) -> Iterator[Group]:
        """Yield a greedy set cover: always the group that touches most attacks per refresh."""
        by_gate = grouped((gate, attack) for attack in attacks for gate in attack)

        def touched(group: Group) -> set[frozenset[int]]:
            hit = set()
            for refresh in group:
                gates = {gate for gate, _ in refresh.operands}
                for attack in attacks & {attack for gate in gates for attack in by_gate[gate]}:
                    # One new sharing for all of an attack's operands would only rename its target.
                    if len(refresh.operands) == 1 or not attack <= gates:
                        hit.add(attack)
            return hit

        groups = [group for group in self._candidates if group not in taken]
        queue = sorted((-len(touched(group)) / len(group), n) for n, group in enumerate(groups))
        while attacks:
            self._deadline.check()
            score, index = heapq.heappop(queue)
            hit = touched(groups[index])
            if (current := -len(hit) / len(groups[index])) > score:
                heapq.heappush(queue, (current, index))
            else:
                attacks -= hit
                yield groups[index]

    def _pruned(self, chosen: list[Group]) -> list[Group]:
        for group in chosen[: self._trials]:
            others = [other for other in chosen if other is not group]
            smaller = [[*others, half] for half in refreshes.halves(self._circuit, group)]
            chosen = next(filter(self._suffices, [others, *smaller]), chosen)
        return chosen
