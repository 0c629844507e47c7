// A word in many imagined runs of one call, and the test of whether two words may follow each other.
//
// The runs are four sets of secrets, each under 64 sets of masks. A word is kept as the bits in
// which it differs from the first run, which is the one that the simulator made.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

constexpr size_t kSecrets = 4, kMasks = 64, kLanes = kSecrets * kMasks, kBits = 32;

inline size_t secret_of(size_t lane) { return lane % (2 * kSecrets) / 2; }

// One bit of a word, in every run.
struct Plane {
    uint64_t by_secret[kSecrets];
};

struct Planes {
    Plane bits[kBits];
    // Bits with one signature have the same mask. Their XOR is then the XOR of their `offsets`,
    // which has a bit for each set of secrets. Both are linear.
    uint64_t signatures[kBits];
    uint8_t offsets[kBits];

    void add(size_t bit, const Planes &from, size_t from_bit) {
        for (size_t secret = 0; secret < kSecrets; secret++)
            bits[bit].by_secret[secret] ^= from.bits[from_bit].by_secret[secret];
        signatures[bit] ^= from.signatures[from_bit];
        offsets[bit] ^= from.offsets[from_bit];
    }
};

class Lanes {
public:
    uint32_t flips[kLanes], varying;
    bool touches_secrets;                     // or else it was made of masks alone
    std::shared_ptr<const Lanes> factors[2];  // if it is the AND or the OR of two that overlap

    std::shared_ptr<const Lanes> resembles;   // if it is that word plus products, which are biased
    mutable std::optional<bool> leaks_alone;  // once that is known

    const Planes &planes() const {
        if (!planes_) slice();
        return *planes_;
    }

private:
    mutable std::unique_ptr<Planes> planes_;

    void slice() const {
        typedef uint32_t Row __attribute__((vector_size(sizeof(Plane))));
        Row rows[kBits];
        std::memcpy(rows, flips, sizeof rows);
        for (uint32_t apart = 16, low = 0xffff; apart; apart /= 2, low ^= low << apart)
            for (size_t row = 0; row < kBits; row = (row + apart + 1) & ~size_t{apart}) {
                const Row change = (rows[row] >> apart ^ rows[row + apart]) & low;
                rows[row + apart] ^= change;
                rows[row] ^= change << apart;
            }
        planes_ = std::make_unique<Planes>();
        std::memcpy(planes_->bits, rows, sizeof rows);
        for (size_t bit = 0; bit < kBits; bit++)
            for (const uint64_t runs : planes_->bits[bit].by_secret) {
                uint64_t &signature = planes_->signatures[bit];
                signature = (signature << 7 | signature >> 57) ^ runs ^ -(runs & 1);
                planes_->offsets[bit] = planes_->offsets[bit] << 1 | (runs & 1);
            }
    }
};

// Empty for a word that is the same in every run.
using Word = std::shared_ptr<const Lanes>;

// Tells whether a bit of one word and a bit of the other differ by a secret alone.
inline bool share_a_mask(const Planes &a, const Planes &b) {
    for (size_t i = 0; i < kBits; i++) {
        uint64_t found = 0;
        for (size_t j = 0; j < kBits; j++)
            found |= (a.signatures[i] == b.signatures[j]) & (a.offsets[i] != b.offsets[j]);
        if (found && a.signatures[i]) return true;
    }
    return false;
}

// Tells whether any XOR of the words' bits is a secret with no mask, by Gaussian elimination.
// A product counts as its factors.
inline bool masks_cancel(const Lanes &a, const Lanes &b) {
    constexpr size_t kAtOnce = 8;
    typedef uint64_t Some __attribute__((vector_size(8 * kAtOnce)));
    // A column for each bit: its runs under each set of secrets, and then its offsets.
    Some rows[kSecrets + 1][4 * kBits / kAtOnce];
    size_t count = 0;
    const auto at = [&](size_t row, size_t column) {
        return rows[row][column / kAtOnce][column % kAtOnce];
    };
    for (const Lanes *word : {&a, &b})
        for (const Lanes *part :
             {word->factors[0] ? word->factors[0].get() : word, word->factors[1].get()})
            for (size_t bit = 0; part && bit < kBits; bit++, count++) {
                const Planes &planes = part->planes();
                for (size_t row = 0; row < kSecrets; row++) {
                    const uint64_t runs = planes.bits[bit].by_secret[row];
                    rows[row][count / kAtOnce][count % kAtOnce] = runs ^ -(runs & 1);
                }
                rows[kSecrets][count / kAtOnce][count % kAtOnce] = planes.offsets[bit];
            }
    for (size_t column = 0; column < count; column++) {
        uint64_t pivot[kSecrets + 1];
        for (size_t row = 0; row <= kSecrets; row++) pivot[row] = at(row, column);
        const size_t lead =
            std::find_if(pivot, std::end(pivot), [](uint64_t x) { return x; }) - pivot;
        if (lead == kSecrets) return true;
        for (size_t some = column / kAtOnce; lead < kSecrets && some < count / kAtOnce; some++) {
            const Some is_set = -(rows[lead][some] >> __builtin_ctzll(pivot[lead]) & 1);
            for (size_t row = 0; row <= kSecrets; row++) rows[row][some] ^= pivot[row] & is_set;
        }
    }
    return false;
}

