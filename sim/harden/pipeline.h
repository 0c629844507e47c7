// Predicts which values follow each other through a register, a cell or a signal of the core.
// It only guides the search: the verdict always comes from the RTL.
#pragma once

#include <cstring>

#include "block.h"

struct PipelineState {
    struct Recent {  // one of the last instructions to issue
        uint16_t destination, late;
        Slot stale;      // what that register shows until the result is there
        uint16_t store;  // its node plus one, if it is a store
    };

    Slot held[kHeld];
    Recent recent[2]{};
    Slot added{};       // to an address, if the last instruction had one
    Slot missing[4]{};  // the last instructions' results, if they are loads that are run again
    struct Undone {
        uint16_t destination;
        Slot stale;  // what that register still holds, if such a load misses
    } undone[4]{};

    PipelineState() {
        for (Slot slot = 0; slot < kHeld; slot++) held[slot] = slot;
    }
    bool operator==(const PipelineState &other) const {
        return !std::memcmp(this, &other, sizeof other);
    }
};

constexpr int kBreaksProgram = -1;

// Calls `meet` with each Meeting.
template <typename Meet> class Pipeline {
public:
    Pipeline(const Machine &machine, const Block &block, PipelineState &state, Meet meet)
        : machine_(machine), block_(block), state_(state), held_(state.held), report_(meet) {}

    // Returns the cycles that a step takes, or kBreaksProgram.
    int take(const Step &step) {
        if (step.kind == Kind::kEnd) return end();
        Issue issue{};
        if (step.kind == Kind::kClearRegister) {
            issue.destination = step.index;
            return run(issue);
        }
        if (step.kind == Kind::kClearLoadedWord) {
            issue.loads = true, issue.seen = issue.before = issue.result = kSpareWord + step.index;
            return run(issue);
        }
        const Node &node = block_.nodes[step.index];
        const Instruction &instruction = node.instruction;
        const Slot a = step.swapped ? node.b : node.a, b = step.swapped ? node.a : node.b;
        const Slot result = result_of(step.index);
        issue = {&node,
                 block_.register_of[a],
                 block_.register_of[b],
                 block_.register_of[result],
                 result,
                 Slot(result + kBefore),
                 Slot(result + kAfter),
                 Slot(result + kSeen),
                 instruction.loads(),
                 0};
        if (held_[issue.a] != a || held_[issue.b] != b) return kBreaksProgram;
        if (!instruction.stores()) return run(issue);
        issue.store = step.index + 1;
        if (!step.clears_cell) return run(issue);
        Issue clearing = issue;
        clearing.b = 0, clearing.after = kPublic;
        const int cycles = run(clearing);
        issue.before = instruction.effect.width == 4 ? Slot{kPublic} : issue.after;
        return cycles + run(issue);
    }

private:
    static constexpr int kReplayCycles = 5;
    static constexpr Instruction kClearing{};

    struct Issue {
        const Node *node;  // none for an instruction that only clears
        uint32_t a, b, destination;
        Slot result, before, after, seen;
        bool loads;
        uint16_t store;
    };

    const Machine &machine_;
    const Block &block_;
    PipelineState &state_;
    Slot *const held_;
    Meet report_;
    bool isolated_ = false;

    void meet_exactly(Slot x, Slot y) { report_({x, y, kPublic, kPublic}); }

    void meet(Slot x, Slot y) {
        if (x == kAnyRegister) std::swap(x, y);
        if (y != kAnyRegister) {
            if (x != y) meet_exactly(x, y);
            return;
        }
        if (!x) return;
        for (uint32_t number = 1; number < kRegisters; number++)
            meet_exactly(held_[number], x == kAnyRegister ? Slot{kBesideNoSecret} : x);
    }

    // Carries join the bits of a word that is added to an address.
    void meet_sum(Slot added, Slot other) {
        const auto is_value = [](Slot slot) {
            return slot && (slot < kAnyRegister || slot >= kFirstResult);
        };
        if (machine_.has_two_shares && is_value(added) && is_value(other) && added != other)
            report_({added, other, kAnyXor, kPublic});
    }

    void drive(uint32_t place, Slot value) {
        meet(held_[place], value);
        if (isolated_ && held_[place] != value) meet(held_[place], kBesideNoMask);
        held_[place] = value;
    }

    void advance(PipelineState::Recent issued) {
        auto &[newer, older] = state_.recent;
        older = newer.late > 1 ? newer : PipelineState::Recent{0, 0, kPublic, newer.store};
        older.late -= older.late > 0;
        newer = issued;
    }

    // A load's shadow is counted in cycles. It is kept in instructions too, in case none is lost.
    void stall() {
        advance({});
        for (size_t i = 3; i; i--)
            if (!state_.missing[i]) state_.missing[i] = state_.missing[i - 1];
    }

    const PipelineState::Recent *pending(uint32_t number) const {
        for (const auto &recent : state_.recent)
            if (recent.late && recent.destination == number) return &recent;
        return nullptr;
    }

    // A core may run a waiting instruction on stale operands, or add those of the one before.
    int wait_for(const Issue &issue) {
        int cycles = 0;
        for (const uint32_t number : {issue.a, issue.b})
            for (; const auto *awaited = pending(number); cycles++, stall())
                if (machine_.has_few_shares)
                    for (const Slot value : {awaited->stale, held_[issue.a], held_[issue.b],
                                             held_[kOperandA], held_[kOperandB]})
                        meet_exactly(value, kBesideNoSecret);
        return cycles;
    }

    // Whether it sees a late result would hang on the exact cycle, so that is never allowed.
    Slot unused_operand(uint32_t number, const Issue &issue) {
        if (number == kUnknownRegister) return kAnyRegister;
        if (number == kDestination) number = issue.destination;
        if (const auto *awaited = pending(number); awaited && machine_.has_few_shares)
            meet_exactly(awaited->stale, kBesideNoMask), meet_exactly(held_[number], kBesideNoMask);
        return held_[number];
    }

    bool follows_store_to_its_cell(const Issue &issue) const {
        for (size_t i = 0; issue.node && i < machine_.replay_window; i++)
            if (const uint16_t store = state_.recent[i].store)
                if (block_.nodes[store - 1].address / 4 == issue.node->address / 4) return true;
        return false;
    }

    int access(const Issue &issue, Slot data) {
        const bool is_early = follows_store_to_its_cell(issue);
        if (issue.store) {
            meet(issue.before, issue.after);
            if (isolated_ && issue.after) meet(issue.before, kBesideNoMask);
            if (!machine_.stores_read_cache) drive(kStoredWord, data);
            if (machine_.stores_read_cache && !is_early) drive(kLoadedWord, issue.seen);
            return 0;
        }
        if (issue.node && issue.node->may_miss) {
            meet(held_[kLoadedWord], issue.before);
            drive(kLoadedWord, issue.seen);
        }
        drive(kLoadedWord, issue.before);
        if (issue.node && issue.node->is_device) drive(kLoadedWord, issue.result);
        if (is_early && machine_.has_few_shares) meet_exactly(kBesideNothing, kBesideNothing);
        return is_early ? kReplayCycles : 0;
    }

    // A core that runs a load again after a miss has by then run four more instructions: two as
    // they should be, and two on stale words in place of its result and those since.
    void follow_misses(const Issue &issue, Slot a, Slot b) {
        Slot *const missing = state_.missing;
        if (missing[2] || missing[3]) {
            const Instruction &own = issue.node ? issue.node->instruction : kClearing;
            meet(a, kBesideNoMask), meet(b, kBesideNoMask);
            for (const auto &[number, stale] : state_.undone)
                if (number == (issue.a ? issue.a : own.bus_a) ||
                    number == (issue.b ? issue.b : own.bus_b))
                    meet(stale, kBesideNoMask);
            for (const Slot load : {missing[2], missing[3]})
                if (load >= kFirstResult && (load == a || load == b))
                    meet(load + kSeen, kBesideNoMask);
        }
        for (const Slot load : {missing[0], missing[1]})
            if (load >= kFirstResult && (issue.loads || issue.store))
                meet(issue.seen, load + kBefore), meet(issue.seen, load + kSeen);
        std::copy_backward(missing, missing + 3, missing + 4);
        missing[0] = issue.loads && (!issue.node || issue.node->may_miss) ? issue.result : 0;
        std::copy_backward(state_.undone, state_.undone + 3, state_.undone + 4);
        const bool is_undone = missing[0] || missing[1] || missing[2] || missing[3];
        const uint16_t written = is_undone ? issue.destination : 0;
        state_.undone[0] = {written, held_[written]};
    }

    int run(const Issue &issue) {
        const Instruction &instruction = issue.node ? issue.node->instruction : kClearing;
        const Flow flow = instruction.effect.flow;
        isolated_ = issue.node && issue.node->isolated;
        int cycles = 1 + wait_for(issue);

        const Slot a = issue.a ? held_[issue.a] : unused_operand(instruction.bus_a, issue);
        const Slot b = issue.b ? held_[issue.b] : unused_operand(instruction.bus_b, issue);
        if (machine_.mixes_operands) {
            meet(held_[kOperandA], b), meet(held_[kOperandB], a);
            if (!issue.a != !issue.b && b != kAnyRegister) meet(a, b);
            Meeting all{held_[kOperandA], held_[kOperandB], a, b};
            std::replace_if(
                all.begin(), all.end(),
                [](Slot slot) { return slot >= kAnyRegister && slot < kFirstResult; }, kPublic);
            if (std::count(all.begin(), all.end(), kPublic) < 2) report_(all);
        }
        // The unit's output is its last result, if the instruction before was its own.
        if (machine_.mixes_operands && flow == Flow::kCustom)
            meet(held_[kOperandA], issue.result), meet(held_[kOperandB], issue.result);
        if (machine_.mixes_operands && held_[kFinished] == held_[kUnitResult])
            meet(held_[kFinished], a), meet(held_[kFinished], b);
        // While such a core waits for code, it adds the last operands.
        if (machine_.accesses_add_b && machine_.has_two_shares && !issue.loads)
            meet(held_[kOperandA], issue.result), meet(held_[kOperandB], issue.result);
        drive(kOperandA, a), drive(kOperandB, b);
        if (block_.is_crowded && machine_.replay_window) follow_misses(issue, a, b);

        const bool accesses = issue.loads || issue.store;
        const Slot sum = machine_.accesses_add_b ? b : Slot{kPublic};
        if (accesses) meet_sum(sum, held_[kExecuted]), meet_sum(sum, held_[kFinished]);
        // A bubble before a load brings the last sum to the register that takes loaded words.
        if (machine_.loads_share_result && issue.loads) {
            meet(held_[kFinished], issue.result);
            meet_sum(state_.added, issue.result), meet_sum(sum, issue.result);
        }
        drive(kExecuted, accesses ? sum : instruction.late ? held_[issue.a] : issue.result);
        drive(kFinished, accesses ? sum : issue.result);
        meet_sum(state_.added, held_[kExecuted]), meet_sum(state_.added, held_[kFinished]);
        state_.added = accesses ? sum : Slot{kPublic};
        if (machine_.loads_share_result) drive(kWritten, issue.store ? sum : issue.result);
        if (accesses) cycles += access(issue, b);
        if (flow == Flow::kCustom)
            drive(kUnitA, a), drive(kUnitB, b), drive(kUnitResult, issue.result);

        PipelineState::Recent issued{0, 0, kPublic, issue.store};
        if (issue.destination && instruction.late)
            issued = {uint16_t(issue.destination), uint16_t(instruction.late),
                      held_[issue.destination], 0};
        advance(issued);
        if (issue.destination) drive(issue.destination, issue.result);
        if (isolated_) held_[kOperandA] = held_[kOperandB] = held_[kExecuted] = kBesideNoMask;
        return cycles;
    }

    // The next block starts with no result under way. After a jump, nops see to that.
    int end() {
        for (uint32_t number = 1; number < kRegisters; number++)
            if (block_.last().live_after >> number & 1 && held_[number] != block_.at_exit[number])
                return kBreaksProgram;
        if (!machine_.has_few_shares) return 0;
        isolated_ = false;
        for (const Slot load : state_.missing)
            if (load) meet_exactly(kBesideNothing, kBesideNothing);
        if (block_.last().jumps()) {
            for (Slot place = kOperandA; place <= kWritten; place++) drive(place, kPublic);
            return 0;
        }
        for (const auto &recent : state_.recent)
            if (recent.late)
                meet_exactly(recent.stale, kBesideNoSecret),
                    meet_exactly(held_[recent.destination], kBesideNoSecret);
        for (const Slot value : {held_[kOperandA], held_[kOperandB]})
            if (value == kAnyRegister || value == kBesideNoMask)
                meet_exactly(kBesideNothing, kBesideNothing);
        return 0;
    }
};
