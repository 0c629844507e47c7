// Searches for the fastest way to write a block in which no two values conflict.
// The method is simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), in whole numbers, so
// that every machine finds the same code.
#pragma once

#include <random>
#include <utility>

#include "lanes.h"
#include "pipeline.h"

// The value of each slot, in one execution of a block. None leaks by itself.
using Execution = std::vector<Word>;

inline bool conflict(const Execution &values, const Meeting &meeting) {
    auto [x, y, z, w] = meeting;
    if (z == kAnyXor) return values[x] && values[y] && masks_cancel(*values[x], *values[y]);
    if (z || w)
        return cancel_together(
            {values[x].get(), values[y].get(), values[z].get(), values[w].get()});
    if (x >= kBesideNoMask && x < kFirstResult) std::swap(x, y);
    if (y == kBesideNothing) return true;
    if (y == kBesideNoMask) return values[x] != nullptr;
    if (y == kBesideNoSecret) return values[x] && values[x]->touches_secrets;
    return values[x] && values[y] && conflict(values[x].get(), values[y].get());
}

class Annealing {
public:
    Annealing(const Machine &machine, Block &block, const std::vector<Execution> &executions)
        : machine_(machine), block_(block), steps_(block.steps), executions_(executions),
          known_(block.slots() * block.slots(), kNotYet), outcomes_(steps_.size()) {
        for (uint8_t number = 0; number < kRegisters; number++)
            if (machine.allocatable >> number & 1) allocatable_.push_back(number);
        PipelineState state;
        for (size_t i = 0; i < steps_.size(); i++)
            conflicts_ += (outcomes_[i] = take(state, steps_[i])).conflicts;
    }

    int conflicts() const { return conflicts_; }

    void anneal(size_t moves) {
        for (size_t move = 0; move < moves; move++) {
            const int done = 1000 * move / moves;
            temperature_ = kHot - (kHot - kCold) * done / 1000;
            penalty_ = kCycle + 2 * kCycle * done / 1000;
            try_move(below(steps_.size() - 1));
        }
    }

    // Changes only the surroundings of conflicts, so that the blocks after it mostly stay sound.
    void repair() {
        temperature_ = kCold, penalty_ = 8 * kCycle;
        wander(&Annealing::try_move);
        pad();
        temperature_ = 0;
        for (size_t at = steps_.size(); at--;)
            if (steps_[at].kind != Kind::kEnd) try_removing(at);
    }

    // Ends conflicts whatever that costs, by several new steps at once if need be.
    void pad() {
        temperature_ = kCold, penalty_ = 100 * kCycle;
        for (size_t length = 1; length <= kLongestPadding; length++)
            for (size_t at = 0; at < steps_.size(); at++)
                if (outcomes_[at].conflicts) try_each_padding(at, length);
        wander(&Annealing::try_padded_move);
    }

private:
    static constexpr int kCycle = 100, kHot = 22, kCold = 6, kPatience = 4000, kRecentBits = 15;
    static constexpr size_t kLongestPadding = 4;  // what a core runs after a load that misses
    static constexpr int8_t kNotYet = -1;
    static constexpr Step kNop{Kind::kClearRegister, 0};

    struct Outcome {
        PipelineState before;
        int cycles, conflicts;
    };

    const Machine &machine_;
    Block &block_;
    std::vector<Step> &steps_;
    const std::vector<Execution> &executions_;
    std::vector<int8_t> known_;      // by pair of slots: whether they conflict
    std::vector<Outcome> outcomes_;  // by step
    std::vector<std::pair<uint64_t, int8_t>> recent_{1 << kRecentBits};  // likewise, of four
    std::vector<uint8_t> allocatable_;
    std::mt19937 random_{1};
    int conflicts_ = 0, temperature_ = 0, penalty_ = 0;

    std::vector<Step> proposal_;
    std::vector<Outcome> trial_;
    std::vector<std::pair<Slot, uint8_t>> renamed_;  // with the register that each had

    uint32_t below(size_t limit) { return uint64_t{random_()} * limit >> 32; }
    int halvings() { return __builtin_ctz(random_() | 1u << 31); }
    int spread() { return below(2 << std::min(halvings(), 5)); }

