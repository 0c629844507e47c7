// Runs the side of a branch that no call took, from the state in which a call met it, to see whether
// a secret would reach a sink there. Each steered branch beyond it is forced both ways in turn. The
// method is that of Peng et al., "X-Force" (USENIX Security 2014).
#pragma once

#include <unordered_map>
#include <utility>

#include "tracker.h"

// What a trace would have told of the instruction at an address.
struct Decoded {
    Effect effect;
    uint32_t destination;
    uint32_t has_constant, constant;
    uint32_t has_target, target;
};
using Decoder = void (*)(uint32_t address, uint32_t word, Decoded *);

class ForcedRuns {
public:
    ForcedRuns(Tracker &tracker, Decoder decoder) : tracker_(tracker), decoder_(decoder) {}

    // Returns where secrets arrived, and leaves the tracker as it was.
    std::vector<Event> explore(uint32_t root) {
        Tracker &t = tracker_;
        const State state = t.state;
        const Decisions decisions = t.decisions;
        Findings findings = std::exchange(t.findings, {});
        const auto expressions = t.expressions;
        t.expressions = std::make_shared<Expressions>(expressions->end(), false);
        t.emulating = t.in_call = true;

        // The others that are pending are explored by themselves.
        for (Decision &decision : t.decisions.all) decision.forced = decision.is_pending();
        t.decisions.all[root].forced = false;
        const uint64_t longest_call = decisions.longest_call(state.retired);
        budget_ = std::max(kMaxInstructions, kMaxCalls * int64_t(longest_call));
        for (uint32_t next = root; next < t.decisions.all.size(); next = find_pending()) {
            t.decisions.all[next].forced = true;
            const Decision decision = t.decisions.all[next];
            if (decision.kind != Decision::kBranch)
                t.report(Sink::kLost, decision.pc, decision.stack);
            for (const auto &start : {decision.first, decision.later})
                if (start) run(*start, !decision.outcomes[0], decisions);
        }

        t.emulating = t.in_call = false;
        t.state = state, t.decisions = decisions, t.expressions = expressions;
        return std::exchange(t.findings, std::move(findings)).events;
    }

private:
    static constexpr int64_t kMaxInstructions = 60'000'000;  // for one side, with all beyond it
    static constexpr int64_t kMaxCalls = 32;  // or so many times the longest call, if that is more
    static constexpr uint32_t kMaxStreak = 64, kPeripheralBytes = 1 << 16;

    uint32_t find_pending() const {
        uint32_t number = 0;
        for (const Decision &decision : tracker_.decisions.all) {
            if (decision.is_pending() && !decision.forced) break;
            number++;
        }
        return number;
    }

    // Stands for data that a loop would read, and is as secret as what it read before.
    static Value unknown(const Value &before) {
        Value value(0, before.secret);
        value.symbol.flags = Symbol::kSteered;
        return value;
    }

    bool is_mapped(uint32_t place) const {
        const bool is_peripheral = (place ^ tracker_.machine.counter_stop) < kPeripheralBytes;
        return is_peripheral || tracker_.unit_at(place) || tracker_.state.memory.holds(place, 1);
    }

    const Decoded &decode(uint32_t pc) {
        const size_t word = (pc - tracker_.machine.ram_base) / 4;
        if (word >= decoded_.size()) decoded_.resize(word + 1);
        std::unique_ptr<Decoded> &decoded = decoded_[word];
        if (!decoded) {
            decoded = std::make_unique<Decoded>();
            decoder_(pc, tracker_.state.memory.read(pc, 4).bits, decoded.get());
        }
        return *decoded;
    }

    // Gives a steered operand the nearest value for which the branch goes the forced way.
    void repair(const Effect &effect, uint32_t taken) {
        Value *const registers = tracker_.state.registers;
        for (const auto &[own, other] : {std::pair{effect.a, effect.b}, {effect.b, effect.a}}) {
            if (!registers[own].symbol.flags || registers[own].secret) continue;
            const Value old = registers[own];
            for (const uint32_t step : {0u, 1u, kAllBits}) {
                registers[own] = Value(registers[other].bits + step);
                registers[own].symbol = old.symbol;
                const uint32_t a = registers[effect.a].bits, b = registers[effect.b].bits;
                if (evaluate(effect.operation(), a, b) == taken) return;
            }
            registers[own] = old;
        }
    }

