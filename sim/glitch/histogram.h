// The joint distribution of a few bits in the fixed and the random class, and two tests of it.
//
// Evidence is -ln p. Each p is a Chernoff bound, which holds however few traces a cell has.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "lanes.h"

// For the strongest of exp(ln_tried) parities. In `excess` more traces of one class, it is 1.
inline double parity_evidence(double excess, double traces, double ln_tried) {
    return 2 * excess * excess / traces - std::log(2) - ln_tried;
}

// The excess that gives this evidence.
inline double least_excess(double evidence, double traces, double ln_tried) {
    return std::sqrt((evidence + std::log(2) + ln_tried) * traces / 2);
}

struct Difference {
    double evidence = 0;
    uint32_t bits = 0;  // those that differ together
};

class Histogram {
public:
    void clear(size_t bits) {
        bits_ = bits;
        cells_ = std::max(size_t{1} << bits, kBlockWords);
        traces_ = 0;
        counts_.assign(2 * cells_, 0);
    }

    size_t bytes() const { return counts_.size() * sizeof counts_[0]; }
    size_t traces() const { return traces_; }

    // Each row has `blocks` of the fixed class, then as many of the random one. Past the first
    // `traces` of each class, all rows are 0.
    void add(const Block *const *rows, size_t blocks, size_t traces) {
        for (size_t block = 0; block < 2 * blocks; block++) {
            Block cells[32];
            for (size_t bit = 0; bit < 32; bit++)
                cells[bit] = bit < bits_ ? rows[bit][block] : Block{};
            transpose(cells);
            int32_t *counts = &counts_[block < blocks ? 0 : cells_];
            const uint32_t *cell = reinterpret_cast<const uint32_t *>(cells);
#pragma GCC unroll 8
            for (size_t trace = 0; trace < kBlockTraces; trace++) counts[cell[trace]]++;
        }
        for (size_t first : {size_t{0}, cells_}) counts_[first] -= blocks * kBlockTraces - traces;
        traces_ += 2 * traces;
    }

    // The fewest bits found whose evidence reaches `threshold`. If there are none, the evidence of
    // all the bits.
    Difference compare(double threshold) const {
        const Difference parity = by_parities(threshold);
        if (parity.bits) return parity;
        Difference found{std::max(parity.evidence, chi_squared()), 0};
        if (found.evidence < threshold) return found;
        Histogram kept = *this;
        for (size_t bit = bits_; bit--;) {
            const Histogram fewer = kept.without(bit);
            if (const double evidence = fewer.chi_squared(); evidence >= threshold) {
                kept = fewer;
                found.evidence = evidence;
            } else {
                found.bits |= 1u << bit;
            }
        }
        return found;
    }

private:
    typedef int32_t Counts __attribute__((vector_size(64), aligned(4)));
    typedef float Reals __attribute__((vector_size(64)));

    size_t bits_ = 0, cells_ = 0, traces_ = 0;
    std::vector<int32_t> counts_;  // of the fixed class, then of the random one

    const Counts *fixed() const { return reinterpret_cast<const Counts *>(&counts_[0]); }
    const Counts *random() const { return reinterpret_cast<const Counts *>(&counts_[cells_]); }

    Histogram without(size_t bit) const {
        Histogram fewer;
        fewer.clear(bits_ - 1);
        fewer.traces_ = traces_;
        const size_t below = (size_t{1} << bit) - 1;
        for (size_t cell = 0; cell < size_t{1} << bits_; cell++) {
            const size_t merged = (cell & below) | (cell >> 1 & ~below);
            fewer.counts_[merged] += counts_[cell];
            fewer.counts_[fewer.cells_ + merged] += counts_[cells_ + cell];
        }
        return fewer;
    }

    // Pearson's test, which is best at a difference that is spread over many cells, or is rare.
    double chi_squared() const {
        Reals above_mean{};
        Counts used{};
        for (size_t i = 0; i < cells_ / kBlockWords; i++) {
            const Counts total = fixed()[i] + random()[i], tells = total > 1;
            const Reals gap = __builtin_convertvector(fixed()[i] - random()[i], Reals);
            const Reals term = gap * gap / __builtin_convertvector(tells ? total : 1, Reals) - 1;
            above_mean += tells ? term : 0;
            used -= tells;
        }
        double excess = 0, freedom = 0;
        for (size_t i = 0; i < kBlockWords; i++) excess += above_mean[i], freedom += used[i];
        return excess > 0 ? (excess - freedom * std::log1p(excess / freedom)) / 2 : 0;
    }

    // Two distributions differ only if some XOR of their bits does. The Walsh-Hadamard transform
    // gives them all, and is best at a few leaking bits among many.
    Difference by_parities(double threshold) const {
        static thread_local std::vector<int32_t> storage;
        storage.resize(std::max(storage.size(), cells_));
        Counts *const spectrum = reinterpret_cast<Counts *>(storage.data());
        const size_t count = cells_ / kBlockWords;
        const Counts lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        for (size_t i = 0; i < count; i++) {
            Counts sums = fixed()[i] - random()[i];
#pragma GCC unroll 4
            for (int span = 1; span < 16; span *= 2)
                sums = __builtin_shuffle(sums, lane ^ span) + ((lane & span) != 0 ? -sums : sums);
            spectrum[i] = sums;
        }
        for (size_t span = 1; span < count; span *= 2) {
            for (size_t first = 0; first < count; first += 2 * span) {
                for (size_t i = first; i < first + span; i++) {
                    const Counts low = spectrum[i], high = spectrum[i + span];
                    spectrum[i] = low + high;
                    spectrum[i + span] = low - high;
                }
            }
        }
        int32_t peak = 0;
        for (size_t i = 0; i < cells_; i++) peak = std::max(peak, std::abs(storage[i]));

        const auto evidence = [&](int32_t sum) {
            return parity_evidence(sum / 2.0, traces_, bits_ * std::log(2));
        };
        Difference found{evidence(peak), 0};
        if (found.evidence < threshold) return found;
        for (uint32_t bits = 1; bits < size_t{1} << bits_; bits++) {
            const bool fewer = __builtin_popcount(bits) < __builtin_popcount(found.bits);
            if ((fewer || !found.bits) && evidence(storage[bits]) >= threshold)
                found = {evidence(storage[bits]), bits};
        }
        return found;
    }
};
