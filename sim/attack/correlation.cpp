// Correlates traces with a model of an S-box's input, under every guess at its key.
// Driven by fantosoc/commands/leakage/attack/correlation.py.
//
// Traces are only added up, by the value that each S-box's input would have under a zero key. A
// guess XORs that value, so all guesses together are a convolution, which a Walsh transform gives.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

// Mirrored in correlation.py.
struct ClassSums {
    size_t sboxes, classes, samples;
    int64_t *counts;   // by S-box and class
    int64_t *sums;     // by S-box, class and sample
    int64_t *squares;  // by sample
};

namespace {

// A tile holds some samples of some traces, and stays in the second-level cache. Each class's
// traces are summed in registers. Samples are made positive, so that two can share a word.
#ifdef __AVX512F__
constexpr size_t kWords = 16;
#else
constexpr size_t kWords = 8;
#endif
constexpr size_t kTileSamples = 64, kVectors = kTileSamples / 2 / kWords, kTileTraces = 4096;
constexpr size_t kMaxTraces = 16 * kTileTraces;  // whose sums fit in a word
constexpr int64_t kBias = 0x8000;
using Words = uint32_t __attribute__((vector_size(4 * kWords)));

struct TileRow {
    Words pairs[kVectors];
};

struct RowSums {
    Words pairs[kVectors], highs[kVectors];  // the first wraps around, and the second does not
};

// Lists the traces of each tile by class, once for each S-box.
struct Sorted {
    std::vector<uint16_t> traces, class_sizes;

