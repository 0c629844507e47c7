// A word with a mask of its secret bits, and how each operation moves that mask.
// Every rule is sound: a bit that it leaves public is the same for all secrets.
#pragma once

#include <algorithm>
#include <cstdint>

constexpr uint32_t kAllBits = ~0u, kSignBit = 1u << 31;

// All bits from the highest set one down.
inline uint32_t fill_down(uint32_t bits) { return bits ? kAllBits >> __builtin_clz(bits) : 0; }
inline unsigned trailing_zeros(uint32_t bits) { return bits ? __builtin_ctz(bits) : 32; }
inline uint32_t rotate_left(uint32_t bits, unsigned by) {
    return bits << (by & 31) | bits >> (-by & 31);
}

struct Value {
    uint32_t bits = 0;    // in this run
    uint32_t secret = 0;  // those that another secret may change
    // Its unsigned bounds over all secrets. A mask alone would lose a table's ends to the carries.
    uint32_t low = 0, high = 0;
    // Values with the same origin, other than 0, differ by a public number. Compilers count loops
    // with such pairs, as in `for (sum = key; sum != key + 32 * delta; sum += delta)`.
    uint64_t origin = 0;

    Value() = default;
    explicit Value(uint32_t bits, uint32_t secret = 0)
        : bits(bits), secret(secret), low(bits & ~secret), high(bits | secret) {}

    Value &within(uint32_t least, uint32_t most) {
        low = std::max(low, least);
        high = std::min(high, most);
        secret &= fill_down(low ^ high);
        return *this;
    }
    uint32_t maybe_ones() const { return bits | secret; }
    uint32_t sure_ones() const { return bits & ~secret; }
    bool can_be(uint32_t other) const { return !((other ^ bits) & ~secret); }
};

inline bool related(const Value &a, const Value &b) { return a.origin && a.origin == b.origin; }

inline Value add(const Value &a, const Value &b) {
    // The carries lie between those of the smallest operands and those of the largest.
    const uint32_t carries = (a.sure_ones() + b.sure_ones()) ^ (a.maybe_ones() + b.maybe_ones());
    Value sum(a.bits + b.bits, a.secret | b.secret | carries);
    const uint64_t least = uint64_t{a.low} + b.low, most = uint64_t{a.high} + b.high;
    if (least >> 32 == most >> 32) sum.within(uint32_t(least), uint32_t(most));
    sum.origin = !b.secret ? a.origin : !a.secret ? b.origin : 0;
    return sum;
}

inline Value subtract(const Value &a, const Value &b) {
    if (related(a, b)) return Value(a.bits - b.bits);
    const uint32_t borrows = (a.sure_ones() - b.maybe_ones()) ^ (a.maybe_ones() - b.sure_ones());
    Value difference(a.bits - b.bits, a.secret | b.secret | borrows);
    if (a.low >= b.high || a.high < b.low) difference.within(a.low - b.high, a.high - b.low);
    difference.origin = b.secret ? 0 : a.origin;
    return difference;
}

inline Value multiply(const Value &a, const Value &b) {
    const unsigned public_bits =
        std::min(trailing_zeros(a.secret) + trailing_zeros(b.maybe_ones()),
                 trailing_zeros(b.secret) + trailing_zeros(a.maybe_ones()));
    Value product(a.bits * b.bits, public_bits < 32 ? kAllBits << public_bits : 0);
    if (uint64_t{a.high} * b.high <= kAllBits) product.within(a.low * b.low, a.high * b.high);
    return product;
}

inline Value bit_and(const Value &a, const Value &b) {
    return Value(a.bits & b.bits, (a.secret | b.secret) & a.maybe_ones() & b.maybe_ones());
}

inline Value bit_or(const Value &a, const Value &b) {
    return Value(a.bits | b.bits, (a.secret | b.secret) & ~a.sure_ones() & ~b.sure_ones());
}

inline Value bit_not(const Value &a) { return Value(~a.bits, a.secret); }

inline Value bit_xor(const Value &a, const Value &b) {
    return Value(a.bits ^ b.bits, related(a, b) && a.bits == b.bits ? 0 : a.secret | b.secret);
}

// `move` shifts or rotates a word by a number of places.
template <typename Move> Value shift(const Value &a, const Value &places, Move move) {
    const uint32_t bits = move(a.bits, places.bits & 31);
    if (!(places.secret & 31)) return Value(bits, move(a.secret, places.bits & 31));
    uint32_t secret = 0;
    for (uint32_t by = 0; by < 32; by++)
        if (!((by ^ places.bits) & ~places.secret & 31))
            secret |= move(a.secret, by) | (move(a.bits, by) ^ bits);
    return Value(bits, secret);
}

// Whether the outcome of a comparison is secret.
inline bool equal_is_secret(const Value &a, const Value &b) {
    const uint32_t secret = a.secret | b.secret;
    return secret && !related(a, b) && !((a.bits ^ b.bits) & ~secret) && a.low <= b.high &&
           b.low <= a.high;
}

inline bool less_is_secret(const Value &a, const Value &b) {
    return a.high >= b.low && a.low < b.high;
}

// Orders signed numbers as unsigned ones.
inline Value biased(const Value &a) {
    Value result(a.bits ^ kSignBit, a.secret);
    return a.secret & kSignBit ? result : result.within(a.low ^ kSignBit, a.high ^ kSignBit);
}
