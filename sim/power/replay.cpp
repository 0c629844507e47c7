// Computes the power samples of a call: by simulating it, or by following it once on symbols and
// replaying that for many inputs at once. One library serves every SoC. Driven by scope.py,
// replay.py and moments.py, in fantosoc/commands/leakage/power/.
#include <set>
#include <string>

#include "products.h"
#include "simulated_soc.h"
#include "symbolic_soc.h"
#include "vector_program.h"
#include "welch.h"

struct Replay {
    SymbolicSoc soc;
    const Probes &probes;
    const size_t watched;  // operands
    Sampler<SymbolicSoc> sampler{soc, probes};
    std::vector<Value> history{};    // their values at the start of each cycle
    std::vector<Value> results{};    // of each instruction so far
    size_t earlier_results = 0;      // that the earlier parts of the window gave
    std::vector<bool> is_unknown{};  // by node

    template <typename Visit> void visit_state(Visit visit, size_t first_result, bool is_whole) {
        soc.visit_state(visit, is_whole);
        for (Value &value : sampler.held) visit(value);
        for (size_t i = first_result; i < results.size(); i++) visit(results[i]);
    }

    // A sample is given as its node, or as the complement of its value if that is constant.
    void follow(size_t cycles, const bool *wanted, int32_t *named) {
        const size_t width = wanted ? probes.samples_per_cycle() : 0, first_result = results.size();
        std::vector<Value> samples(cycles * width), seen;
        for (size_t cycle = 0; cycle < cycles; cycle++) {
            soc.step(wanted);
            for (size_t i = 0; i < watched; i++) seen.push_back(soc.watched(i));
            wanted ? sampler.sample(&samples[cycle * width]) : sampler.skip();
            if (!soc.control(probes.retirement.valid)) continue;
            soc.control(probes.retirement.pc_rdata);
            results.push_back(sampler.result);
        }
        for (size_t i = 0; i < samples.size(); i++)
            if (!wanted[i]) samples[i] = {};
        soc.graph.collect([&](auto visit) {
            visit_state(visit, first_result, false);
            for (std::vector<Value> *roots : {&samples, &seen})
                for (Value &value : *roots) visit(value);
        });
        soc.forget_stores();
        history.insert(history.end(), seen.begin(), seen.end());
        for (const Value &sample : samples) *named++ = sample.node ? sample.node : ~sample.ones;
    }

    void end_part() {
        soc.graph.end_part([&](auto visit) { visit_state(visit, earlier_results, true); });
        earlier_results = results.size();
    }

    // The nodes that the state holds after a part, in order, and then the next part's first.
    std::vector<uint32_t> frontier() {
        const std::vector<Node> &nodes = soc.graph.nodes;
        for (size_t i = is_unknown.size(); i < nodes.size(); i++)
            is_unknown.push_back(i && (nodes[i].op == Op::Unknown || is_unknown[nodes[i].a] ||
                                       is_unknown[nodes[i].b]));
        std::set<uint32_t> found{uint32_t(nodes.size())};
        const auto add = [&](const Value &value) {
            if (value.node && !is_unknown[value.node]) found.insert(value.node);
        };
        visit_state(add, results.size(), true);
        return {found.begin(), found.end()};
    }
};

static thread_local std::string refusal;

template <typename Work> static auto unless_refused(Work work) -> decltype(work()) try {
    const std::lock_guard lock(SymbolicSoc::code_lock);
    return work();
} catch (const NoReplay &reason) {
    refusal = reason.what();
    return {};
}

#pragma GCC visibility push(default)
extern "C" {

SimulatedSoc *call_create(const Stepper *stepper, const Probes *probes) {
    return new SimulatedSoc(*stepper, *probes);
}
void call_destroy(SimulatedSoc *call) { delete call; }
bool call_record(SimulatedSoc *call, Recording *run) { return call->record(*run); }
size_t call_list(SimulatedSoc *call, Retired *log) { return call->list(log); }

void sum_products(const Products *products, const uint16_t *traces, size_t count, double *sums) {
    ProductSums(*products, traces, count).add_to(sums);
}
void welch_t(const Moments *classes, size_t fixed, size_t tests, size_t columns, float *t,
             float *errors) {
    welch(classes, fixed, classes[fixed], tests, columns, t, errors);
}

// Why this thread's last call returned null.
const char *replay_refusal() { return refusal.c_str(); }

Replay *replay_create(const Logic *logic, const Probes *probes, bool keeps_history) {
    const size_t watched = keeps_history ? logic->watched.count : 0;
    return unless_refused([&] { return new Replay{{*logic, *probes}, *probes, watched}; });
}
void replay_destroy(Replay *replay) { delete replay; }

// These two serve the prover.
const Value *replay_history(const Replay *replay) { return replay->history.data(); }
const Node *replay_nodes(const Replay *replay) { return replay->soc.graph.nodes.data(); }

Replay *replay_follow(Replay *replay, size_t cycles, const bool *wanted, int32_t *samples) {
    return unless_refused([&] { return replay->follow(cycles, wanted, samples), replay; });
}

Replay *replay_end_part(Replay *replay) {
    return unless_refused([&] { return replay->end_part(), replay; });
}

size_t replay_instructions(const Replay *replay) { return replay->results.size(); }

// Returns how many there are, and gives them unless `nodes` is null.
size_t replay_frontier(Replay *replay, uint32_t *nodes) {
    const std::vector<uint32_t> frontier = replay->frontier();
    if (nodes) std::copy(frontier.begin(), frontier.end(), nodes);
    return frontier.size();
}

// Gives the node of each instruction's result, from one on.
void replay_results(const Replay *replay, size_t first, int32_t *nodes) {
    for (size_t i = first; i < replay->results.size(); i++) *nodes++ = replay->results[i].node;
}

// Tells for each instruction whether its result reads the mailbox from a byte on.
void replay_reading(const Replay *replay, size_t first_byte, bool *reads) {
    const std::vector<bool> reading = replay->soc.graph.reading(first_byte);
    for (const Value &result : replay->results) *reads++ = reading[result.node];
}

VectorProgram *program_create(const Replay *replay, const uint32_t *samples, size_t count,
                              bool gives_words, const uint32_t *frontier, size_t inputs) {
    return unless_refused([&] {
        return new VectorProgram(replay->soc.graph, samples, count, gives_words, frontier, inputs);
    });
}
void program_destroy(VectorProgram *program) { delete program; }

void program_run(const VectorProgram *program, const uint8_t *mailboxes, size_t mailbox_bytes,
                 size_t traces, const Outputs *outputs) {
    program->run(mailboxes, mailbox_bytes, traces, *outputs);
}
}
#pragma GCC visibility pop
