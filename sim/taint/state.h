// All that the tracker knows of the machine at one instruction. A copy can be run on by itself.
#pragma once

#include <bitset>
#include <map>
#include <vector>

#include "shadow_memory.h"
#include "value.h"

constexpr uint32_t kOpcodes = 1024;

struct State {
    enum class Transfer { kNone, kJump, kCall };
    static constexpr size_t kRecentStores = 4;

    struct Store {
        Value address;
        uint32_t width, pc, stack;
        uint64_t retired;
    };

    State(uint32_t ram_base, uint32_t ram_bytes) : memory(ram_base, ram_bytes) {}

    ShadowMemory memory;
    Value registers[32];
    uint32_t link_register = 0;
    std::vector<uint32_t> return_slots;  // where the running functions saved their return addresses
    Store stores[kRecentStores] = {};
    std::bitset<kOpcodes> unit_holds_a_secret;
    std::map<uint32_t, uint32_t> mapped_units;  // each one's own number for its state, by its base
    uint64_t retired = kRecentStores;
    uint32_t pc = 0, stack = 0;
    uint32_t timing_stack = 0;            // of the function that started the counter
    uint32_t frame_end = 0;               // of the call's arguments
    Transfer transfer = Transfer::kNone;  // of the last instruction
};
