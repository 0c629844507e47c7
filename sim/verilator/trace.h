// Records retiring instructions, the same way for every CPU.
#pragma once

#include <cstdint>
#include <vector>

// Mirrored in fantosoc/targets/trace.py. A field that does not apply is 0.
struct Record {
    enum : uint8_t { kLoad = 1, kStore = 2, kTrapped = 4 };

    uint64_t cycle;
    uint32_t pc, instruction, written_value, address, store_data;
    uint8_t written_register, flags;
    uint16_t padding;
};
static_assert(sizeof(Record) == 32);

class Trace {
public:
    bool enabled = false;
    std::vector<Record> records;

    template <typename Probe> void observe(const Probe &probe, uint64_t cycle) {
        if (!enabled || !probe.retired) return;
        records.push_back({
            cycle,
            probe.pc,
            probe.instruction,
            probe.written_register ? probe.written_value : 0,
            probe.loads || probe.stores ? probe.address : 0,
            probe.stores ? probe.store_data : 0,
            probe.written_register,
            static_cast<uint8_t>(probe.loads * Record::kLoad | probe.stores * Record::kStore |
                                 probe.trapped * Record::kTrapped),
            0,
        });
    }
};
