// Linear algebra on rows, by way of short sketches of them.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "lanes.h"

// A linear hash of each class of a row. Rows that XOR to 0 have sketches that do, and other rows
// almost never have, even if they differ in a single trace.
struct Sketch {
    static constexpr size_t kClassWords = 16, kWords = 2 * kClassWords;
    static constexpr size_t kMostRank = 64 * kClassWords - 128;  // that one class can tell apart

    alignas(64) std::array<uint64_t, kWords> words{};  // of the fixed class, then the random one

    Sketch() = default;

    Sketch(const Block *row, size_t blocks) {
        for (size_t group = 0; group < 2; group++) {
            for (size_t block = 0; block < blocks; block++) {
                uint64_t bits[8], *hash = &words[group * kClassWords + block % 2 * 8];
                std::memcpy(bits, row++, sizeof bits);
                for (size_t i = 0; i < 8; i++) {  // Marsaglia's xorshift, which has full period
                    hash[i] ^= hash[i] << 13;
                    hash[i] ^= hash[i] >> 7;
                    hash[i] ^= hash[i] << 17 ^ bits[i];
                }
            }
        }
    }

    bool has(size_t bit) const { return words[bit / 64] >> bit % 64 & 1; }
    void set(size_t bit) { words[bit / 64] |= uint64_t{1} << bit % 64; }

    uint64_t fingerprint() const {
        uint64_t hash = 0;
        for (uint64_t word : words) {
            hash = (hash ^ word) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 29;
        }
        return hash;
    }
};

// Gaussian elimination, with its pivots in the first `words` of each sketch.
class Span {
public:
    void clear(size_t words) {
        words_ = words;
        basis_.clear();
        pivots_.clear();
    }

    // Whether it is new. If not, `sketch` keeps what the elimination left in its other words.
    bool add(Sketch &sketch) {
        for (size_t i = 0; i < basis_.size(); i++) {
            const uint64_t taken = -uint64_t{sketch.has(pivots_[i])};
            for (size_t w = 0; w < Sketch::kWords; w++)
                sketch.words[w] ^= basis_[i].words[w] & taken;
        }
        for (size_t w = 0; w < words_; w++) {
            if (!sketch.words[w]) continue;
            basis_.push_back(sketch);
            pivots_.push_back(64 * w + __builtin_ctzll(sketch.words[w]));
            return true;
        }
        return false;
    }

private:
    size_t words_ = 0;
    std::vector<Sketch> basis_;
    std::vector<size_t> pivots_;
};
