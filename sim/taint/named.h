// The functions of RISC-V's extensions for bit manipulation and cryptography, by name: what each
// computes, and which bits of its result a secret can change.
#pragma once

#include <cstdint>
#include <iterator>

#include "value.h"

struct Named {
    enum Kind {
        kLinear,  // each bit is an XOR of operands' bits
        kSignExtension,
        kZeroExtension,
        kLeadingZeros,
        kTrailingZeros,
        kOnes,
        kNonzeroBytes,
        kMinimum,
        kMaximum,
        kCarrylessProduct,
        kLookUp,
        kAesByte,  // its result is not computed here
    };
    const char *name;
    Kind kind;
    uint32_t (*compute)(uint32_t a, uint32_t b);
    // The bits kept by an extension, looked up at once, or changed by an AES byte; or the place at
    // which a product is cut; or whether a comparison is signed.
    unsigned detail = 0;
};

namespace named {

using Word = uint32_t;

inline Word rotate(Word x, unsigned by) { return rotate_left(x, 32 - by); }
inline Word funnel(Word high, Word low, unsigned by) { return low >> by | high << (32 - by); }
inline Word leading_zeros(Word x) { return x ? __builtin_clz(x) : 32; }

template <typename Source> Word gathered(Word x, Source source) {
    Word result = 0;
    for (unsigned i = 0; i < 32; i++) result |= (x >> source(i) & 1) << i;
    return result;
}

inline Word nonzero_bytes(Word x, Word = 0) {
    Word result = 0;
    for (Word byte = 0xff; byte; byte <<= 8) result |= x & byte ? byte : 0;
    return result;
}

inline uint64_t carryless(Word a, Word b) {
    uint64_t product = 0;
    for (unsigned i = 0; i < 32; i++) product ^= uint64_t{b >> i & 1 ? a : 0} << i;
    return product;
}

inline Word entry(Word table, Word index, unsigned width) {
    return index < 32 / width ? table >> index * width & low_bits(width) : 0;
}

template <unsigned width> Word look_up(Word table, Word indices) {
    Word result = 0;
    for (unsigned at = 0; at < 32; at += width)
        result |= entry(table, indices >> at & low_bits(width), width) << at;
    return result;
}

#define OF(result) []([[maybe_unused]] Word a, [[maybe_unused]] Word b) { return Word(result); }
#define GATHERS(source) OF(gathered(a, [](unsigned i) { return source; }))

inline const Named kAll[] = {
    {"rev8", Named::kLinear, OF(__builtin_bswap32(a))},
    {"brev8", Named::kLinear, GATHERS(i ^ 7)},
    {"zip", Named::kLinear, GATHERS(i / 2 + i % 2 * 16)},
    {"unzip", Named::kLinear, GATHERS(i % 16 * 2 + i / 16)},
    {"pack", Named::kLinear, OF((a & 0xffff) | b << 16)},
    {"packh", Named::kLinear, OF((a & 0xff) | (b & 0xff) << 8)},
    {"sext.b", Named::kSignExtension, OF(int8_t(a)), 8},
    {"sext.h", Named::kSignExtension, OF(int16_t(a)), 16},
    {"zext.h", Named::kZeroExtension, OF(a & 0xffff), 16},
    {"clz", Named::kLeadingZeros, OF(leading_zeros(a))},
    {"ctz", Named::kTrailingZeros, OF(trailing_zeros(a))},
    {"cpop", Named::kOnes, OF(__builtin_popcount(a))},
    {"orc.b", Named::kNonzeroBytes, nonzero_bytes},
    {"minu", Named::kMinimum, OF(std::min(a, b))},
    {"maxu", Named::kMaximum, OF(std::max(a, b))},
    {"min", Named::kMinimum, OF(std::min(int32_t(a), int32_t(b))), true},
    {"max", Named::kMaximum, OF(std::max(int32_t(a), int32_t(b))), true},
    {"clmul", Named::kCarrylessProduct, OF(carryless(a, b)), 0},
    {"clmulh", Named::kCarrylessProduct, OF(carryless(a, b) >> 32), 32},
    {"xperm4", Named::kLookUp, look_up<4>, 4},
    {"xperm8", Named::kLookUp, look_up<8>, 8},
    {"aes32esi", Named::kAesByte, nullptr, 8},
    {"aes32dsi", Named::kAesByte, nullptr, 8},
    {"aes32esmi", Named::kAesByte, nullptr, 32},
    {"aes32dsmi", Named::kAesByte, nullptr, 32},
    {"sha256sum0", Named::kLinear, OF(rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22))},
    {"sha256sum1", Named::kLinear, OF(rotate(a, 6) ^ rotate(a, 11) ^ rotate(a, 25))},
    {"sha256sig0", Named::kLinear, OF(rotate(a, 7) ^ rotate(a, 18) ^ a >> 3)},
    {"sha256sig1", Named::kLinear, OF(rotate(a, 17) ^ rotate(a, 19) ^ a >> 10)},
    {"sha512sum0r", Named::kLinear, OF(funnel(b, a, 28) ^ funnel(a, b, 2) ^ funnel(a, b, 7))},
    {"sha512sum1r", Named::kLinear, OF(funnel(b, a, 14) ^ funnel(b, a, 18) ^ funnel(a, b, 9))},
    {"sha512sig0l", Named::kLinear, OF(funnel(b, a, 1) ^ funnel(b, a, 8) ^ funnel(b, a, 7))},
    {"sha512sig0h", Named::kLinear, OF(funnel(b, a, 1) ^ funnel(b, a, 8) ^ a >> 7)},
    {"sha512sig1l", Named::kLinear, OF(funnel(b, a, 19) ^ funnel(a, b, 29) ^ funnel(b, a, 6))},
    {"sha512sig1h", Named::kLinear, OF(funnel(b, a, 19) ^ funnel(a, b, 29) ^ a >> 6)},
};

