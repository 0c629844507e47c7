// Asks, in SMT-LIB, for inputs that give a node another value. Only that is a hard constraint, so
// "unsat" means that no input can. The path to the node is kept as far as it can be, as in the
// optimistic solving of Yun et al., "QSYM" (USENIX Security 2018).
#pragma once

#include <map>
#include <set>
#include <string>

#include "expressions.h"
#include "shadow_memory.h"

class Query {
public:
    Query(const Expressions &nodes, const ShadowMemory &memory) : nodes_(nodes), memory_(memory) {}

    // `conditions` of the path came before it. The model has `vN` for variable N, and `on_path`.
    std::string text(uint32_t goal, size_t conditions, const std::vector<uint32_t> &avoided) {
        const Node &node = nodes_[goal];
        const std::string name = define(goal);
        for (const uint32_t value : avoided) require("(distinct " + name + word(value) + ")");
        if (node.operation.flow == Flow::kLess || node.operation.flow == Flow::kLessSigned)
            prefer("(bvule (bvadd (bvsub " + define(node.a) + define(node.b) + ")" + word(1) + ")" +
                       word(2) + ")",
                   kBoundary);
        std::string kept = "true";
        std::map<uint32_t, unsigned> uses;
        for (unsigned count = 0; conditions-- && count < kMaxConditions;) {
            const auto [site, condition] = nodes_.path[conditions];
            if (!(nodes_[condition].variables & node.variables) || ++uses[site] > kMaxOfOneBranch)
                continue;
            const std::string holds =
                "(= " + define(condition) + word(nodes_[condition].bits) + ")";
            prefer(holds, count++ ? kPath : kLastCondition);
            kept += holds;
        }
        return text_ + "(declare-const on_path Bool)(assert (= on_path (and true " + kept + ")))\n";
    }

    // Keeps the node to the addresses of instructions.
    void require_code(uint32_t goal, uint32_t start, uint32_t end) {
        const std::string name = define(goal);
        require("(bvult (bvsub " + name + word(start) + ")" + word(end - start) + ")");
        require("(= (bvand " + name + word(3) + ")" + word(0) + ")");
    }

private:
    enum Weight {
        kUnchanged = 1,
        kBoundary = 10,
        kShort = 20,
        kHashedUnchanged = 100,
        kPath = 1000,
        kLastCondition = 10000,  // such as the test of a jump table's bounds
        kValidLength = 1000000,
    };
    static constexpr unsigned kMaxConditions = 48, kMaxOfOneBranch = 3, kTableEntries = 256;

    static std::string number(uint32_t value, unsigned width) {
        return " (_ bv" + std::to_string(value) + " " + std::to_string(width) + ") ";
    }
    static std::string word(uint32_t value) { return number(value, 32); }

    void require(const std::string &fact) { text_ += "(assert " + fact + ")\n"; }
    void prefer(const std::string &fact, Weight weight) {
        text_ += "(assert-soft " + fact + " :weight " + std::to_string(weight) + ")\n";
    }

    std::string define(uint32_t id) {
        const Node &node = nodes_[id];
        if (node.kind == Node::kConstant) return word(node.bits);
        const std::string name = " n" + std::to_string(id) + " ";
        if (!defined_.insert(id).second) return name;
        const std::string body = node.kind == Node::kOperation ? operation(node)
                                 : node.kind == Node::kLookUp  ? table(node)
                                                               : variable(node);
        text_ += "(define-fun" + name + "() (_ BitVec 32) " + body + ")\n";
        return name;
    }

    std::string variable(const Node &node) {
        const std::string name = " v" + std::to_string(node.a) + " ";
        const unsigned width = node.kind == Node::kByte ? 8 : 32;
        if (declared_.insert(node.a).second) {
            text_ += "(declare-const" + name + "(_ BitVec " + std::to_string(width) + "))\n";
            prefer("(=" + name + number(node.bits, width) + ")",
                   node.hashed ? kHashedUnchanged : kUnchanged);
            if (width == 32) restrict(name, nodes_.inputs[node.b]);
        }
        return width == 8 ? "((_ zero_extend 24)" + name + ")" : name;
    }

    void restrict(const std::string &name, const Input &input) {
        const auto at_most = [&](uint32_t most) { return "(bvule" + name + word(most) + ")"; };
        std::string valid = "(and (bvuge" + name + word(input.low) + ")" + at_most(input.high);
        if (!input.is_length) return require(valid + ")");
        require(at_most(~kSignBit));
        if (input.step > 1) require("(= (bvurem" + name + word(input.step) + ")" + word(0) + ")");
        prefer(valid + ")", kValidLength);
        for (const uint32_t most : {64, 256, 1200, 5000}) prefer(at_most(most), kShort);
    }

    // The constants on both sides of the entry that was read.
    std::string table(const Node &node) {
        const std::string address = define(node.a);
        std::string entries, ends;
        for (const uint32_t step : {node.b, -node.b}) {
            uint32_t at = nodes_[node.a].bits;
            for (unsigned count = 0; count < kTableEntries; count++, at += step) {
                const uint32_t place = at & ~kSignBit;
                if (!memory_.holds(place, node.b) || memory_.cell(place).written) break;
                entries += "(ite (=" + address + word(at) + ")";
                entries += word(memory_.read(place, node.b).bits);
                ends += ")";
            }
        }
        return entries + word(node.bits) + ends;
    }

