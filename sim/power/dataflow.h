// The graph of all that an SoC computes from its mailbox. What is the same for every input is
// folded away, bit by bit, so the pipeline's multiplexers leave no trace in it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

// On the unsigned 64-bit numbers a and b. A shift by 64 or more gives zero.
enum class Op : uint8_t {
    And,
    Or,
    Xor,
    Add,
    Multiply,
    Distance,  // Hamming distance
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Reverse,  // the order of the low 32 bits of a, as a shifter does; b is zero

    // Leaves.
    Input,    // a byte of the mailbox
    Unknown,  // read at an address that depends on the mailbox
};

// The run cannot be replayed, for the reason given.
struct NoReplay : std::runtime_error {
    using std::runtime_error::runtime_error;
};

constexpr char kDependsOnData[] = "its timing or its path may depend on the data";

struct Value {
    uint64_t ones;  // the bits that are set for every input
    uint32_t node;  // 0 for a constant
};

struct Node {
    Op op;
    uint32_t a, b;  // 0 stands for `constant`
    uint64_t constant;
    uint64_t ones, varying;
};

constexpr uint64_t kAll = ~uint64_t{0};

inline uint64_t up_to_highest(uint64_t bits) { return bits ? kAll >> __builtin_clzll(bits) : 0; }
inline uint64_t from_lowest(uint64_t bits) { return bits | -bits; }

inline uint32_t reversed(uint32_t word) {
    word = (word & 0x55555555) << 1 | (word >> 1 & 0x55555555);
    word = (word & 0x33333333) << 2 | (word >> 2 & 0x33333333);
    return __builtin_bswap32((word & 0x0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f));
}

__attribute__((always_inline)) inline uint64_t compute(Op op, uint64_t a, uint64_t b) {
    switch (op) {
        case Op::And: return a & b;
        case Op::Or: return a | b;
        case Op::Xor: return a ^ b;
        case Op::Add: return a + b;
        case Op::Multiply: return a * b;
        case Op::Distance: return __builtin_popcountll(a ^ b);
        case Op::Subtract: return a - b;
        case Op::ShiftLeft: return b < 64 ? a << b : 0;
        case Op::ShiftRight: return b < 64 ? a >> b : 0;
        case Op::Reverse: return reversed(a);
        default: return a < b;
    }
}

// Most nodes are never used, such as the multiplier's during an XOR. So new ones are merely
// appended, and `collect` drops, simplifies and merges them.
class Dataflow {
public:
    std::vector<Node> nodes{Node{}};

    uint64_t varying(Value value) const { return nodes[value.node].varying; }
    // The bits that may be set; also the largest value.
    uint64_t possible(Value value) const { return value.ones | varying(value); }
    Value operand(const Node &node, uint32_t which) const {
        return {which ? nodes[which].ones : node.constant, which};
    }

    Value leaf(Op op, uint64_t number, uint64_t bits) {
        return append({op, 0, 0, number, 0, bits});
    }

    __attribute__((always_inline)) Value apply(Op op, Value a, Value b) {
        return a.node | b.node ? symbolic(op, a, b) : Value{compute(op, a.ones, b.ones), 0};
    }

    Value truth(Value value) { return possible(value) > 1 ? apply(Op::Less, {}, value) : value; }

    Value select(Value condition, Value a, Value b) {
        const Value mask = apply(Op::Subtract, {}, truth(condition));
        return apply(Op::Xor, b, apply(Op::And, apply(Op::Xor, a, b), mask));
    }