// Pearson's chi-squared test of whether the bits are set as often under each set of secrets.
inline bool follows_secrets(const Planes &word) {
    constexpr double kOneBitLimit = 40;  // which chance passes once in a hundred million
    double excess = 0, freedom = 0;
    for (size_t bit = 0; bit < kBits; bit++) {
        int64_t sum = 0, squares = 0;
        for (const uint64_t runs : word.bits[bit].by_secret) {
            const int64_t count = __builtin_popcountll(runs);
            sum += count, squares += count * count;
        }
        size_t copies = 0;  // a copy of a bit is no further evidence
        for (size_t other = 0; other < bit; other++)
            copies += word.signatures[other] == word.signatures[bit];
        if (!sum || sum == kLanes || (copies && word.signatures[bit])) continue;
        const int64_t spread = (int64_t{kSecrets} * squares - sum * sum) * int64_t{kLanes};
        const double statistic = double(spread) / double(sum * (int64_t{kLanes} - sum));
        if (statistic > kOneBitLimit) return true;
        excess += statistic - (kSecrets - 1);
        freedom += kSecrets - 1;
    }
    // Six deviations, and a margin for the long tail that few degrees of freedom have.
    return excess > 24 && (excess - 24) * (excess - 24) > 6 * 6 * 2 * freedom;
}

// Tells whether the mean or the variance of the words' Hamming distance may depend on the secrets.
// Words with a mask in common count wherever it lies, since shifters and byte lanes move bits.
// So do products of such words, whose bias may be too small to see here.
inline bool conflict(const Lanes *a, const Lanes *b) {
    if (!a) std::swap(a, b);
    if (a == b || !(a->touches_secrets || (b && b->touches_secrets))) return false;
    Planes sum = a->planes();
    for (const Lanes *x : {a, a->resembles.get()})
        for (const Lanes *y : {b, b ? b->resembles.get() : b})
            if (x && y && share_a_mask(x->planes(), y->planes())) return true;
    if (b && (a->factors[0] || b->factors[0]) && masks_cancel(*a, *b)) return true;
    for (size_t bit = 0; b && bit < kBits; bit++) sum.add(bit, b->planes(), bit);
    if (follows_secrets(sum) || share_a_mask(sum, sum)) return true;
    // A mask of one bit, spread over a word, hides the mean but not the variance.
    for (size_t bit = kBits; bit--;) sum.add(bit, sum, 0);
    return follows_secrets(sum);
}

inline bool leaks_alone(const Lanes *word) {
    if (word && !word->leaks_alone) word->leaks_alone = conflict(word, nullptr);
    return word && *word->leaks_alone;
}

// Tells whether three or four of these words, XORed bit for bit, depend on the secrets.
inline bool cancel_together(const std::array<const Lanes *, 4> &words) {
    static const Planes kConstant{};
    const Planes *planes[4];
    unsigned products = 0, absent = 0;
    for (size_t i = 0; i < 4; i++) {
        planes[i] = words[i] ? &words[i]->planes() : &kConstant;
        products |= (words[i] && words[i]->factors[0]) << i;
        absent |= !words[i] << i;
    }
    for (const unsigned subset : {7, 11, 13, 14, 15}) {
        if (subset & absent) continue;
        uint64_t unmasked = 0;
        for (size_t bit = 0; bit < kBits; bit++) {
            uint64_t signature = 0, offsets = 0;
            for (size_t i = 0; i < 4; i++)
                if (subset >> i & 1)
                    signature ^= planes[i]->signatures[bit], offsets ^= planes[i]->offsets[bit];
            unmasked |= signature ? 0 : offsets;
        }
        if (unmasked) return true;
        if (!(subset & products)) continue;  // only a product is biased
        Planes sum{};
        for (size_t i = 0; i < 4; i++)
            for (size_t bit = 0; subset >> i & 1 && bit < kBits; bit++)
                sum.add(bit, *planes[i], bit);
        if (follows_secrets(sum)) return true;
    }
    return false;
}