    static std::string term(const std::string &name, const std::string &operands) {
        return "(" + name + " " + operands + ")";
    }
    static std::string field(const std::string &x, unsigned at, unsigned width) {
        return term("bvand", term("bvlshr", x + word(at)) + word(low_bits(width)));
    }
    static std::string if_any(const std::string &x, uint32_t mask, const std::string &then,
                              const std::string &otherwise = word(0)) {
        return term("ite", term("=", term("bvand", x + word(mask)) + word(0)) + otherwise + then);
    }

    static std::string call(const Named &function, const std::string &a, const std::string &b) {
        const unsigned detail = function.detail;
        const auto each = [](const char *join, unsigned step, auto part) {
            std::string parts;
            for (unsigned at = 0; at < 32; at += step) parts += part(at);
            return term(join, parts);
        };
        const auto zeros = [&](bool leading) {
            std::string count = word(32);
            for (unsigned at = 32; at--;)
                count = if_any(a, leading ? kSignBit >> at : 1u << at, word(at), count);
            return count;
        };
        const std::string less = term(detail ? "bvslt" : "bvult", a + b);
        switch (function.kind) {
            case Named::kLeadingZeros: return zeros(true);
            case Named::kTrailingZeros: return zeros(false);
            case Named::kOnes:
                return each("bvadd", 1, [&](unsigned at) { return field(a, at, 1); });
            case Named::kNonzeroBytes:
                return each("bvor", 8,
                            [&](unsigned at) { return if_any(a, 0xffu << at, word(0xffu << at)); });
            case Named::kMinimum: return term("ite", less + a + b);
            case Named::kMaximum: return term("ite", less + b + a);
            case Named::kCarrylessProduct:
                return each("bvxor", 1, [&](unsigned at) {
                    const char *move = detail ? "bvlshr" : "bvshl";
                    return if_any(b, 1u << at, term(move, a + word(detail ? 32 - at : at)));
                });
            case Named::kLookUp:
                return each("bvor", detail, [&](unsigned at) {
                    const std::string place = term("bvmul", field(b, at, detail) + word(detail));
                    return term("bvshl", field(term("bvlshr", a + place), 0, detail) + word(at));
                });
            default:  // linear, since an AES instruction never has an expression
                return each("bvxor", 1, [&](unsigned at) {
                    return if_any(a, 1u << at, word(function.compute(1u << at, 0))) +
                           if_any(b, 1u << at, word(function.compute(0, 1u << at)));
                });
        }
    }

    std::string operation(const Node &node) {
        const std::string a = define(node.a), second = define(node.b);
        if (const Named *function = node.operation.function()) return call(*function, a, second);
        const bool inverts = node.operation.meaning == Meaning::kInverted;
        const std::string b = inverts ? "(bvnot" + second + ")" : second;
        const std::string places = "(bvand" + b + word(31) + ")";
        const std::string other_places = "(bvsub" + word(32) + places + ")";
        const auto of = [&](const std::string &name) { return "(" + name + a + b + ")"; };
        const auto moved = [&](const std::string &name, const std::string &by) {
            return "(" + name + a + by + ")";
        };
        const auto truth = [&](const std::string &name) {
            const bool negated = node.operation.meaning == Meaning::kNegated;
            return "(ite " + of(name) + word(!negated) + word(negated) + ")";
        };
        const auto high = [&](const std::string &extend) {
            const std::string wide = "((_ " + extend + " 32)";
            return "((_ extract 63 32) (bvmul " + wide + a + ")" + wide + b + ")))";
        };
        switch (node.operation.flow) {
            case Flow::kAdd: return of("bvadd");
            case Flow::kSubtract: return of("bvsub");
            case Flow::kMultiply: return of("bvmul");
            case Flow::kAnd: return of("bvand");
            case Flow::kOr: return of("bvor");
            case Flow::kNor: return of("bvnor");
            case Flow::kXor: return of("bvxor");
            case Flow::kShiftLeft: return moved("bvshl", places);
            case Flow::kShiftRight: return moved("bvlshr", places);
            case Flow::kShiftSigned: return moved("bvashr", places);
            case Flow::kRotateLeft:
                return "(bvor " + moved("bvshl", places) + moved("bvlshr", other_places) + ")";
            case Flow::kRotateRight:
                return "(bvor " + moved("bvlshr", places) + moved("bvshl", other_places) + ")";
            case Flow::kEqual: return truth("=");
            case Flow::kLess: return truth("bvult");
            case Flow::kLessSigned: return truth("bvslt");
            default: break;
        }
        switch (node.operation.meaning) {
            case Meaning::kQuotient: return of("bvudiv");
            case Meaning::kSignedQuotient: return of("bvsdiv");
            case Meaning::kRemainder: return of("bvurem");
            case Meaning::kSignedRemainder: return of("bvsrem");
            case Meaning::kHighProduct: return high("zero_extend");
            default: return high("sign_extend");
        }
    }

    const Expressions &nodes_;
    const ShadowMemory &memory_;
    std::set<uint32_t> defined_, declared_;
    std::string text_;
};