    // `for_each_root` calls its argument on every value that is still held.
    template <typename Roots> void collect(Roots for_each_root) {
        const uint32_t first = kept_;
        std::vector<uint32_t> ranks(nodes.size() - first);  // of those in use, counted from 1
        const auto use = [&](uint32_t node) {
            if (node >= first) ranks[node - first] = 1;
        };
        for_each_root([&](Value &value) { use(value.node); });
        std::vector<Node> young{Node{}};  // the latest first
        for (size_t i = ranks.size(); i--;) {
            if (!ranks[i]) continue;
            ranks[i] = young.size();
            young.push_back(nodes[first + i]);
            use(young.back().a), use(young.back().b);
        }

        nodes.resize(first);
        std::vector<Value> moved(young.size());
        const auto find = [&](const Node &node, uint32_t which) {
            return which >= first ? moved[ranks[which - first]] : operand(node, which);
        };
        merging_ = true;
        for (size_t i = young.size(); --i;) {
            const Node &node = young[i];
            moved[i] = node.a | node.b
                           ? as_slice(apply(node.op, find(node, node.a), find(node, node.b)))
                           : append(node);
        }
        merging_ = false;
        for_each_root([&](Value &value) {
            if (value.node >= first) value = moved[ranks[value.node - first]];
        });
        kept_ = nodes.size();
        if (kept_ - part_start_ > kMaxNodes)
            throw NoReplay("it computes too much to hold in memory");
    }

    // Collects all the nodes since the last call of this, and so drops that part's samples. Later
    // nodes read no earlier ones but these roots.
    template <typename Roots> void end_part(Roots for_each_root) {
        std::fill(recent_.begin(), recent_.end(), Recent{});
        kept_ = part_start_;
        collect(for_each_root);
        part_start_ = kept_;
        std::fill(recent_.begin(), recent_.end(), Recent{});
    }

    // Tells for each node whether it reads any byte of the mailbox from `first_byte` on.
    std::vector<bool> reading(size_t first_byte) const {
        std::vector<bool> reads(nodes.size());
        for (size_t i = 1; i < nodes.size(); i++)
            reads[i] = reads[nodes[i].a] || reads[nodes[i].b] || nodes[i].op == Op::Unknown ||
                       (nodes[i].op == Op::Input && nodes[i].constant >= first_byte);
        return reads;
    }

private:
    static constexpr size_t kMaxNodes = 24'000'000;

    uint32_t kept_ = 1, part_start_ = 1;
    bool merging_ = false;
    // A cache of recent nodes by their hash. A miss costs only a duplicate.
    struct Recent {
        uint32_t node, tag;
    };
    std::vector<Recent> recent_ = std::vector<Recent>(1 << 16);

    __attribute__((always_inline)) Value append(const Node &node) {
        nodes.push_back(node);
        return {node.ones, static_cast<uint32_t>(nodes.size() - 1)};
    }

    __attribute__((noinline)) Value merge(const Node &node) {
        uint64_t hash = static_cast<uint64_t>(node.op);
        for (const uint64_t part : {node.constant, uint64_t{node.a} << 32 | node.b})
            hash = (hash ^ hash >> 32 ^ part) * 0x9e3779b97f4a7c15;
        Recent &known = recent_[hash >> 48];
        const Node &old = nodes[known.node];
        if (const uint32_t tag = hash >> 16;
            known.tag != tag || std::tie(old.op, old.a, old.b, old.constant) !=
                                    std::tie(node.op, node.a, node.b, node.constant))
            known = {append(node).node, tag};
        return {node.ones, known.node};
    }

    __attribute__((always_inline)) Value symbolic(Op op, Value a, Value b) {
        if (op <= Op::Distance && a.node < b.node) std::swap(a, b);
        if (a.node == b.node) {
            if (op == Op::And || op == Op::Or) return a;
            if (op == Op::Xor || op == Op::Distance || op == Op::Subtract) return {};
        }
        if (!b.node) {
            if (op == Op::And && !(possible(a) & ~b.ones)) return a;
            if (op == Op::Multiply && !b.ones) return {};
            if (!b.ones && op != Op::And && op != Op::Distance && op < Op::Less) return a;
        }
        const uint64_t varies = varying_bits(op, a, b);
        const uint64_t ones = compute(op, a.ones, b.ones) & ~varies;
        if (!varies) return {ones, 0};
        const uint64_t constant = !a.node ? a.ones : !b.node ? b.ones : 0;
        if (merging_) return merge({op, a.node, b.node, constant, ones, varies});
        return append({op, a.node, b.node, constant, ones, varies});
    }

