// Follows the trace of a call, and works out each value under other secrets and other masks.
#pragma once

#include <random>
#include <unordered_map>

#include "block.h"
#include "data_cache.h"
#include "lanes.h"

// These are mirrored in fantosoc/hardening/search.py.
struct Retired {
    uint32_t instruction;  // its index in the call's table
    uint32_t result, address, stack_pointer;
    uint32_t in_window;
    uint32_t clears_stack, clears_registers, clears_cache;  // just before it
};

struct Range {
    uint32_t start, bytes;
    uint32_t gives_masks;  // at each load; or else it holds a secret as the call starts
};

// Computes a custom instruction in every lane. Returns false if it has no model.
using UnitModel = bool (*)(uint32_t opcode, const uint32_t *a, const uint32_t *b, uint32_t *result);

struct Call {
    std::vector<Instruction> instructions;
    std::vector<Retired> trace;
    std::vector<Range> ranges;
    std::unordered_map<const Retired *, Word> unit_results;  // which are slow to compute
    size_t horizon = 0;  // how much of it the next short pass follows
};

class Dataflow {
public:
    Dataflow(const Machine &machine, Call &call, UnitModel unit_model, uint32_t seed)
        : machine_(machine), call_(call), unit_model_(unit_model), cache_(machine.cache_bytes),
          random_(seed) {
        for (const Range &range : call.ranges)
            for (uint32_t i = 0; !range.gives_masks && i < range.bytes; i++) {
                const uint32_t flips[kSecrets] = {0, draw(), draw(), draw()};
                store(range.start + i, 1,
                      make(true, [&](size_t lane) { return flips[secret_of(lane)]; }));
            }
    }

    Word cell(uint32_t address) const {
        const auto found = cells_.find(machine_.cell_of(address));
        return found == cells_.end() ? nullptr : found->second;
    }

    void clear_stack(uint32_t top) {
        for (uint32_t depth = 4; depth <= kClearedBytes; depth += 4)
            cells_.erase(machine_.cell_of(top - depth));
    }

    // Misses are followed only in a window that starts by clearing the cache.
    bool start_block(const Retired &first) {
        if (first.clears_registers) is_crowded_ = first.clears_cache && machine_.cache_bytes;
        if (first.clears_cache) cache_.fill_with_code();
        cache_.start_block();
        return is_crowded_ && first.in_window;
    }

    Word seen(uint32_t address) {
        const uint32_t own = machine_.cell_of(address);
        return cell(is_crowded_ ? cache_.seen(own, false) : own);
    }

    // Fills the instruction's slots, and tells whether it may miss.
    bool run(const Retired &retired, Word *words) {
        const Instruction &instruction = call_.instructions[retired.instruction];
        const Effect &effect = instruction.effect;
        const Operand &a = registers_[effect.a];
        const Operand b =
            effect.b == kImmediate ? Operand{effect.immediate, {}} : registers_[effect.b];
        const bool in_ram = effect.width && machine_.is_ram(retired.address);
        const uint32_t own = machine_.cell_of(retired.address);
        const bool fills = in_ram && (instruction.loads() || !machine_.stores_read_cache);
        const uint32_t shown = is_crowded_ && effect.width ? cache_.seen(own, fills) : own;
        Word &result = words[kResult] = nullptr;
        words[kBefore] = words[kAfter] = in_ram ? cell(own) : nullptr;
        words[kSeen] = effect.width ? cell(shown) : nullptr;
        if (!in_ram) words[kBefore] = words[kSeen];
        if (instruction.stores() && in_ram)
            words[kAfter] = store(retired.address, effect.width, b.word);
        if (instruction.loads()) result = load(retired.address, effect, words[kAfter], a.word);
        if (instruction.destination && !effect.width && (a.word || b.word))
            result = compute(retired, effect, a, b);
        if (instruction.destination) registers_[instruction.destination] = {retired.result, result};
        return in_ram && shown != own;
    }

private:
    static constexpr uint32_t kClearedBytes = 2048;

    struct Operand {
        uint32_t value;
        Word word;

        void spread(uint32_t *lanes) const {
            for (size_t i = 0; i < kLanes; i++) lanes[i] = value ^ (word ? word->flips[i] : 0);
        }
    };

    const Machine &machine_;
    Call &call_;
    const UnitModel unit_model_;
    DataCache cache_;
    bool is_crowded_ = false;
    Operand registers_[kRegisters]{};
    std::unordered_map<uint32_t, Word> cells_;
    std::mt19937 random_;

    uint32_t draw() { return random_(); }

    static bool touches_secrets(const Word &word) { return word && word->touches_secrets; }

