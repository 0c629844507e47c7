// What an instruction does, in terms that no instruction set owns.
#pragma once

#include <cstdint>
#include <optional>

#include "named.h"
#include "value.h"

enum class Flow : uint32_t {  // as in fantosoc/isa/instruction.py
    kUnknown,
    kPublic,
    kAdd,
    kSubtract,
    kMultiply,
    kMix,
    kDivide,
    kAnd,
    kOr,
    kNor,
    kXor,
    kShiftLeft,
    kShiftRight,
    kShiftSigned,
    kRotateLeft,
    kRotateRight,
    kEqual,
    kLess,
    kLessSigned,
    kLoad,
    kLoadSigned,
    kStore,
    kCacheLine,
    kJump,
    kCustom,
    kControl,
    kNamed,
};

enum class Meaning : uint32_t {  // likewise
    kPlain,
    kNegated,
    kQuotient,
    kSignedQuotient,
    kRemainder,
    kSignedRemainder,
    kHighProduct,
    kSignedHighProduct,
    kInverted,
    kFirstNamed,  // and so on through named::kAll
};

struct Operation {
    Flow flow;
    Meaning meaning = Meaning::kPlain;

    const Named *function() const {
        if (meaning < Meaning::kFirstNamed) return nullptr;
        return &named::kAll[uint32_t(meaning) - uint32_t(Meaning::kFirstNamed)];
    }
};

struct Effect {
    Flow flow;
    uint32_t a, b, immediate, width, branches, bypasses;
    Meaning meaning;

    Operation operation() const { return {flow, meaning}; }
};

// Nothing, for an operation that is not arithmetic or whose result is not known.
[[gnu::always_inline]] inline std::optional<uint32_t> evaluate(Operation operation, uint32_t a,
                                                               uint32_t b) {
    const bool negated = operation.meaning == Meaning::kNegated;
    if (const Named *function = operation.function(); function && function->compute)
        return function->compute(a, b);
    if (operation.meaning == Meaning::kInverted) b = ~b;
    const int64_t x = int32_t(a), y = int32_t(b);
    switch (operation.flow) {
        case Flow::kAdd: return a + b;
        case Flow::kSubtract: return a - b;
        case Flow::kMultiply: return a * b;
        case Flow::kAnd: return a & b;
        case Flow::kOr: return a | b;
        case Flow::kNor: return ~(a | b);
        case Flow::kXor: return a ^ b;
        case Flow::kShiftLeft: return a << (b & 31);
        case Flow::kShiftRight: return a >> (b & 31);
        case Flow::kShiftSigned: return uint32_t(x >> (b & 31));
        case Flow::kRotateLeft: return rotate_left(a, b);
        case Flow::kRotateRight: return rotate_left(a, -b);
        case Flow::kEqual: return (a == b) != negated;
        case Flow::kLess: return (a < b) != negated;
        case Flow::kLessSigned: return (x < y) != negated;
        default: break;
    }
    switch (operation.meaning) {
        case Meaning::kQuotient: return b ? a / b : kAllBits;
        case Meaning::kSignedQuotient: return b ? uint32_t(x / y) : kAllBits;
        case Meaning::kRemainder: return b ? a % b : a;
        case Meaning::kSignedRemainder: return b ? uint32_t(x % y) : a;
        case Meaning::kHighProduct: return uint32_t(uint64_t{a} * b >> 32);
        case Meaning::kSignedHighProduct: return uint32_t(x * y >> 32);
        default: return std::nullopt;
    }
}
