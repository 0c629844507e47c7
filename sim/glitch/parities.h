// The tests of a cone that has too many bits for a histogram: chosen XORs of its bits.
#pragma once

#include "histogram.h"
#include "span.h"

using Bits = std::vector<uint32_t>;

class ParitySearch {
public:
    double evidence = 0;
    Bits leaking;  // places among the rows; empty if the evidence stays below the threshold

    // `traces` is of both classes, and each class has `blocks`.
    ParitySearch(const std::vector<const Block *> &rows, size_t blocks, size_t traces,
                 double threshold)
        : rows_(rows), blocks_(blocks), traces_(traces), threshold_(threshold) {}

    // How many bits an XOR can have, if there are to be at most `budget` of them. At least 2.
    static size_t most_terms(size_t bits, double budget) {
        size_t terms = 2;
        while (terms < bits && choices(bits, terms + 1) <= budget) terms++;
        return terms;
    }

    // Every XOR of up to `terms` bits. Those of three or more must first stand out in a sample.
    void try_short(size_t terms) {
        ln_tried_ = std::log(choices(rows_.size(), terms));
        for (uint32_t i = 0; i < rows_.size(); i++) chosen_ = {i}, judge();
        if (!leaking.empty()) return;
        for (uint32_t i = 0; i < rows_.size(); i++)
            for (uint32_t j = 0; j < i; j++) chosen_ = {j, i}, judge();

        const size_t blocks = std::min(blocks_, kSampleBlocks), bytes = blocks * sizeof(Block);
        samples_.assign(terms > 2 ? rows_.size() : 0, Sample{});
        for (size_t i = 0; i < samples_.size(); i++) {
            std::memcpy(samples_[i].fixed, rows_[i], bytes);
            std::memcpy(samples_[i].random, rows_[i] + blocks_, bytes);
        }
        // Three standard deviations: 1 in 370 goes on to all the traces by chance.
        stands_out_ = 1.5 * std::sqrt(std::min(2 * blocks * kBlockTraces, traces_));
        for (size_t count = 3; count <= terms && leaking.empty(); count++) {
            chosen_.assign(count, 0);
            extend(Sample{}, 0, 0);
        }
    }

    // Every XOR, of any length, that is constant in the fixed class.
    void try_constant(const std::vector<const Sketch *> &sketches, const Sketch &ones) {
        ln_tried_ = rows_.size() * std::log(2);
        // The random class' half of each sketch makes room for a record of what was added to it.
        constexpr size_t kRecord = 64 * Sketch::kClassWords;
        const auto fixed_half = [](Sketch sketch) {
            std::fill(sketch.words.begin() + Sketch::kClassWords, sketch.words.end(), 0);
            return sketch;
        };
        static thread_local Span span;
        span.clear(Sketch::kClassWords);
        Sketch sum = fixed_half(ones);
        span.add(sum);
        for (size_t i = 0; i < sketches.size(); i++) {
            sum = fixed_half(*sketches[i]);
            sum.set(kRecord + i);
            if (span.add(sum)) continue;
            chosen_.clear();
            for (size_t term = 0; term <= i; term++)
                if (sum.has(kRecord + term)) chosen_.push_back(term);
            judge();
        }
    }

private:
    static constexpr size_t kWordsPerBlock = kBlockTraces / 64, kSampleBlocks = 4;
    static constexpr size_t kSampleWords = kSampleBlocks * kWordsPerBlock;

    struct alignas(64) Sample {
        uint64_t fixed[kSampleWords], random[kSampleWords];
    };

    const std::vector<const Block *> &rows_;
    const size_t blocks_, traces_;
    const double threshold_;
    double ln_tried_ = 0;
    int64_t stands_out_ = 0;
    std::vector<Sample> samples_;
    std::vector<Block> sum_;
    Bits chosen_;

    static double choices(size_t bits, size_t most) {
        double all = 0, of_length = 1;
        for (size_t length = 1; length <= most; length++)
            all += of_length *= double(bits + 1 - length) / length;
        return all;
    }

    static int64_t weight(uint64_t word) { return __builtin_popcountll(word); }

    // `sum` is the XOR of the first `length` chosen rows.
    void extend(const Sample &sum, size_t length, size_t first) {
        for (size_t index = first; index < samples_.size(); index++) {
            const Sample &next = samples_[index];
            chosen_[length] = index;
            if (length + 1 < chosen_.size()) {
                Sample longer;
                for (size_t i = 0; i < kSampleWords; i++) {
                    longer.fixed[i] = sum.fixed[i] ^ next.fixed[i];
                    longer.random[i] = sum.random[i] ^ next.random[i];
                }
                extend(longer, length + 1, index + 1);
                continue;
            }
            int64_t excess = 0;
            for (size_t i = 0; i < kSampleWords; i++)
                excess +=
                    weight(sum.fixed[i] ^ next.fixed[i]) - weight(sum.random[i] ^ next.random[i]);
            if (std::abs(excess) > stands_out_) judge();
        }
    }

    // Tests the chosen XOR on all traces.
    void judge() {
        const Block *first = rows_[chosen_.front()], *last = rows_[chosen_.back()];
        if (chosen_.size() != 2) {
            sum_.assign(2 * blocks_, Block{});
            for (size_t term = 0; term + 1 < chosen_.size(); term++)
                for (size_t i = 0; i < 2 * blocks_; i++) sum_[i] ^= rows_[chosen_[term]][i];
            first = sum_.data();
        }
        const auto *a = reinterpret_cast<const uint64_t *>(first);
        const auto *b = reinterpret_cast<const uint64_t *>(last);
        int64_t excess = 0;
        for (size_t i = 0, half = blocks_ * kWordsPerBlock; i < half; i++)
            excess += weight(a[i] ^ b[i]) - weight(a[half + i] ^ b[half + i]);
        const double found = parity_evidence(excess, traces_, ln_tried_);
        if (found >= threshold_ && (leaking.empty() || chosen_.size() < leaking.size())) {
            evidence = found;
            leaking = chosen_;
        }
    }
};
