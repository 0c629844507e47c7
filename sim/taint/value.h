// A word with a mask of its secret bits, and how each operation moves that mask.
// Every rule is sound: a bit that it leaves public is the same for all secrets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

constexpr uint32_t kAllBits = ~0u, kSignBit = 1u << 31;

// All bits from the highest set one down.
inline uint32_t fill_down(uint32_t bits) { return bits ? kAllBits >> __builtin_clz(bits) : 0; }
inline unsigned trailing_zeros(uint32_t bits) { return bits ? __builtin_ctz(bits) : 32; }
inline uint32_t rotate_left(uint32_t bits, unsigned by) {
    return bits << (by & 31) | bits >> (-by & 31);
}

inline uint32_t low_bits(unsigned count) { return count < 32 ? (1u << count) - 1 : kAllBits; }

// The low `width` bits of a value are `scale` times one secret, plus a public number. Compilers
// count loops with such values: `for (i = 0; i < 16; i++) use(i - x)` runs from -x to 16 - x.
struct Affine {
    uint64_t origin = 0;  // names the secret; 0 if there is no such relation
    uint32_t scale = 0;
    uint8_t width = 0;
    bool sign_extended = false;  // the other bits are copies of the highest of these

    Affine times(uint32_t factor) const {
        return {origin, scale * factor, uint8_t(std::min(32u, width + trailing_zeros(factor)))};
    }
    bool shares_origin(const Affine &other) const { return origin && origin == other.origin; }
};

// The second colour: an attacker can steer the value. See expressions.h.
struct Symbol {
    enum : uint8_t {
        kSteered = 1,      // by a length, an alignment, or data
        kData = 2,         // by the bytes of a public input, or by a declassified value
        kInexact = 4,      // its expression holds a constant that could in truth change
        kHidesSecret = 8,  // it is public only since a steered mask has kept a secret out
    };
    uint32_t node = 0;  // its expression, if it has one
    uint8_t flags = 0;
};

struct Value {
    uint32_t bits = 0;    // in this run
    uint32_t secret = 0;  // those that another secret may change
    // Its unsigned bounds over all secrets. A mask alone would lose a table's ends to the carries.
    uint32_t low = 0, high = 0;
    Affine whole, narrow;  // of all 32 bits, and of what an earlier truncation left
    Symbol symbol;

    Value() = default;
    explicit Value(uint32_t bits, uint32_t secret = 0)
        : bits(bits), secret(secret), low(bits & ~secret), high(bits | secret) {}

    Value &within(uint32_t least, uint32_t most) {
        low = std::max(low, least);
        high = std::min(high, most);
        secret &= fill_down(low ^ high);
        return *this;
    }
    void make_public(uint32_t mask) {
        secret &= ~mask;
        within(sure_ones(), maybe_ones());
    }
    void follow(const Value &source, uint32_t factor) {
        whole = source.whole.times(factor);
        narrow = source.narrow.times(factor);
    }
    uint32_t maybe_ones() const { return bits | secret; }
    uint32_t sure_ones() const { return bits & ~secret; }
    bool can_be(uint32_t other) const { return !((other ^ bits) & ~secret); }
};

// Whether they differ by a public number.
inline bool related(const Value &a, const Value &b) {
    return a.whole.shares_origin(b.whole) && a.whole.scale == b.whole.scale;
}

// `sum` is a + sign * b. Where the secret cancels, its low bits are public.
inline void relate(Value &sum, const Value &a, const Value &b, uint32_t sign) {
    if (!b.secret) return sum.follow(a, 1);
    if (!a.secret) return sum.follow(b, sign);
    for (const Affine *x : {&a.whole, &a.narrow}) {
        for (const Affine *y : {&b.whole, &b.narrow}) {
            if (!x->shares_origin(*y)) continue;
            const Affine both{x->origin, x->scale + sign * y->scale, std::min(x->width, y->width)};
            sum.make_public(low_bits(std::min<unsigned>(both.width, trailing_zeros(both.scale))));
            (both.width == 32 ? sum.whole : sum.narrow) = both;
        }
    }
}

