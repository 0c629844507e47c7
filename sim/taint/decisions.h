// Keeps, for each branch under each call stack, which ways it went and whether an attacker can
// steer it. Jumps and addresses are kept too, where they can be steered.
#pragma once

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <vector>

#include "call_stack.h"
#include "expressions.h"
#include "state.h"

// One execution of a decision, as an expression that a solver can try to change.
struct Goal {
    std::shared_ptr<const Expressions> expressions;
    uint32_t serial, call, node, shape;
    size_t conditions;  // of the path, before it
    uint64_t cost;      // the instructions of its call before it
};

struct Decision {
    enum Kind : uint32_t { kBranch, kJump, kAddress };

    Kind kind;
    uint32_t pc, stack;
    std::vector<uint32_t> outcomes = {};
    bool steered = false;
    bool exact = true;         // it always had an expression, with no doubtful constant
    bool more_shapes = false;  // than `goals` has room for
    bool forced = false;       // its other side is being, or has been, run by force
    std::shared_ptr<const State> first = {}, later = {};  // before two of its executions
    std::vector<Goal> goals = {};                         // one for each shape
    Goal deepest = {};  // the last execution, in the call that had the most

    uint64_t executions = 0, steers_seen = 0;
    int32_t lowest = 0, highest = 0;  // difference of its operands
    uint32_t call = 0, in_call = 0, most_in_a_call = 0;
    uint32_t last_outcome = 0, streak = 0, longest_streak = 0;
    size_t trail_length = 0;  // at its last execution

    bool is_settled() const { return kind != kJump && outcomes.size() > 1; }
    bool is_pending() const { return steered && !is_settled(); }
};

class Decisions {
public:
    std::vector<Decision> all;
    uint32_t call = 0;

    void start_call(uint64_t retired) {
        longest_call_ = longest_call(retired);
        call++, trail_.clear(), call_start_ = retired;
    }

    // In instructions, with what the runner did before the next call.
    uint64_t longest_call(uint64_t retired) const {
        return std::max(longest_call_, retired - call_start_);
    }

    Decision &at(Decision::Kind kind, const State &state) {
        const uint64_t place = uint64_t{state.stack} << 32 | state.pc;
        const auto [entry, added] = numbers_.try_emplace(place, uint32_t(all.size()));
        if (added) all.push_back({kind, state.pc, state.stack});
        return all[entry->second];
    }

    // Notes one execution. `symbol` is that of its outcome.
    void note(Decision &decision, uint32_t outcome, Symbol symbol, int32_t difference,
              const State &state, const CallStack &calls,
              const std::shared_ptr<Expressions> &expressions) {
        const bool again = decision.call == call;
        decision.in_call = again ? decision.in_call + 1 : 1;
        decision.streak = again && outcome == decision.last_outcome ? decision.streak + 1 : 1;
        decision.call = call, decision.last_outcome = outcome;
        auto &outcomes = decision.outcomes;
        if (std::find(outcomes.begin(), outcomes.end(), outcome) == outcomes.end())
            outcomes.push_back(outcome);

        if (symbol.flags) {
            decision.steered = true, steers_++;
            if (again && symbol.flags & Symbol::kData) steer_loop(decision, calls);
            if (expressions->enabled()) note_goal(decision, symbol, state, expressions);
        } else if (!decision.is_settled()) {
            // A counter has no colour, but it gets further when a steered loop runs longer.
            const bool further = difference < decision.lowest || difference > decision.highest;
            if (decision.executions && further && decision.steers_seen != steers_)
                decision.steered = true, decision.exact = false;
        }
        if (!decision.executions++) decision.lowest = decision.highest = difference;
        decision.lowest = std::min(decision.lowest, difference);
        decision.highest = std::max(decision.highest, difference);
        decision.steers_seen = steers_;
        if (decision.is_settled()) {
            decision.first = decision.later = nullptr;
        } else if (decision.kind == Decision::kBranch) {
            if (!(symbol.flags & Symbol::kData)) trail_.push_back(number(decision));
            if (!decision.first)
                decision.first = std::make_shared<State>(state);
            else if (decision.steered && !(decision.executions & (decision.executions - 1)))
                decision.later = std::make_shared<State>(state);
        }
        decision.trail_length = trail_.size();
    }

private:
    static constexpr size_t kMaxShapes = 6;

    uint32_t number(const Decision &decision) const { return uint32_t(&decision - all.data()); }

    // Data that can end a loop also decides whether the loop's other exits are ever taken.
    void steer_loop(const Decision &exit, const CallStack &calls) {
        for (size_t i = exit.trail_length; i < trail_.size(); i++) {
            Decision &other = all[trail_[i]];
            if (calls.encloses(other.stack, exit.stack)) other.steered = true, other.exact = false;
        }
    }

    void note_goal(Decision &decision, Symbol symbol, const State &state,
                   const std::shared_ptr<Expressions> &expressions) {
        if (!expressions->has(symbol) || symbol.flags & Symbol::kInexact) decision.exact = false;
        if (!expressions->has(symbol)) return;
        const Goal goal{expressions,
                        ++serials_,
                        call,
                        symbol.node,
                        (*expressions)[symbol.node].shape,
                        expressions->path.size(),
                        state.retired - call_start_};
        if (decision.kind != Decision::kAddress)
            expressions->path.push_back({number(decision), symbol.node});
        if (symbol.flags & Symbol::kData && decision.in_call > decision.most_in_a_call)
            decision.most_in_a_call = decision.in_call, decision.deepest = goal;
        auto &goals = decision.goals;
        if (decision.is_settled()) return goals.clear();
        const auto same = std::find_if(goals.begin(), goals.end(),
                                       [&](const Goal &old) { return old.shape == goal.shape; });
        // A later call has the changes that earlier goals asked for, so its goal builds on them.
        if (same != goals.end()) {
            if (same->call != call && goal.cost <= 2 * same->cost) *same = goal;
        } else if (goals.size() < kMaxShapes) {
            goals.push_back(goal);
        } else {
            decision.more_shapes = true;
        }
    }

    std::unordered_map<uint64_t, uint32_t> numbers_;
    std::vector<uint32_t> trail_;  // this call's executions of branches that went only one way
    uint64_t steers_ = 0, call_start_ = 0, longest_call_ = 0;
    uint32_t serials_ = 0;
};
