"""Learns how power follows the S-boxes' inputs, on a second device whose keys it chooses."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fantosoc.commands.leakage.attack.correlation import ClassSums, Floats
from fantosoc.commands.leakage.attack.intermediates import Intermediates
from fantosoc.commands.leakage.attack.oscilloscope import Oscilloscope
from fantosoc.commands.leakage.attack.recovery import ALONE, Points, RoundModel, Template, without
from fantosoc.commands.leakage.power.batches import RANDOM
from fantosoc.support.progress import notice

# In standard errors: a term that all S-boxes share, one of a single S-box, and one beyond doubt.
_SHARED, _OWN, _CERTAIN = 4.5, 5.2, 7
_FIXED_GROUPS, _CANDIDATE_PAIRS, _MAX_POINTS = 8, 768, 384
_COVARIANCE_TRACES, _RIDGE = 4096, 0.02
_MIN_CYCLES, _MAX_CYCLES, _MARGIN = 128, 8192, 32


def _pairs(scope: Oscilloscope, traces: int, deviations: Floats) -> NDArray[np.intp]:
    """Return the pairs of cycles whose covariance differs most among a few fixed inputs."""
    total, squares = np.zeros((2, len(deviations), len(deviations)), np.float32)
    for group in range(RANDOM + 1, RANDOM + 1 + _FIXED_GROUPS):
        products = np.zeros_like(total)
        for *_, power in scope.record(0, traces // _FIXED_GROUPS, group):
            scaled = (power - power.mean(axis=0)) / deviations
            products += scaled.T @ scaled / (traces // _FIXED_GROUPS)
        total += products / _FIXED_GROUPS
        squares += products**2 / _FIXED_GROUPS
    spread = np.triu((squares - total**2) / (1 + total**2))
    return np.array(np.unravel_index(np.argsort(-spread, None)[:_CANDIDATE_PAIRS], spread.shape))


def _terms(sums: ClassSums) -> tuple[Floats, Floats]:
    """Return the part of the classes' means that stands out from chance, and its strength.

    The terms are parities of the input's bits. Bitsliced code gives all S-boxes the same ones.
    """
    values, (means, deviations) = np.arange(sums.counts.shape[1]), sums.moments()
    walsh = (-1.0) ** np.bitwise_count(values[:, None] & values)
    error = np.maximum(deviations, 1) / np.sqrt(sums.traces)
    z = walsh @ (sums.sums - sums.counts[..., None] * means) / (error * sums.traces)
    z[:, 0] = 0
    shared = z.mean(axis=0)
    shared *= np.abs(shared) * np.sqrt(len(z)) > _SHARED
    z = np.where(np.abs(z - shared) > _OWN, z, shared)
    return walsh @ z * error, (z**2).sum(axis=1)


def profile(scope: Oscilloscope, cipher: Intermediates, order: int, traces: int) -> Template:
    """Return a template. Its means are measured without noise, as by profiling without end."""
    quiet, sample = replace(scope, noise=0), min(traces, _COVARIANCE_TRACES)
    some_keys, some_blocks, power = map(np.concatenate, zip(*quiet.record(0, sample), strict=True))
    cycles = np.array([np.arange(power.shape[1]), np.full(power.shape[1], ALONE)])
    if order == 2:
        cycles = np.hstack([cycles, _pairs(quiet, traces // 2, power.std(axis=0) + 1)])
    points = Points(cycles, power.mean(axis=0), np.sqrt(power.var(axis=0) + scope.noise**2 + 1))
    shapes = [(len(own.guesses), own.classes, cycles.shape[1]) for own in cipher.rounds]
    keyed, unkeyed = ([ClassSums(*shape) for shape in shapes] for _ in range(2))
    for keys, blocks, recorded in quiet.record(0, traces):
        samples = points.of(recorded)
        for number, (inputs, *_, earlier) in enumerate(cipher.rounds):
            keyed[number].add(inputs(keys, blocks), samples)
            unkeyed[number].add(inputs(keys & earlier, blocks), samples)
    means, strengths = zip(*map(_terms, keyed), strict=True)
    certain = [cycles[:, own.sum(axis=0) > _CERTAIN**2].max(initial=-1) for own in strengths]
    strength = np.vstack(strengths)
    shares = (strength / (strength.sum(axis=1, keepdims=True) + 1)).max(axis=0)
    kept = np.argsort(-shares)[: np.clip(np.count_nonzero(shares), 1, _MAX_POINTS)]
    points = points._replace(cycles=cycles[:, kept])
    noisy = points.of(power + np.random.default_rng(0).normal(0, scope.noise, power.shape))
    models = []
    for (inputs, *_, earlier), own, sums in zip(cipher.rounds, means, unkeyed, strict=True):
        ghosts = _terms(sums)[0][..., kept].round().astype(np.int16, order="C")
        # Neighbouring cycles hold the same words, so weigh the points by their inverse covariance.
        samples = without(ghosts, inputs(some_keys & earlier, some_blocks), noisy)
        covariance = np.atleast_2d(np.cov(samples, rowvar=False))
        inverse = np.linalg.inv(covariance + np.diag(_RIDGE * covariance.diagonal() + 1))
        models.append(RoundModel(own[..., kept] @ inverse, ghosts))
    return Template(points, models, list(map(int, certain)))


def profile_unmasked(scope: Oscilloscope, cipher: Intermediates) -> tuple[Template, int]:
    """Return a template, and how many cycles to record: enough to hold the attacked rounds."""
    cycles = min(max(_MIN_CYCLES, scope.device.call_cycles // 6), _MAX_CYCLES)
    while True:
        start = scope.first_cycles(cycles)
        window = start.source.window
        if reason := start.source.why_simulated:
            notice(f"Simulating {cycles:,} cycles for each trace, which is slow: {reason}.")
        template = profile(start, cipher, 1, 16_384 if start.source.replay else 4096)
        last = max(template.last_leaks) if min(template.last_leaks) >= 0 else _MAX_CYCLES
        if last < 0.85 * window.cycles or not window.cut_short or cycles == _MAX_CYCLES:
            enough = last * 3 // 2 + _MARGIN  # for the other shares
            return template, min(enough, cycles) if window.steady else cycles
        cycles = min(2 * cycles, _MAX_CYCLES)
