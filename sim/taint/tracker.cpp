// The tracker's interface. fantosoc/commands/leakage/timing/taint/tracker.py mirrors its types.
#include "tracker.h"

#include <algorithm>
#include <string>

#include "forced_run.h"
#include "query.h"

namespace {

// A decision with a way that no call took, or with a loop that an input may take further.
struct Side {
    uint32_t number, kind, pc, stack, outcome, outcomes, last_call;
    uint32_t pending, exact, all_shapes;
};

struct Listed {
    uint32_t side, serial, call, shape, deepest;
};

struct Session : Tracker {
    Session(const Machine &machine, Decoder decoder) : Tracker(machine), forced(*this, decoder) {}

    ForcedRuns forced;
    // What the last calls returned.
    std::vector<Event> forced_events;
    std::vector<Release> releases;
    std::vector<Side> sides;
    std::vector<Listed> goals;
    std::string query;
};

template <typename Item> const Item *give(const std::vector<Item> &items, size_t *count) {
    *count = items.size();
    return items.data();
}

}  // namespace

extern "C" {

Session *taint_create(const Machine *machine, Decoder decoder) {
    return new Session(*machine, decoder);
}
void taint_destroy(Session *session) { delete session; }
void taint_mark(Session *session, uint32_t address, uint8_t mark) { session->mark(address, mark); }

void taint_map_unit(Session *session, uint32_t base, uint32_t bytes, const char *aiger) {
    session->mapped_units.emplace_back(base, bytes, aiger);
}

Meaning taint_meaning(const char *name) {
    for (uint32_t index = 0; index < std::size(named::kAll); index++)
        if (std::string(name) == named::kAll[index].name)
            return Meaning(uint32_t(Meaning::kFirstNamed) + index);
    return Meaning::kPlain;
}

void taint_teach(Session *session, uint32_t instruction, const Effect *effect) {
    session->effects[instruction] = *effect;
}

bool taint_write(Session *session, uint32_t address, const uint8_t *bits, const uint8_t *secret,
                 size_t count) {
    ShadowMemory &memory = session->state.memory;
    if (!memory.holds(address, count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        memory.put(address + i, bits[i], secret[i]);
        memory.colour(address + i, {});
    }
    return true;
}

void taint_keep_secret(Session *session, uint32_t address, uint32_t count) {
    if (!session->state.memory.holds(address, count)) return;
    for (uint32_t i = 0; i < count; i++) session->state.memory.keep_secret(address + i);
}

uint32_t taint_secret_bits(Session *session, uint32_t address) {
    const ShadowMemory &memory = session->state.memory;
    return memory.holds(address, 4) ? memory.read(address, 4).secret : 0;
}

// Places a watch, or moves it. Returns how many of its bytes have been used.
size_t taint_watch(Session *session, size_t number, uint32_t start, uint32_t bytes) {
    session->watches.resize(std::max(session->watches.size(), number + 1));
    Watch &watch = session->watches[number];
    watch.start = start, watch.bytes = bytes;
    watch.used.resize(std::max<size_t>(watch.used.size(), bytes));
    return size_t(std::count(watch.used.begin(), watch.used.end(), true));
}

// Returns how many records it has followed.
size_t taint_follow(Session *session, const Record *records, size_t count) {
    size_t done = 0;
    while (done < count && session->follow(records[done])) done++;
    return done;
}

void taint_expect(Session *session, uint32_t frame, uint32_t bytes, const Input *inputs,
                  size_t count, bool with_expressions) {
    session->expect(frame, bytes, {inputs, inputs + count}, with_expressions);
}

void taint_start_call(Session *session) { session->start_call(); }

const Release *taint_end_call(Session *session, size_t *count) {
    session->in_call = false;
    session->releases.clear();
    for (const auto &entry : session->findings.releases) session->releases.push_back(entry.second);
    return give(session->releases, count);
}

const Event *taint_events(Session *session, size_t *count) {
    return give(session->findings.events, count);
}

const CallStack::Frame *taint_frame(Session *session, uint32_t stack) {
    return &session->calls.frame(stack);
}

const Side *taint_sides(Session *session, size_t *count) {
    session->sides.clear(), session->goals.clear();
    for (uint32_t number = 0; number < session->decisions.all.size(); number++) {
        const Decision &d = session->decisions.all[number];
        if (!d.is_pending() && !d.deepest.serial) continue;
        session->sides.push_back({number, d.kind, d.pc, d.stack, d.outcomes[0],
                                  uint32_t(d.outcomes.size()), d.call, d.is_pending(),
                                  d.exact && !d.goals.empty(), !d.more_shapes});
        for (const Goal &goal : d.goals)
            session->goals.push_back({number, goal.serial, goal.call, goal.shape, false});
        if (const Goal &goal = d.deepest; goal.serial && d.kind == Decision::kBranch)
            session->goals.push_back({number, goal.serial, goal.call, goal.shape, true});
    }
    return give(session->sides, count);
}

// Lists the goals of what taint_sides last gave.
const Listed *taint_goals(Session *session, size_t *count) { return give(session->goals, count); }

const char *taint_query(Session *session, uint32_t side, uint32_t serial) {
    const Decision &decision = session->decisions.all[side];
    const Goal *goal = &decision.deepest;
    for (const Goal &other : decision.goals)
        if (other.serial == serial) goal = &other;
    Query query(*goal->expressions, session->state.memory);
    std::vector<uint32_t> avoided{(*goal->expressions)[goal->node].bits};
    if (decision.kind == Decision::kJump) {
        const Machine &machine = session->machine;
        query.require_code(goal->node, machine.ram_base, machine.ram_base + machine.ram_bytes);
        avoided = decision.outcomes;
    }
    return (session->query = query.text(goal->node, goal->conditions, avoided)).c_str();
}

const Event *taint_force(Session *session, uint32_t side, size_t *count) {
    return give(session->forced_events = session->forced.explore(side), count);
}
}