    // `labels` has rows of `stride`.
    Sorted(const ClassSums &to, const uint8_t *labels, size_t stride, size_t count)
        : traces(to.sboxes * count) {
        uint16_t *next = traces.data();
        for (size_t done = 0; done < count; done += kTileTraces)
            for (size_t sbox = 0; sbox < to.sboxes; sbox++) {
                const size_t length = std::min(kTileTraces, count - done);
                const uint8_t *own = labels + sbox * stride + done;
                uint16_t sizes[256] = {}, *places[256];
                for (size_t trace = 0; trace < length; trace++) sizes[own[trace]]++;
                for (size_t value = 0; value < to.classes; next += sizes[value++])
                    places[value] = next;
                for (size_t trace = 0; trace < length; trace++) *places[own[trace]]++ = trace;
                class_sizes.insert(class_sizes.end(), sizes, sizes + to.classes);
            }
    }
};

void pack(const int16_t *from, size_t width, TileRow &row, int64_t *__restrict squares) {
    int16_t padded[kTileSamples];
    if (width < kTileSamples) {
        std::fill(std::copy_n(from, width, padded), padded + kTileSamples, 0);
        from = padded;
    }
    for (size_t i = 0; i < kTileSamples; i++) squares[i] += uint32_t(from[i] * from[i]);
    std::memcpy(&row, from, sizeof row);
    for (Words &pairs : row.pairs) pairs ^= uint32_t{kBias << 16 | kBias};
}

// Adds the samples from `first` on that fit in a tile.
void add_samples(const ClassSums &to, const int16_t *traces, size_t count, const Sorted &sorted,
                 size_t first) {
    const size_t width = std::min(kTileSamples, to.samples - first), rows = to.sboxes * to.classes;
    std::vector<TileRow> tile(std::min(kTileTraces, count));
    std::vector<RowSums> totals(rows);
    std::vector<int64_t> counts(rows);
    int64_t squares[kTileSamples] = {};
    const uint16_t *next = sorted.traces.data(), *size = sorted.class_sizes.data();
    for (size_t done = 0; done < count; done += kTileTraces) {
        for (size_t trace = done; trace < std::min(done + kTileTraces, count); trace++) {
            const int16_t *from = traces + trace * to.samples + first;
            for (const size_t at : {size_t{0}, width / 2, width - 1})
                __builtin_prefetch(from + 24 * to.samples + at);
            pack(from, width, tile[trace - done], squares);
        }
        for (size_t row = 0; row < rows; counts[row++] += *size++) {
            Words pairs[kVectors] = {}, highs[kVectors] = {};
            for (const uint16_t *end = next + *size; next != end; next++)
#pragma GCC unroll 4
                for (size_t i = 0; i < kVectors; i++) {
                    pairs[i] += tile[*next].pairs[i];
                    highs[i] += tile[*next].pairs[i] >> 16;
                }
#pragma GCC unroll 4
            for (size_t i = 0; i < kVectors; i++) {
                totals[row].pairs[i] += pairs[i];
                totals[row].highs[i] += highs[i];
            }
        }
    }
    for (size_t i = 0; i < width; i++) to.squares[first + i] += squares[i];
    for (size_t row = 0; row < rows; row++) {
        if (!counts[row]) continue;
        uint32_t words[2][kTileSamples / 2], biased[kTileSamples];
        std::memcpy(words, &totals[row], sizeof words);
        for (size_t i = 0; i < kTileSamples / 2; i++) {
            biased[2 * i] = words[0][i] - (words[1][i] << 16);
            biased[2 * i + 1] = words[1][i];
        }
        int64_t *sums = to.sums + row * to.samples + first;
        const int64_t bias = kBias * counts[row];
        for (size_t i = 0; i < width; i++) sums[i] += biased[i] - bias;
    }
}

constexpr size_t kLanes = kWords / 2;
using Doubles = double __attribute__((vector_size(kLanes * sizeof(double))));

void walsh_transform(std::vector<Doubles> &values) {
    for (size_t half = 1; half < values.size(); half *= 2)
        for (size_t start = 0; start < values.size(); start += 2 * half)
            for (size_t i = start; i < start + half; i++) {
                const Doubles a = values[i], b = values[i + half];
                values[i] = a + b;
                values[i + half] = a - b;
            }
}

// Fills in `width` samples, from `first` on, of one S-box's correlations.
void correlate_lanes(const ClassSums &of, size_t sbox, size_t first, size_t width,
                     const double *models, double *correlations) {
    std::vector<Doubles> sums(of.classes), model(of.classes), counts(of.classes);
    const auto place = [&](size_t value) {
        return (sbox * of.classes + value) * of.samples + first;
    };
    for (size_t value = 0; value < of.classes; value++) {
        for (size_t i = 0; i < width; i++) {
            sums[value][i] = of.sums[place(value) + i];
            model[value][i] = models[place(value) + i];
        }
        counts[value] += static_cast<double>(of.counts[sbox * of.classes + value]);
    }
    Doubles total{}, traces{}, energy{}, scale{};
    for (size_t value = 0; value < of.classes; value++)
        total += sums[value], traces += counts[value];
    const Doubles mean = total / traces;
    for (size_t value = 0; value < of.classes; value++) sums[value] -= counts[value] * mean;
    walsh_transform(sums);
    walsh_transform(model);
    model[0] = Doubles{};  // its mean
    for (size_t value = 0; value < of.classes; value++) {
        energy += model[value] * model[value];
        sums[value] *= model[value];
    }
    walsh_transform(sums);
    for (size_t i = 0; i < width; i++) {
        const double spread = (of.squares[first + i] - total[i] * mean[i]) * traces[i] * energy[i];
        scale[i] = spread > 0 ? 1 / std::sqrt(spread) : 0;
    }
    for (size_t guess = 0; guess < of.classes; guess++)
        for (size_t i = 0; i < width; i++)
            correlations[place(guess) + i] = sums[guess][i] * scale[i];
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// `traces` has a row for each trace, and `labels` one for each S-box.
void add_traces(const ClassSums *to, const int16_t *traces, const uint8_t *labels, size_t count) {
    for (size_t done = 0; done < count; done += kMaxTraces) {
        const size_t length = std::min(kMaxTraces, count - done);
        const Sorted sorted(*to, labels + done, count, length);
        for (size_t first = 0; first < to->samples; first += kTileSamples)
            add_samples(*to, traces + done * to->samples, length, sorted, first);
    }
    for (size_t sbox = 0; sbox < to->sboxes; sbox++)
        for (size_t trace = 0; trace < count; trace++)
            to->counts[sbox * to->classes + labels[sbox * count + trace]]++;
}

// Both arrays are shaped like the sums. A model's variance is taken over all classes alike.
void correlate(const ClassSums *of, const double *models, double *correlations) {
    for (size_t sbox = 0; sbox < of->sboxes; sbox++)
        for (size_t first = 0; first < of->samples; first += kLanes)
            correlate_lanes(*of, sbox, first, std::min(kLanes, of->samples - first), models,
                            correlations);
}
}
#pragma GCC visibility pop