    template <typename Flips> static std::shared_ptr<Lanes> make(bool is_secret, Flips flips) {
        const std::shared_ptr<Lanes> lanes(new Lanes);
        uint32_t any = 0;
        for (size_t i = 0; i < kLanes; i++) any |= lanes->flips[i] = flips(i);
        lanes->touches_secrets = is_secret, lanes->varying = any;
        return any ? lanes : nullptr;
    }

    static Word product(std::shared_ptr<Lanes> result, const Word &a, const Word &b) {
        // An OR that only joins the two parts of a rotation is linear.
        if (result && a && b && a->varying & b->varying && !a->factors[0] && !b->factors[0])
            result->factors[0] = a, result->factors[1] = b;
        return result;
    }

    // A product stays one if it is added to its own factors, as in an OR. The sum is then biased.
    static Word sum(std::shared_ptr<Lanes> result, const Word &term, const Word &other) {
        if (!result || !term || !term->factors[0]) return result;
        result->resembles = other && other->resembles ? other->resembles : other;
        int set = 0;
        for (const uint32_t flips : result->flips)
            set += flips >> __builtin_ctz(result->varying) & 1;
        const bool is_biased =
            std::abs(2 * set - int(kLanes)) > int(kLanes) / 4;  // four deviations
        return is_biased ? product(result, term->factors[0], term->factors[1]) : result;
    }

    // Also stands for what cannot be followed. The power test finds what that hides.
    Word fresh_mask() {
        return make(false, [&](size_t lane) { return lane ? draw() : 0; });
    }

    Word store(uint32_t address, uint32_t bytes, const Word &data) {
        Word &word = cells_[machine_.cell_of(address)];
        if (bytes == 4 || (!word && !data)) return word = data;
        const uint32_t shift = 8 * (address % 4), mask = ((1u << 8 * bytes) - 1) << shift;
        return word = make(touches_secrets(word) || touches_secrets(data), [&](size_t i) {
                   return (word ? word->flips[i] & ~mask : 0) |
                          (data ? data->flips[i] << shift & mask : 0);
               });
    }

    Word load(uint32_t address, const Effect &effect, Word word, const Word &base) {
        for (const Range &range : call_.ranges)
            if (range.gives_masks && machine_.cell_of(address) - range.start < range.bytes)
                word = fresh_mask();
        if (base) word = fresh_mask();
        if (!word || effect.width == 4) return word;
        const uint32_t up = kBits - 8 * (address % 4 + effect.width),
                       down = kBits - 8 * effect.width;
        return make(word->touches_secrets, [&](size_t i) {
            const uint32_t top = word->flips[i] << up;
            return effect.flow == Flow::kLoad ? top >> down : uint32_t(int32_t(top) >> down);
        });
    }

    Word compute(const Retired &retired, const Effect &effect, const Operand &a, const Operand &b) {
        const bool is_secret = touches_secrets(a.word) || touches_secrets(b.word);
        uint32_t x[kLanes], y[kLanes], results[kLanes];
        a.spread(x), b.spread(y);
        const auto by = [&](Flow flow) {  // a constant flow lets the compiler use vectors
            return make(is_secret, [&](size_t i) {
                return *evaluate({flow, effect.meaning}, x[i], y[i]) ^ retired.result;
            });
        };
        if (effect.flow == Flow::kCustom) {
            const auto [known, is_new] = call_.unit_results.try_emplace(&retired);
            if (is_new && unit_model_(effect.immediate, x, y, results))
                known->second = make(is_secret, [&](size_t i) { return results[i] ^ results[0]; });
            else if (is_new)
                known->second = make(false, [draw = std::mt19937(x[1] ^ y[2])](
                                                size_t lane) mutable { return lane ? draw() : 0; });
            return known->second;
        }
        if (evaluate(effect.operation(), a.value, b.value) != retired.result) return fresh_mask();
        if (const Word &only = a.word ? a.word : b.word; !(a.word && b.word) && only->factors[0])
            return product(by(effect.flow), only->factors[0], only->factors[1]);  // moved, say
        switch (effect.flow) {
            case Flow::kXor:
                return a.word && a.word->factors[0] ? sum(by(Flow::kXor), a.word, b.word)
                                                    : sum(by(Flow::kXor), b.word, a.word);
            case Flow::kAnd: return product(by(Flow::kAnd), a.word, b.word);
            case Flow::kOr: return product(by(Flow::kOr), a.word, b.word);
            case Flow::kAdd: return by(Flow::kAdd);
            case Flow::kShiftLeft: return by(Flow::kShiftLeft);
            case Flow::kShiftRight: return by(Flow::kShiftRight);
            default: return by(effect.flow);
        }
    }
};
