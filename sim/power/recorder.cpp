// Adds power traces to the simulator: a snapshot, and a short run from it for each input.
// Built after harness.cpp, in the same translation unit. Driven by fantosoc/leakage/power/scope.py.
#include <cstring>
#include <vector>

#include "Vsim_top__Syms.h"

struct Probe {
    const uint8_t *value;
    size_t bytes;
};

// Mirrored in model.py and scope.py.
enum class Sampling : uint32_t { HammingWeight, HammingDistance };

struct Recording {
    Sampling sampling;
    const uint32_t *open_pcs;
    size_t open_pc_count;
    uint64_t most_cycles_before;
    uint64_t cycles;
    const Probe *probes;
    size_t probe_count;
    uint8_t *input_lanes[4];
    size_t input_bytes;

    bool transitions() const { return sampling == Sampling::HammingDistance; }

    // Before the probes' come the register file's, and among weights the stored word's.
    size_t samples_per_cycle() const { return (transitions() ? 1 : 2) + probe_count; }
};

class Recorder {
public:
    explicit Recorder(Simulation &sim) : sim_(sim) {}

    bool run_to(const uint32_t *pcs, size_t count, uint64_t budget) {
        Verilated::threadContextp(&sim_.context_);
        for (const Vsim_top &top = *sim_.top_; budget; budget--) {
            if (sim_.step() > Stop::Starved) return false;
            if (top.retired && std::count(pcs, pcs + count, top.pc)) return true;
        }
        return false;
    }

    // All of the model's state is plain data in its symbol table, which stays where it is.
    void take_snapshot() {
        snapshot_.assign(model(), model() + sizeof(Vsim_top__Syms));
        monitor_ = sim_.monitor;
    }

#ifdef __x86_64__
    __attribute__((target("popcnt")))
#endif
    bool record(const Recording &how, const uint8_t *input, uint16_t *samples) {
        std::memcpy(model(), snapshot_.data(), snapshot_.size());
        sim_.monitor = monitor_;
        sim_.output.clear();
        for (size_t i = 0; i < how.input_bytes; i++) how.input_lanes[i % 4][i / 4] = input[i];
        if (!run_to(how.open_pcs, how.open_pc_count, how.most_cycles_before)) return false;

        uint32_t registers[32];
        std::memcpy(registers, sim_.monitor.registers_, sizeof registers);
        previous_.clear();
        for (const Probe *probe = how.probes; probe != how.probes + how.probe_count; probe++)
            previous_.insert(previous_.end(), probe->value, probe->value + probe->bytes);
        if (!how.transitions()) std::fill(previous_.begin(), previous_.end(), 0);

        const Vsim_top &top = *sim_.top_;
        for (uint64_t cycle = 0; cycle < how.cycles; cycle++) {
            if (sim_.step() > Stop::Starved) return false;
            uint32_t written = 0;
            if (top.retired && top.written_register) {
                written = top.written_value;
                if (how.transitions()) written ^= registers[top.written_register];
                registers[top.written_register] = top.written_value;
            }
            *samples++ = __builtin_popcount(written);
            if (!how.transitions())
                *samples++ = top.retired && top.stores ? __builtin_popcount(top.store_data) : 0;
            uint8_t *previous = previous_.data();
            for (size_t i = 0; i < how.probe_count; previous += how.probes[i++].bytes)
                *samples++ = distance(how.probes[i], previous, how.transitions());
        }
        return true;
    }

    // A line for each visible variable: scope, name, address and size.
    const char *variables() {
        listing_.clear();
        for (const auto &[scope_name, scope] : *sim_.context_.scopeNameMap()) {
            if (!scope->varsp()) continue;
            for (const auto &[name, variable] : *scope->varsp()) {
                if (variable.isParam()) continue;
                listing_ += std::string(scope_name) + " " + name + " " +
                            std::to_string(reinterpret_cast<uintptr_t>(variable.datap())) + " " +
                            std::to_string(variable.totalSize()) + "\n";
            }
        }
        return listing_.c_str();
    }

private:
    Simulation &sim_;
    Monitor monitor_;
    std::vector<uint8_t> snapshot_, previous_;
    std::string listing_;

    uint8_t *model() { return reinterpret_cast<uint8_t *>(sim_.top_->rootp->vlSymsp); }

    template <typename Word>
    static unsigned word_distance(const uint8_t *value, uint8_t *previous, bool remember) {
        Word now, before;
        std::memcpy(&now, value, sizeof now);
        std::memcpy(&before, previous, sizeof before);
        if (remember) std::memcpy(previous, &now, sizeof now);
        return __builtin_popcount(now ^ before);
    }

    static unsigned distance(const Probe &probe, uint8_t *previous, bool remember) {
        unsigned bits = 0;
        size_t at = 0;
        for (; at + 4 <= probe.bytes; at += 4)
            bits += word_distance<uint32_t>(probe.value + at, previous + at, remember);
        for (; at < probe.bytes; at++)
            bits += word_distance<uint8_t>(probe.value + at, previous + at, remember);
        return bits;
    }
};

#pragma GCC visibility push(default)
extern "C" {

Recorder *power_create(Simulation *sim) { return new Recorder(*sim); }
void power_destroy(Recorder *recorder) { delete recorder; }
const char *power_variables(Recorder *recorder) { return recorder->variables(); }

bool power_snapshot_at(Recorder *recorder, uint32_t pc, uint64_t budget) try {
    if (!recorder->run_to(&pc, 1, budget)) return false;
    recorder->take_snapshot();
    return true;
} catch (const std::runtime_error &) {
    return false;
}

bool power_record(Recorder *recorder, const Recording *how, const uint8_t *inputs, size_t count,
                  uint16_t *samples) try {
    const size_t length = how->cycles * how->samples_per_cycle();
    for (size_t i = 0; i < count; i++)
        if (!recorder->record(*how, inputs + i * how->input_bytes, samples + i * length))
            return false;
    return true;
} catch (const std::runtime_error &) {
    return false;
}
}
#pragma GCC visibility pop
