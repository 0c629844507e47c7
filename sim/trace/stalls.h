// Gives every cycle between two retirements a cause.
//
// The gap's length is measured. Decoding and a replay of the caches' tags say which causes were
// present. Each takes its minimum cost, and the rest goes to the one whose cost has no bound.
#pragma once

#include <algorithm>

#include "../verilator/trace.h"

// In the order of fantosoc/targets/causes.py.
enum Cause {
    kExecute,
    kInstructionMiss,
    kDataMiss,
    kUncached,
    kStoreBuffer,
    kOperand,
    kBranch,
    kCustom,
    kOther,
    kCauses
};
using Costs = int64_t[kCauses];

// InstructionTiming of fantosoc/cores/core.py, with a bit in `reads` for each register.
struct Timing {
    int64_t reads, late, jump, fall_through, mispredicted, custom, bypasses;
};

// Pipeline of the same file, and the memory behind it. fantosoc/targets/stalls.py fills it.
struct Machine {
    int64_t write_back, custom_stops_all, uncached_load, uncached_store, fill, latency;
    int64_t bypass_mask, line_bytes, code_lines, data_lines;
};

class StallAnalyzer {
public:
    // `tags` holds the line in each place of the instruction cache, and then of the data cache.
    StallAnalyzer(const Machine &machine, int64_t *tags) : machine_(machine), tags_(tags) {}

    void add(const Record &last, const Record &record, const Timing &timing, Costs &of_last,
             Costs &costs) {
        slot_++;
        const bool new_line = line(record.pc) != line(last.pc);
        const bool code_missed = new_line && misses(tags_, machine_.code_lines, record.pc);
        const auto [own_cause, min_stall] = own_wait(record, timing);
        costs[kExecute]++;
        int64_t late = timing.late;
        if (int64_t stall = int64_t(record.cycle - last.cycle) - 1) {
            const bool jumped = record.pc != last.pc + 4;
            int64_t branch = std::min(stall, jumped ? previous_.jump : previous_.fall_through);
            const int64_t waited = std::min(stall - branch, min_stall);
            stall -= branch + waited;
            const int64_t more = previous_.mispredicted - branch;
            if (!code_missed && 0 < more && more <= stall) branch += more, stall -= more;
            const int64_t needed = operands_ready_at(timing) - slot_ - branch;
            const int64_t operand = code_missed ? 0 : std::clamp<int64_t>(needed, 0, stall);
            stall -= operand;
            // A fetch down a wrong path fills and evicts lines, and leaves no record.
            const bool unseen_miss = (new_line || previous_.jump) &&
                                     stall > machine_.fill / 2 + machine_.latency &&
                                     (own_cause == kOther || own_cause == kStoreBuffer);
            const Cause main_cause = code_missed || unseen_miss ? kInstructionMiss : own_cause;
            if (main_cause == kCustom && stall && machine_.custom_stops_all)
                late = kMulticycleLate;
            else if (main_cause == kCustom || main_cause == kInstructionMiss)
                slot_ += stall;
            slot_ += branch + operand;
            of_last[kBranch] += branch;
            costs[kOperand] += operand, costs[own_cause] += waited, costs[main_cause] += stall;
        }
        if (record.written_register) ready_at_[record.written_register] = slot_ + 1 + late;
        previous_ = timing;
    }

private:
    // For so many instructions, a load may collide with a store, and be replayed.
    static constexpr int64_t kStoreInFlight = 3;
    static constexpr int64_t kMulticycleLate = 2;

    struct Wait {
        Cause cause;
        int64_t minimum;
    };

    uint32_t line(uint32_t address) const { return address / uint32_t(machine_.line_bytes); }

    bool misses(int64_t *tags, int64_t lines, uint32_t address) const {
        int64_t &held = tags[line(address) % uint32_t(lines)];
        const bool differs = held != line(address);
        held = line(address);
        return differs;
    }

    int64_t operands_ready_at(const Timing &timing) const {
        int64_t slot = 0;
        for (uint32_t reads = uint32_t(timing.reads); reads; reads &= reads - 1)
            slot = std::max(slot, ready_at_[__builtin_ctz(reads)]);
        return slot;
    }

    // Why the instruction itself may wait.
    Wait own_wait(const Record &record, const Timing &timing) {
        if (!(record.flags & (Record::kLoad | Record::kStore)))
            return {timing.custom ? kCustom : kOther, 0};
        const bool loads = record.flags & Record::kLoad, stores = record.flags & Record::kStore;
        if (stores) last_store_ = slot_;
        if (timing.bypasses || record.address & machine_.bypass_mask || !machine_.data_lines)
            return {kUncached, loads ? machine_.uncached_load : machine_.uncached_store};
        if (stores && !machine_.write_back) return {kStoreBuffer, 0};
        if (misses(tags_ + machine_.code_lines, machine_.data_lines, record.address))
            return {kDataMiss, machine_.fill};
        const bool collides = !machine_.write_back && slot_ - last_store_ <= kStoreInFlight;
        return {collides ? kStoreBuffer : kOther, 0};
    }

    const Machine machine_;
    int64_t *const tags_;
    // A slot is a step of the pipeline. A wait for the bus stops every stage, so it takes none.
    int64_t slot_ = 0, last_store_ = -kStoreInFlight - 1, ready_at_[32] = {};
    Timing previous_ = {};
};