inline Value add(const Value &a, const Value &b) {
    if (!b.maybe_ones()) return a;
    if (!(a.secret | b.secret)) return Value(a.bits + b.bits);  // as for most addresses
    // The carries lie between those of the smallest operands and those of the largest.
    const uint32_t carries = (a.sure_ones() + b.sure_ones()) ^ (a.maybe_ones() + b.maybe_ones());
    Value sum(a.bits + b.bits, a.secret | b.secret | carries);
    const uint64_t least = uint64_t{a.low} + b.low, most = uint64_t{a.high} + b.high;
    if (least >> 32 == most >> 32) sum.within(uint32_t(least), uint32_t(most));
    relate(sum, a, b, 1);
    return sum;
}

inline Value subtract(const Value &a, const Value &b) {
    const uint32_t borrows = (a.sure_ones() - b.maybe_ones()) ^ (a.maybe_ones() - b.sure_ones());
    Value difference(a.bits - b.bits, a.secret | b.secret | borrows);
    if (a.low >= b.high || a.high < b.low) difference.within(a.low - b.high, a.high - b.low);
    relate(difference, a, b, kAllBits);
    return difference;
}

inline Value multiply(const Value &a, const Value &b) {
    const unsigned public_bits =
        std::min(trailing_zeros(a.secret) + trailing_zeros(b.maybe_ones()),
                 trailing_zeros(b.secret) + trailing_zeros(a.maybe_ones()));
    Value product(a.bits * b.bits, public_bits < 32 ? kAllBits << public_bits : 0);
    if (uint64_t{a.high} * b.high <= kAllBits) product.within(a.low * b.low, a.high * b.high);
    if (!b.secret) product.follow(a, b.bits);
    if (!a.secret) product.follow(b, a.bits);
    return product;
}

inline Value bit_and(const Value &a, const Value &b) {
    if (!a.secret && b.secret) return bit_and(b, a);
    Value result(a.bits & b.bits, (a.secret | b.secret) & a.maybe_ones() & b.maybe_ones());
    if (b.secret) return result;
    if (!(a.maybe_ones() & ~b.bits)) return a;
    const unsigned kept = trailing_zeros(~b.bits);
    const Affine &source = a.narrow.origin && a.narrow.width >= kept ? a.narrow : a.whole;
    if (kept) result.narrow = {source.origin, source.scale, uint8_t(kept)};
    return result;
}

inline Value bit_or(const Value &a, const Value &b) {
    if (!b.maybe_ones()) return a;
    if (!a.maybe_ones()) return b;
    return Value(a.bits | b.bits, (a.secret | b.secret) & ~a.sure_ones() & ~b.sure_ones());
}

inline Value bit_not(const Value &a) {
    Value result(~a.bits, a.secret);
    result.follow(a, kAllBits);
    return result;
}

inline Value bit_xor(const Value &a, const Value &b) {
    if (b.sure_ones() == kAllBits) return bit_not(a);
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

inline Value shift_left(const Value &a, const Value &places) {
    Value result = shift(a, places, [](uint32_t x, unsigned by) { return x << by; });
    if (!(places.secret & 31)) result.follow(a, 1u << (places.bits & 31));
    return result;
}

// After a shift to the left, this is how a compiler truncates to 16 bits.
inline Value shift_right(const Value &a, const Value &places, bool is_signed) {
    Value result = shift(a, places, [is_signed](uint32_t x, unsigned by) {
        return is_signed ? uint32_t(int32_t(x) >> by) : x >> by;
    });
    const unsigned by = places.bits & 31;
    for (const Affine *x : {&a.whole, &a.narrow})
        if (!(places.secret & 31) && x->origin && x->width > by && trailing_zeros(x->scale) >= by)
            result.narrow = {x->origin, x->scale >> by, uint8_t(x->width - by),
                             is_signed && x->width == 32};
    return result;
}

// Whether the secret that both follow cannot change whether they are equal.
inline bool move_together(const Value &a, const Value &b) {
    for (const Affine *x : {&a.whole, &a.narrow}) {
        for (const Affine *y : {&b.whole, &b.narrow}) {
            const uint32_t low = low_bits(std::min(x->width, y->width));
            if (!x->shares_origin(*y) || (x->scale - y->scale) & low) continue;
            if ((a.bits ^ b.bits) & low || !((a.secret | b.secret) & ~low)) return true;
            if (x->sign_extended && y->sign_extended && x->width == y->width) return true;
        }
    }
    return false;
}

// Whether the outcome of a comparison is secret.
inline bool equal_is_secret(const Value &a, const Value &b) {
    const uint32_t secret = a.secret | b.secret;
    return secret && !move_together(a, b) && !((a.bits ^ b.bits) & ~secret) && a.low <= b.high &&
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
