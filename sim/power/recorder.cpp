// Adds to the simulator what recording takes: a snapshot to run from, and its variables' places.
// Built after harness.cpp, in the same translation unit.
// Driven by fantosoc/commands/leakage/power/scope.py.
#include <cstring>
#include <vector>

#include "Vsim_top__Syms.h"

class Recorder {
public:
    size_t snapshots = 0;

    explicit Recorder(Simulation &sim) : sim_(sim) {}

    const uint32_t *registers() const { return monitor_.registers_; }

    // Runs on, and stops early with a new snapshot if this instruction retires. All of the model's
    // state is plain data in its symbol table, which stays where it is.
    Stop run(uint32_t pc, uint64_t budget) {
        for (; budget; budget--) {
            const Stop stop = sim_.run(1);
            if (sim_.top_->rvfi_valid && sim_.top_->rvfi_pc_rdata == pc) {
                snapshot_.assign(model(), model() + sizeof(Vsim_top__Syms));
                monitor_ = sim_.monitor, snapshots++;
                return stop;
            }
            if (stop != Stop::None) return stop;
        }
        return Stop::None;
    }

    // `cells` says where each byte of the mailbox lies.
    void restore(uint8_t *const *cells, const uint8_t *mailbox, size_t bytes) {
        Verilated::threadContextp(&sim_.context_);
        std::memcpy(model(), snapshot_.data(), snapshot_.size());
        sim_.monitor = monitor_;
        sim_.output.clear();
        for (size_t i = 0; i < bytes; i++) *cells[i] = mailbox[i];
    }

    // A line for each visible variable: scope, name, address and size.
    const char *variables() {
        listing_.clear();
        for (const auto &[scope_name, scope] : *sim_.context_.scopeNameMap()) {
            if (!scope->varsp()) continue;
            for (const auto &[name, variable] : *scope->varsp()) {
                if (variable.isParam()) continue;
                listing_ += std::string(scope_name) + "\t" + name + "\t" +
                            std::to_string(reinterpret_cast<uintptr_t>(variable.datap())) + "\t" +
                            std::to_string(variable.totalSize()) + "\n";
            }
        }
        return listing_.c_str();
    }

private:
    Simulation &sim_;
    Monitor monitor_;
    std::vector<uint8_t> snapshot_;
    std::string listing_;

    uint8_t *model() { return reinterpret_cast<uint8_t *>(sim_.top_->rootp->vlSymsp); }
};

#pragma GCC visibility push(default)
extern "C" {

Recorder *power_create(Simulation *sim) { return new Recorder(*sim); }
void power_destroy(Recorder *recorder) { delete recorder; }
const char *power_variables(Recorder *recorder) { return recorder->variables(); }
const uint32_t *power_registers(Recorder *recorder) { return recorder->registers(); }

void power_restore(Recorder *recorder, uint8_t *const *cells, const uint8_t *mailbox,
                   size_t bytes) {
    recorder->restore(cells, mailbox, bytes);
}

Stop power_run(Recorder *recorder, uint32_t pc, uint64_t budget) {
    return recorder->run(pc, budget);
}
size_t power_snapshots(const Recorder *recorder) { return recorder->snapshots; }
}
#pragma GCC visibility pop
