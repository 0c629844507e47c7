// Runs a simulator through one call, and records its power samples or its instructions.
#pragma once

#include <cstring>

#include "sampling.h"

// These three types are mirrored in scope.py.
struct Stepper {
    int32_t (*run)(void *simulation, uint64_t cycles);  // sim_run, of sim/verilator/harness.cpp
    void *simulation;
    int32_t last_harmless_stop;
    uint64_t max_cycles;  // of the whole job
    uint32_t end_pc;
};

struct Recording {
    const uint32_t *open_pcs;  // sampling starts when the first of these retires
    size_t open_pc_count;
    const uint32_t *round_pcs;  // it stops when `rounds` of these have, or at the call's end
    size_t round_pc_count;
    uint64_t rounds, max_cycles;
    uint64_t skipped_cycles;  // from that start, which are left to other parts of the window
    const uint32_t *const *stage_pcs;
    size_t stage_count;

    uint16_t *samples;
    // For each cycle: whether an instruction retired, the last that did, and those in the stages.
    uint32_t *places;
    uint64_t cycles_before, instructions_before;
    uint64_t cycles;  // if some are there already, the last recording goes on
};

struct Retired {
    uint32_t pc, written_register, result, cycle;
};

struct Numbers {
    using Word = uint32_t;

    static Word read(const Probe &probe) {
        Word word = 0;
        if (probe.bytes == sizeof word)
            std::memcpy(&word, probe.value, sizeof word);
        else
            for (size_t i = 0; i < probe.bytes; i++) word |= probe.value[i] << 8 * i;
        return word;
    }
    static Word control(const Probe &probe) { return read(probe); }
    static Word constant(uint32_t number) { return number; }
    static Word distance(Word a, Word b) { return __builtin_popcount(a ^ b); }
    static Word add(Word a, Word b) { return a + b; }
    static Word insert(Word into, Word part, uint32_t shift, uint32_t mask) {
        return (into & ~mask) | (part << shift & mask);
    }
};

class SimulatedSoc : Numbers {
public:
    SimulatedSoc(const Stepper &stepper, const Probes &probes)
        : stepper_(stepper), probes_(probes), now_(probes.retirement) {}

#ifdef __x86_64__
    __attribute__((target("popcnt"), flatten))
#endif
    bool
    record(Recording &run) {
        if (!(run.cycles ? step() : reach_start(run))) return false;
        uint32_t *place = run.places + run.cycles * (2 + run.stage_count);
        for (uint64_t rounds = 0;;) {
            sampler_.sample(run.samples + run.cycles++ * probes_.samples_per_cycle());
            *place++ = retires_;
            *place++ = pc_;
            for (size_t i = 0; i < run.stage_count; i++) *place++ = *run.stage_pcs[i];
            if (run.cycles == run.max_cycles || retires(&stepper_.end_pc, 1)) return true;
            if (retires(run.round_pcs, run.round_pc_count) && ++rounds == run.rounds) return true;
            if (!step()) return false;
        }
    }

    // Returns how many instructions retired, or 0 after a fault. `log` has room for one a cycle.
    size_t list(Retired *log) {
        for (size_t count = 0; step();) {
            if (!retires_) continue;
            const uint32_t written = read(now_.rd_addr);
            log[count++] = {pc_, written, written ? read(now_.rd_wdata) : 0, uint32_t(cycles_)};
            if (pc_ == stepper_.end_pc) return count;
        }
        return 0;
    }

private:
    const Stepper stepper_;
    const Probes &probes_;
    const Retirement &now_;
    Sampler<Numbers> sampler_{*this, probes_};
    uint64_t cycles_ = 0;
    bool retires_ = false;
    uint32_t pc_ = 0;  // of the last instruction to retire

    bool step() {
        if (cycles_++ == stepper_.max_cycles) return false;
        if (stepper_.run(stepper_.simulation, 1) > stepper_.last_harmless_stop) return false;
        retires_ = read(now_.valid);
        if (retires_) pc_ = read(now_.pc_rdata);
        return true;
    }

    bool reach_start(Recording &run) {
        for (uint64_t opened = 0;; run.cycles_before++) {
            if (!step() || retires(&stepper_.end_pc, 1)) return false;
            opened += opened || retires(run.open_pcs, run.open_pc_count);
            if (opened > run.skipped_cycles) return true;
            run.instructions_before += retires_;
            sampler_.skip();
        }
    }

    bool retires(const uint32_t *pcs, size_t count) const {
        return retires_ && std::count(pcs, pcs + count, pc_);
    }
};
