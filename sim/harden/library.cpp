// Hardens the blocks that some traced calls run in their windows, until none has a conflict.
// Driven by fantosoc/hardening/search.py.
#include <map>
#include <utility>

#include "annealing.h"
#include "dataflow.h"

// Mirrored in search.py. A block's lines come together, and take the place of its statements.
struct Line {
    uint32_t block;  // its first statement
    uint32_t kind, statement;
    uint32_t destination, a, b;  // for the load of a spare word, `a` is its depth in the stack
};

class Hardener {
public:
    Hardener(const Machine &machine, UnitModel unit_model)
        : machine_(machine), unit_model_(unit_model) {}

    std::vector<Call> calls;

    // Runs the calls, and mends the blocks in which values conflict. Returns how many it changed.
    // A change may upset the next block, so between whole passes it is enough to go a little
    // beyond the last changes.
    size_t mend(bool is_whole) {
        for (auto &[key, site] : sites_) site.restart(machine_);
        // Four sets of secrets may agree in a bit, so code that runs seldom gets several draws.
        size_t length = 1;
        for (const Call &call : calls) length += call.trace.size();
        const size_t draws = machine_.has_two_shares
                                 ? std::clamp<size_t>(kDrawnInstructions / length, 1, kMaxDraws)
                                 : 1;
        for (Call &call : calls) {
            const size_t horizon = std::exchange(call.horizon, 0);
            for (size_t draw = 0; draw < (call.unit_results.empty() ? draws : 1); draw++)
                if (is_whole || horizon) follow(call, is_whole ? call.trace.size() : horizon, draw);
        }
        size_t instructions = 1, changed = 0;
        for (auto &[key, site] : sites_)
            instructions += site.has_conflict && !site.annealed ? site.block.nodes.size() : 0;
        const size_t effort = std::clamp<size_t>(kMoves / instructions, 150, 2000);
        for (auto &[key, site] : sites_) {
            if (!site.has_conflict || key.second) continue;
            Block block = site.block;  // any change may upset the next, so it must be a gain
            Annealing search(machine_, block, site.executions);
            const int before = search.conflicts();
            if (!std::exchange(site.annealed, true))
                search.anneal(site.block.nodes.size() * effort /
                              (site.runs_in_first_draw < kHotRuns ? 10 : 1));
            // A repair may undo the last, whose conflict arose in runs that it does not see.
            site.repairs++ < kMaxRepairs ? search.repair() : search.pad();
            if (search.conflicts() >= before) continue;
            site.block = std::move(block), changed++;
            size_t &horizon = site.call->horizon;
            horizon = std::max(horizon, std::min(site.position + kBeyond, site.call->trace.size()));
        }
        return changed;
    }

    void isolate(uint32_t statement) {
        for (auto &[key, site] : sites_)
            for (Node &node : site.block.nodes)
                node.isolated |= node.instruction.statement == statement;
    }

    const std::vector<Line> &lines() {
        lines_.clear();
        for (const auto &[key, site] : sites_)
            for (const Step &step : site.block.steps)
                if (site.runs && !key.second) write(key.first, site.block, step);
        return lines_;
    }

private:
    static constexpr size_t kMoves = 600'000, kHotRuns = 6, kBeyond = 2000;
    static constexpr size_t kDrawnInstructions = 600'000, kMaxDraws = 8, kMaxRepairs = 3;
    static constexpr size_t kAlwaysKept = 3, kMaxKept = 24, kAlwaysChecked = 64, kThenEvery = 37;
    static constexpr uint32_t kForeign = UINT32_MAX;  // the statement of code that is not ours

    struct Site {
        Block block;
        bool annealed = false, has_conflict = false;
        size_t runs = 0, runs_in_first_draw = 0;  // in a window
        std::vector<Execution> executions{};      // a few, and those with a conflict that is new
        std::map<Meeting, bool> meetings{};
        PipelineState at_exit{};
        Call *call = nullptr;  // that showed its last new conflict
        size_t position = 0, repairs = 0;

        void restart(const Machine &machine) {
            has_conflict = false, runs = runs_in_first_draw = 0;
            executions.clear(), meetings.clear();
            predict(machine);
        }

        void predict(const Machine &machine) {
            at_exit = {};
            const auto note = [&](const Meeting &meeting) { meetings[meeting]; };
            for (const Step &step : block.steps) Pipeline(machine, block, at_exit, note).take(step);
        }

        // Returns whether any conflict is new.
        bool check(Execution values) {
            // No rewriting hides a value that follows the secrets by itself.
            for (Word &value : values)
                if (leaks_alone(value.get())) value = nullptr;
            bool is_new = false;
            for (auto &[meeting, conflicts] : meetings)
                if (!conflicts && conflict(values, meeting)) is_new = conflicts = true;
            has_conflict |= is_new;
            // The first executions may be special, as when a register is still zero.
            const bool is_sample = runs <= kAlwaysKept || (runs < 20 && runs % 5 == 0);
            if ((is_new || is_sample) && executions.size() < kMaxKept)
                executions.push_back(std::move(values));
            return is_new;
        }
    };