#undef OF
#undef GATHERS

inline Word linear_secret(const Named &function, const Value &a, const Value &b) {
    Word secret = 0;
    for (Word bit = 1; bit; bit <<= 1) {
        if (a.secret & bit) secret |= function.compute(bit, 0);
        if (b.secret & bit) secret |= function.compute(0, bit);
    }
    return secret;
}

inline Value unsigned_extreme(const Value &a, const Value &b, bool is_minimum) {
    if (!less_is_secret(a, b) || !less_is_secret(b, a)) {
        const bool a_is_lower = a.high <= b.low;
        return a_is_lower == is_minimum ? a : b;
    }
    const auto pick = [=](Word x, Word y) { return is_minimum ? std::min(x, y) : std::max(x, y); };
    return Value(pick(a.bits, b.bits), a.secret | b.secret | (a.bits ^ b.bits))
        .within(pick(a.low, b.low), pick(a.high, b.high));
}

inline uint64_t product_secret(const Value &a, const Value &b) {
    uint64_t secret = 0;
    for (unsigned i = 0; i < 32; i++) {
        if (b.maybe_ones() >> i & 1) secret |= uint64_t{a.secret} << i;
        if (b.secret >> i & 1) secret |= uint64_t{a.maybe_ones()} << i;
    }
    return secret;
}

inline Word look_up_secret(const Value &table, const Value &indices, unsigned width) {
    Word secret = 0;
    for (unsigned at = 0; at < 32; at += width) {
        const Word index = indices.bits >> at & low_bits(width);
        const Word varying = indices.secret >> at & low_bits(width);
        const Word actual = entry(table.bits, index, width);
        Word differing = (index | varying) < 32 / width ? 0 : actual;  // from the zero outside
        for (Word other = 0; other < 32 / width; other++)
            if (!((other ^ index) & ~varying))
                differing |=
                    entry(table.secret, other, width) | (entry(table.bits, other, width) ^ actual);
        secret |= differing << at;
    }
    return secret;
}

// `observed` is the CPU's result, and `byte` the one of b that an AES instruction takes.
inline Value follow(const Named &function, const Value &a, const Value &b, unsigned byte,
                    Word observed) {
    const Word bits = function.compute ? function.compute(a.bits, b.bits) : observed;
    if (!a.secret && !b.secret) return Value(bits);
    const unsigned detail = function.detail;
    const auto between = [&](Word least, Word most) {
        return Value(bits, kAllBits).within(function.compute(least, 0), function.compute(most, 0));
    };
    switch (function.kind) {
        case Named::kLinear: return Value(bits, linear_secret(function, a, b));
        case Named::kSignExtension:  // as two shifts, which keep track of a counter
            return shift_right(shift_left(a, Value(32 - detail)), Value(32 - detail), true);
        case Named::kZeroExtension: return bit_and(a, Value(low_bits(detail)));
        case Named::kLeadingZeros: return between(a.high, a.low);
        case Named::kTrailingZeros: return between(a.maybe_ones(), a.sure_ones());
        case Named::kOnes: return between(a.sure_ones(), a.maybe_ones());
        case Named::kNonzeroBytes:
            return Value(bits, nonzero_bytes(a.secret) & ~nonzero_bytes(a.sure_ones()));
        case Named::kMinimum:
        case Named::kMaximum: {
            const bool is_minimum = function.kind == Named::kMinimum;
            return detail ? biased(unsigned_extreme(biased(a), biased(b), is_minimum))
                          : unsigned_extreme(a, b, is_minimum);
        }
        case Named::kCarrylessProduct: return Value(bits, Word(product_secret(a, b) >> detail));
        case Named::kLookUp: return Value(bits, look_up_secret(a, b, detail));
        case Named::kAesByte: break;
    }
    const Word fed = b.secret >> 8 * byte & 0xff ? rotate_left(low_bits(detail), 8 * byte) : 0;
    return Value(bits, a.secret | fed);
}

}  // namespace named