    bool conflicts(const Meeting &meeting) {
        const auto [x, y, z, w] = meeting;
        int8_t *known = &known_[std::max(x, y) * block_.slots() + std::min(x, y)];
        if (z || w) {
            uint64_t key;
            std::memcpy(&key, meeting.data(), sizeof key);
            auto &recent = recent_[key * 0x9e3779b97f4a7c15 >> (64 - kRecentBits)];
            if (recent.first != key) recent = {key, kNotYet};
            known = &recent.second;
        }
        if (*known == kNotYet)
            *known =
                std::any_of(executions_.begin(), executions_.end(),
                            [&](const Execution &values) { return conflict(values, meeting); });
        return *known;
    }

    Outcome take(PipelineState &state, const Step &step) {
        Outcome outcome{state, 0, 0};
        int found = 0;
        const auto count = [&](const Meeting &meeting) { found += conflicts(meeting); };
        outcome.cycles = Pipeline(machine_, block_, state, count).take(step);
        outcome.conflicts = found ? 1 + (found > 1) + (found > 3) : 0;
        return outcome;
    }

    int cost(const Outcome &outcome) const {
        return kCycle * outcome.cycles + penalty_ * outcome.conflicts;
    }

    // Puts the proposal in place of steps `first` to `end`, if that is cheaper or luck allows it.
    void decide(size_t first, size_t end) {
        PipelineState state = outcomes_[first].before;
        int change = 0, more_conflicts = 0;
        size_t next = end;
        trial_.clear();
        for (size_t i = 0; change != INT32_MAX; i++) {
            const bool proposed = i < proposal_.size();
            if (!proposed && (next == steps_.size() || state == outcomes_[next].before)) break;
            trial_.push_back(take(state, proposed ? proposal_[i] : steps_[next++]));
            if (trial_.back().cycles == kBreaksProgram) change = INT32_MAX;
        }
        if (change != INT32_MAX) {
            for (const Outcome &outcome : trial_)
                change += cost(outcome), more_conflicts += outcome.conflicts;
            for (size_t i = first; i < next; i++)
                change -= cost(outcomes_[i]), more_conflicts -= outcomes_[i].conflicts;
            change += int(proposal_.size()) - int(end - first);  // a stall takes no room
        }
        if (change <= temperature_ * halvings()) {
            splice(steps_, first, end, proposal_);
            splice(outcomes_, first, next, trial_);
            conflicts_ += more_conflicts;
        } else {
            for (const auto &[slot, number] : renamed_) block_.register_of[slot] = number;
        }
        renamed_.clear();
    }

    template <typename T>
    static void splice(std::vector<T> &all, size_t first, size_t end, const std::vector<T> &part) {
        if (part.size() < end - first)
            all.erase(all.begin() + first + part.size(), all.begin() + end);
        if (part.size() > end - first)
            all.insert(all.begin() + end, part.size() - (end - first), T{});
        std::copy(part.begin(), part.end(), all.begin() + first);
    }

    void propose(size_t first, size_t end) {
        proposal_.assign(steps_.begin() + first, steps_.begin() + end);
    }

    const Node *node_of(const Step &step) const {
        return step.kind == Kind::kOriginal ? &block_.nodes[step.index] : nullptr;
    }

    uint8_t destination(const Step &step) const {
        if (step.kind == Kind::kClearRegister) return step.index;
        return node_of(step) ? block_.register_of[result_of(step.index)] : 0;
    }

    void rename(Step &step, uint8_t number) {
        if (step.kind == Kind::kClearRegister) step.index = number;
        if (!node_of(step) || block_.is_fixed[result_of(step.index)]) return;
        renamed_.emplace_back(result_of(step.index), destination(step));
        block_.register_of[result_of(step.index)] = number;
    }

    uint8_t any_register() { return allocatable_[below(allocatable_.size())]; }

    // Lets two runs of steps change places. One that moves up may need another register.
    void try_reordering(size_t middle) {
        const size_t first = middle - std::min<size_t>(middle, 1 + spread());
        const size_t end = std::min(middle + 1 + spread(), steps_.size() - 1);
        for (size_t i = first; i < middle; i++)
            for (size_t j = middle; j < end; j++) {
                const Node *x = node_of(steps_[i]), *y = node_of(steps_[j]);
                const bool pinned = (x && x->instruction.pinned) || (y && y->instruction.pinned);
                if (pinned || (x && y && !x->may_pass(*y))) return;
            }
        propose(first, end);
        std::rotate(proposal_.begin(), proposal_.begin() + (middle - first), proposal_.end());
        if (!below(3)) rename(proposal_[below(2) ? 0 : end - middle - 1], any_register());
        decide(first, end);
    }