    __attribute__((always_inline)) uint64_t varying_bits(Op op, Value a, Value b) const {
        const uint64_t either = varying(a) | varying(b);
        uint64_t largest;
        switch (op) {
            case Op::And: return either & possible(a) & possible(b);
            case Op::Or: return either & ~(a.ones | b.ones);
            case Op::Xor: return either;
            case Op::Add:
                if (__builtin_add_overflow(possible(a), possible(b), &largest)) largest = kAll;
                return from_lowest(either) & up_to_highest(largest);
            case Op::Multiply:
                if (__builtin_mul_overflow(possible(a), possible(b), &largest)) largest = kAll;
                return up_to_highest(largest);
            case Op::Distance:
                return up_to_highest(__builtin_popcountll(possible(a) | possible(b)));
            case Op::Subtract: return from_lowest(either);
            case Op::ShiftLeft:
                return b.node ? from_lowest(possible(a)) : compute(op, either, b.ones);
            case Op::ShiftRight:
                return b.node ? up_to_highest(possible(a)) : compute(op, either, b.ones);
            case Op::Reverse: return reversed(either);
            default: return possible(a) >= b.ones && a.ones < possible(b);
        }
    }

    struct Origin {
        uint32_t node;
        int position;
        uint64_t alike;  // the bits of the first word that come the same way
    };

    // The earliest bit of which this varying one is a mere copy. Its `neighbours` vary too.
    Origin origin(uint32_t word, const int position, uint64_t neighbours) const {
        Origin bit{word, position, neighbours};
        bool is_reversed = false;
        while (bit.node >= part_start_) {
            const Node &node = nodes[bit.node];
            if (node.op == Op::Or) {
                const uint64_t a = possible(operand(node, node.a)),
                               b = possible(operand(node, node.b));
                const auto keep = [&](uint64_t bits) {
                    const uint64_t turned = is_reversed ? uint64_t{reversed(bits)} : bits;
                    const int shift = (is_reversed ? 31 - bit.position : bit.position) - position;
                    const uint64_t set = shift < 0 ? turned << -shift : turned >> shift;
                    bit.alike &= set >> position & 1 ? set : ~set;
                };
                keep(a), keep(b);
                if (is_reversed && (a | b) >> 32) bit.alike = uint64_t{1} << position;
                if (!((a ^ b) >> bit.position & 1)) break;
                bit.node = a >> bit.position & 1 ? node.a : node.b;
                continue;
            }
            if (node.b) break;
            if (node.op == Op::ShiftLeft)
                bit.position -= node.constant;
            else if (node.op == Op::ShiftRight)
                bit.position += node.constant;
            else if (node.op == Op::Reverse)
                bit.position = 31 - bit.position, is_reversed = !is_reversed;
            else if (node.op != Op::And)
                break;
            bit.node = node.a;
        }
        if (is_reversed) bit.alike = uint64_t{1} << position;
        return bit;
    }

    // Hardware takes words apart and joins them again: in byte lanes, or reversed for a shifter.
    // Gives the value as one shift and one mask of an earlier one, if it is that.
    Value as_slice(Value value) {
        const uint64_t bits = varying(value);
        if (!bits || value.ones) return value;
        const int lowest = __builtin_ctzll(bits);
        const Origin first = origin(value.node, lowest, bits);
        if (first.node == value.node) return value;
        const int shift = first.position - lowest;
        for (uint64_t rest = bits & ~first.alike; rest;) {
            const int position = __builtin_ctzll(rest);
            const Origin bit = origin(value.node, position, rest);
            if (bit.node != first.node || bit.position != position + shift) return value;
            rest &= ~bit.alike;
        }
        const Value source{nodes[first.node].ones, first.node};
        const Value distance{static_cast<uint64_t>(shift < 0 ? -shift : shift), 0};
        return apply(Op::And, apply(shift < 0 ? Op::ShiftLeft : Op::ShiftRight, source, distance),
                     {bits, 0});
    }
};