    // A forced state may be one that no input gives, in which a steered loop misses its end.
    bool runs_away(const Effect &effect, uint32_t taken, const Decisions &real) {
        const State &state = tracker_.state;
        const Value &a = state.registers[effect.a], &b = state.registers[effect.b];
        const uint8_t flags = a.symbol.flags | b.symbol.flags;
        if (!flags) return false;
        const Decision &decision = tracker_.decisions.at(Decision::kBranch, state);
        const size_t number = size_t(&decision - tracker_.decisions.all.data());
        const bool is_usual = number < real.all.size() && !real.all[number].is_settled() &&
                              real.all[number].outcomes[0] == taken;
        if (!is_usual && decision.call == tracker_.decisions.call &&
            decision.last_outcome == taken &&
            decision.streak > std::max(kMaxStreak, decision.longest_streak)) {
            // Rejection sampling has streaks of any length, and never ends if accepting is barred.
            // So a streak that data decides is broken once, and may begin again.
            if (flags & Symbol::kData || a.secret || b.secret) return true;
            barred_.try_emplace(number, taken);
        }
        const auto found = barred_.find(number);
        return found != barred_.end() && found->second == taken;
    }

    // `start` is at a branch. The run ends with the call, or where the CPU would stop.
    void run(const State &start, uint32_t forced_way, const Decisions &real) {
        Tracker &t = tracker_;
        t.state = start;
        t.start_call();
        barred_.clear();
        if (!t.state.memory.holds(start.pc, 4)) return void(t.report(Sink::kLost));
        repair(decode(start.pc).effect, forced_way);
        const bool is_timed = t.calls.encloses(start.timing_stack, start.stack);
        for (bool is_first = true; budget_-- > 0; is_first = false) {
            const uint32_t pc = t.state.pc;
            const auto &[effect, destination, has_constant, constant, has_target, target] =
                decode(pc);
            if (effect.flow == Flow::kUnknown || t.marks(pc) & kExits) return;
            const uint32_t a = t.state.registers[effect.a].bits;
            Record record{};
            record.written_register = uint8_t(destination);
            record.written_value =
                has_constant
                    ? constant
                    : evaluate(effect.operation(), a, t.second_operand(effect).bits).value_or(0);
            uint32_t next = pc + 4;
            bool is_past_the_frame = false;
            if (effect.width) {
                record.address = a + effect.immediate;
                const uint32_t place = record.address & ~t.machine.bypass_mask;
                // A longer message would lie there, in place of the secrets of other calls.
                is_past_the_frame =
                    t.state.registers[effect.a].symbol.flags && place >= t.state.frame_end;
                if (place == t.machine.counter_stop || !(is_past_the_frame || is_mapped(place)))
                    return;
                // A forced length has overrun a buffer on the stack, which no valid call does.
                const auto &slots = t.state.return_slots;
                if (effect.flow == Flow::kStore &&
                    std::count(slots.begin(), slots.end(), place & ~3u))
                    return;
            } else if (effect.branches) {
                uint32_t &taken = record.written_value;
                taken = is_first ? forced_way : taken ^ runs_away(effect, taken, real);
                if (taken) next = target;
            } else if (effect.flow == Flow::kJump) {
                next = has_target ? target : a + effect.immediate;
                if (!t.state.memory.holds(next, 4)) return;  // the CPU would fault
            }
            if (!is_past_the_frame)
                t.retire(effect, record);
            else if (destination)
                t.state.registers[destination] = unknown(t.state.registers[destination]);
            if (next == pc) return;
            if (next % 4 || !t.state.memory.holds(next, 4)) break;
            t.arrive(next);
            // An overrun may have spoiled the saved register that holds the counter's address.
            if (is_timed && !t.calls.encloses(start.timing_stack, t.state.stack)) return;
        }
        t.report(Sink::kLost);
    }

    Tracker &tracker_;
    Decoder decoder_;
    std::vector<std::unique_ptr<Decoded>> decoded_;  // for each word of the RAM
    std::unordered_map<size_t, uint32_t> barred_;    // ways that this run may no longer take
    int64_t budget_ = 0;
};