    const Machine machine_;
    const UnitModel unit_model_;
    // Ours by their first statement. Any other instruction stands alone, under its place in a call.
    std::map<std::pair<uint32_t, const Instruction *>, Site> sites_;
    std::vector<Line> lines_;

    Site &site_at(const Call &call, const Retired *first) {
        const Instruction &head = call.instructions[first->instruction];
        const bool is_ours = head.statement != kForeign;
        const std::pair key(head.statement, is_ours ? nullptr : &head);
        if (const auto found = sites_.find(key); found != sites_.end()) return found->second;
        std::vector<Node> nodes;
        for (const Retired *next = first;; next++) {
            Instruction instruction = call.instructions[next->instruction];
            const bool is_device = instruction.effect.width && !machine_.is_ram(next->address);
            instruction.pinned |= is_device && instruction.stores();
            nodes.push_back({instruction, 0, 0, next->address, is_device, false});
            if (instruction.ends_block) break;
        }
        Site &site = sites_.emplace(key, Site{Block(std::move(nodes))}).first->second;
        site.restart(machine_);
        return site;
    }

    void follow(Call &call, size_t length, size_t draw) {
        Dataflow dataflow(machine_, call, unit_model_, 1 + draw);
        Execution values(kHeld), next(kHeld);
        for (const Retired *at = call.trace.data(); at < call.trace.data() + length;) {
            Site &site = site_at(call, at);
            const bool in_window = at->in_window;
            const uint32_t kept =
                call.instructions[at->instruction].live_before | ~machine_.allocatable;
            for (size_t place = 0; at->clears_registers && place < kHeld; place++)
                if (place >= kRegisters || !(kept >> place & 1)) values[place] = nullptr;
            values.resize(site.block.slots());
            bool is_news = dataflow.start_block(*at) && !std::exchange(site.block.is_crowded, true);
            for (size_t i = 0; i < site.block.nodes.size(); i++, at++) {
                if (at->clears_stack) dataflow.clear_stack(at->stack_pointer);
                for (uint32_t spare = 0; !i && in_window && spare < 2; spare++)
                    values[kSpareWord + spare] =
                        dataflow.seen(at->stack_pointer - kSpareWordsApart * (spare + 1));
                if (dataflow.run(*at, &values[result_of(i)]) && in_window)
                    is_news |= !std::exchange(site.block.nodes[i].may_miss, true);
            }
            if (is_news) site.predict(machine_);
            site.runs += in_window, site.runs_in_first_draw += in_window && !draw;
            // With more than two shares, only leftovers conflict, and those show at once.
            if (in_window && site.block.last().statement != kForeign &&
                (site.runs <= (machine_.has_two_shares ? kAlwaysChecked : kAlwaysKept) ||
                 site.runs % kThenEvery == 0) &&
                site.check(values))
                site.call = &call, site.position = at - call.trace.data();
            for (size_t place = 0; place < kHeld; place++)
                if (site.at_exit.held[place] != place)
                    next[place] = values[site.at_exit.held[place]];
            for (size_t place = 0; place < kHeld; place++)
                if (site.at_exit.held[place] != place) values[place] = std::move(next[place]);
            values.resize(kHeld);
        }
    }

    void write(uint32_t first, const Block &block, const Step &step) {
        if (step.kind == Kind::kEnd) return;
        Line line{first, uint32_t(step.kind), 0, step.index, kSpareWordsApart * (step.index + 1),
                  0};
        if (step.kind == Kind::kOriginal) {
            const Node &node = block.nodes[step.index];
            if (node.instruction.glued) return;
            line.statement = node.instruction.statement;
            line.destination =
                node.instruction.pinned ? UINT32_MAX : block.register_of[result_of(step.index)];
            line.a = block.register_of[step.swapped ? node.b : node.a];
            line.b = block.register_of[step.swapped ? node.a : node.b];
        }
        if (step.clears_cell)
            lines_.push_back({first, uint32_t(Kind::kClearCell), line.statement, 0, line.a, 0});
        lines_.push_back(line);
    }
};

#pragma GCC visibility push(default)
extern "C" {

Hardener *harden_create(const Machine *machine, UnitModel model) {
    return new Hardener(*machine, model);
}
void harden_destroy(Hardener *hardener) { delete hardener; }
size_t harden_mend(Hardener *hardener, bool is_whole) { return hardener->mend(is_whole); }
void harden_isolate(Hardener *hardener, uint32_t statement) { hardener->isolate(statement); }

void harden_add_call(Hardener *hardener, const Instruction *table, size_t instructions,
                     const Retired *trace, size_t retired, const Range *ranges, size_t count) {
    hardener->calls.push_back(
        {{table, table + instructions}, {trace, trace + retired}, {ranges, ranges + count}, {}});
}

const Line *harden_lines(Hardener *hardener, size_t *count) {
    const std::vector<Line> &lines = hardener->lines();
    *count = lines.size();
    return lines.data();
}
}
#pragma GCC visibility pop
