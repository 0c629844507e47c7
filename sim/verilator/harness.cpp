// The whole SoC as a shared library, driven from Python through the C functions at the end.
// The SoC stands still between calls, so a run depends only on its firmware and its input.
#include <algorithm>
#include <deque>
#include <memory>
#include <stdexcept>
#include <string>

#include "Vsim_top.h"
#include "monitor.h"
#include "pins.h"
#include "trace.h"
#include "verilated.h"
#include "verilated_syms.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

// Verilator would end the process, and Python with it.
void vl_fatal(const char *file, int line, const char *, const char *message) {
    throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + message);
}
void vl_finish(const char *file, int line, const char *scope) {
    vl_fatal(file, line, scope, "$finish");
}

class Simulation {
public:
    Monitor monitor;
    Trace trace;
    Pins pins;
    std::deque<uint8_t> input;
    std::string output;
    std::string error;
    uint64_t cycles = 0;

    Simulation([[maybe_unused]] const char *waves_path, uint64_t clock_hz)
        : half_period_ps_(500000000000 / clock_hz) {
        context_.threads(1);
        context_.traceEverOn(VM_TRACE);
        // The FST writer of Verilator 5.032 aborts on a model that has no name.
        top_ = std::make_unique<Vsim_top>(&context_, VM_TRACE ? "TOP" : "");
#if VM_TRACE
        top_->trace(&waves_, 99);
        waves_.open(waves_path);
#endif
    }

    void *variable(const char *scope_name, const char *name) const {
        const std::string path = std::string(VM_TRACE ? "TOP." : "") + scope_name;
        const VerilatedScope *scope = context_.scopeFind(path.c_str());
        const VerilatedVar *found = scope ? scope->varFind(name) : nullptr;
        return found ? found->datap() : nullptr;
    }

    Stop run(uint64_t budget) {
        Verilated::threadContextp(&context_);
        try {
            for (; budget; budget--)
                if (const Stop stop = step(); stop != Stop::None) return stop;
        } catch (const std::runtime_error &failure) {
            error = failure.what();
            return Stop::RtlError;
        }
        return Stop::None;
    }

    ~Simulation() { Verilated::threadContextp(&context_); }

private:
    friend class Recorder;  // of power traces, in the probed build

    static constexpr uint64_t kResetCycles = 8;

    const uint64_t half_period_ps_;
    VerilatedContext context_;
    std::unique_ptr<Vsim_top> top_;
#if VM_TRACE
    VerilatedFstC waves_;
#endif

    void set_clock(bool level) {
        top_->clk = level;
        top_->eval();
#if VM_TRACE
        waves_.dump((2 * cycles + level) * half_period_ps_);
#endif
    }

    Stop step() {
        top_->reset = cycles < kResetCycles;
        top_->rx_valid = !input.empty() && cycles > kResetCycles;
        if (top_->rx_valid) {
            monitor.console_was_busy();
            top_->rx_data = input.front();
            if (top_->rx_ready) input.pop_front();
        }
        set_clock(false);
        set_clock(true);
        if (++cycles <= kResetCycles) return Stop::None;
        trace.observe(*top_, cycles);
        if (pins.has_inputs_to_come()) monitor.expect_change();
        pins.step(cycles);
        const Stop stop = monitor.observe(*top_);
        if (top_->tx_valid) {
            output.push_back(static_cast<char>(top_->tx_data));
            monitor.console_was_busy();
            if (stop == Stop::None || stop == Stop::Starved)
                return top_->tx_data == '\n' ? Stop::Line : Stop::None;
        }
        return stop;
    }
};

#pragma GCC visibility push(default)
extern "C" {

Simulation *sim_create(const char *waves_path, uint64_t clock_hz) {
    return new Simulation(waves_path, clock_hz);
}
void sim_destroy(Simulation *sim) { delete sim; }
void sim_watch(Simulation *sim, const Watch *watch) { sim->monitor.watch = *watch; }
void *sim_variable(Simulation *sim, const char *scope, const char *name) {
    return sim->variable(scope, name);
}
Stop sim_run(Simulation *sim, uint64_t budget) { return sim->run(budget); }

void sim_send(Simulation *sim, const uint8_t *bytes, size_t count) {
    sim->input.insert(sim->input.end(), bytes, bytes + count);
}
size_t sim_receive(Simulation *sim, char *buffer, size_t capacity) {
    const size_t count = sim->output.copy(buffer, capacity);
    sim->output.erase(0, count);
    return count;
}

void sim_set_pins(Simulation *sim, uint64_t cycle, uint32_t *port, uint32_t value) {
    sim->pins.set_at(cycle, port, value);
}
void sim_log_pins(Simulation *sim, const char *path, const char *name, const uint32_t *port) {
    sim->pins.log(path, name, port);
}

void sim_trace(Simulation *sim, bool enabled) { sim->trace.enabled = enabled; }
size_t sim_trace_length(const Simulation *sim) { return sim->trace.records.size(); }
void sim_take_trace(Simulation *sim, Record *buffer) {
    std::copy(sim->trace.records.begin(), sim->trace.records.end(), buffer);
    sim->trace.records.clear();
}

uint64_t sim_cycles(const Simulation *sim) { return sim->cycles; }
uint64_t sim_stalled_cycles(const Simulation *sim) { return sim->monitor.stalled_cycles; }
uint32_t sim_pc(const Simulation *sim) { return sim->monitor.pc; }
uint32_t sim_address(const Simulation *sim) { return sim->monitor.address; }
uint8_t sim_opcode(const Simulation *sim) { return sim->monitor.opcode; }
const char *sim_error(const Simulation *sim) { return sim->error.c_str(); }
}
#pragma GCC visibility pop