    // Lets two registers change places in the results of some steps.
    void try_renaming(size_t first, size_t reach = 24) {
        const uint8_t old = destination(steps_[first]), other = any_register();
        if (!(machine_.allocatable >> old & 1)) return;
        const size_t end = std::min(first + 1 + (below(2) ? 0 : below(reach)), steps_.size() - 1);
        propose(first, end);
        for (Step &step : proposal_)
            if (const uint8_t number = destination(step); number == old || number == other)
                rename(step, number == old ? other : old);
        decide(first, end);
    }

    void try_inserting(size_t at) {
        if (below(2) && !(node_of(steps_[at]) && node_of(steps_[at])->instruction.jumps())) at++;
        if (is_glued(at)) return;
        const uint8_t soon = destination(steps_[std::min(at + spread(), steps_.size() - 1)]);
        const uint8_t cleared[] = {0, soon, soon, any_register()};
        const uint8_t number = cleared[below(4)];
        proposal_ = {
            {Kind::kClearRegister, uint16_t(machine_.allocatable >> number & 1 ? number : 0)}};
        if (!below(4)) proposal_ = {{Kind::kClearLoadedWord, uint16_t(below(2))}};
        decide(at, at);
    }

    void try_removing(size_t at) {
        propose(at, at + bool(node_of(steps_[at])));
        if (!proposal_.empty() && !std::exchange(proposal_[0].clears_cell, false)) return;
        decide(at, at + 1);
    }

    void try_varying(size_t at) {
        const Node *node = node_of(steps_[at]);
        if (!node) return try_removing(at);
        propose(at, at + 1);
        if (node->commutes())
            proposal_[0].swapped ^= 1;
        else if (node->instruction.stores() && !node->instruction.pinned)
            proposal_[0].clears_cell ^= 1;
        else
            return;
        decide(at, at + 1);
    }

    void try_move(size_t at) {
        const uint32_t choice = below(16);
        if (choice < 9) return try_reordering(at);
        if (choice < 12) return try_renaming(at);
        choice < 15 ? try_varying(at) : try_inserting(at);
    }

    bool is_glued(size_t at) const {
        return node_of(steps_[at]) && node_of(steps_[at])->instruction.glued;
    }

    // Tells whether new steps may come before this one.
    bool has_room(size_t at) const {
        const Node *before = at ? node_of(steps_[at - 1]) : nullptr;
        return !is_glued(at) && !(before && before->instruction.jumps());
    }

    void try_each_padding(size_t conflict, size_t length) {
        for (size_t at = conflict + 1; at-- && at + kLongestPadding >= conflict;) {
            if (!has_room(at)) continue;
            const int before = conflicts_;
            proposal_.assign(length, kNop);
            decide(at, at);
            if (conflicts_ < before) return;
        }
    }

    // Renames the value that a step reads only because its constant names that register.
    void try_vacating(size_t at) {
        const Node *node = node_of(steps_[at]);
        while (node && at--)
            if (destination(steps_[at]) == node->instruction.bus_b) return try_renaming(at, 200);
    }

    // Clears the data path before a step, and may also give its result a clear register.
    void try_padded_move(size_t at) {
        if (!below(4)) return try_vacating(at);
        if (below(2) || !has_room(at)) return try_move(at);
        const auto add_nops = [&] {
            proposal_.insert(proposal_.end(), below(kLongestPadding + 1), kNop);
        };
        const size_t end = std::min<size_t>(at + 1 + below(3), steps_.size() - 1);
        proposal_.clear();
        add_nops();
        if (below(2)) proposal_.push_back({Kind::kClearLoadedWord, uint16_t(below(2))}), add_nops();
        Step step = steps_[at];
        if (const Node *node = node_of(step); node && node->instruction.stores() && below(2))
            step.clears_cell = !node->instruction.pinned;
        if (below(2)) rename(step, any_register());
        if (const uint8_t number = destination(step);
            below(2) && machine_.allocatable >> number & 1)
            proposal_.push_back({Kind::kClearRegister, number});
        for (size_t i = at; i < end; i++) {
            proposal_.push_back(i == at ? step : steps_[i]);
            if (has_room(i + 1) && below(2)) add_nops();
        }
        decide(at, end);
    }

    void wander(void (Annealing::*move)(size_t)) {
        for (int patience = kPatience, fewest = conflicts_; conflicts_ && patience--;) {
            size_t at = below(steps_.size());
            while (!outcomes_[at].conflicts) at = (at + 1) % steps_.size();
            (this->*move)(std::clamp<int>(at + 1 - spread(), 0, steps_.size() - 2));
            if (conflicts_ < fewest) fewest = conflicts_, patience = kPatience;
        }
    }
};
