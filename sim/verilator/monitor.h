// Watches retiring instructions for faults that the hardware reports late or not at all.
#pragma once

#include <cstddef>
#include <cstdint>

// Stop, Range and Watch are mirrored in fantosoc/targets/simulator.py.
enum class Stop : int32_t {
    None,  // the cycles asked for have run
    Line,
    Starved,
    Unmapped,
    Misaligned,
    StackOverflow,
    EndlessLoop,
    Hung,
    RtlError,
    UnownedOpcode,
    Restart,
};

struct Range {
    uint32_t base, size;

    bool holds(uint32_t address) const { return address - base < size; }
};

struct Watch {
    uint32_t bypass_mask;
    uint32_t stack_limit;
    Range ram, console, timer;
    Range others[8];
    bool forbids_restart;
    bool unowned_opcodes[256];
};

class Monitor {
public:
    Watch watch{};
    uint32_t pc = 0;       // of the last retired instruction
    uint32_t address = 0;  // of the last load or store
    uint8_t opcode = 0;    // of the custom instruction that no unit owns

    void console_was_busy() { empty_polls_ = 0; }

    template <typename Probe> Stop observe(const Probe &probe) {
        if (!probe.retired) return ++cycles_since_retiring_ > kHungCycles ? Stop::Hung : Stop::None;
        cycles_since_retiring_ = 0;
        if ((probe.pc & ~watch.bypass_mask) == watch.ram.base && restarts()) return Stop::Restart;
        pc = probe.pc;
        started_ = true;
        if (probe.custom && watch.unowned_opcodes[probe.custom_opcode]) {
            opcode = probe.custom_opcode;
            return Stop::UnownedOpcode;
        }
        if (probe.written_register && registers_[probe.written_register] != probe.written_value) {
            const uint32_t old_value = registers_[probe.written_register];
            registers_[probe.written_register] = probe.written_value;
            instructions_without_change_ = 0;
            if (probe.moves_stack && crosses_stack_limit(old_value, probe.written_value))
                return Stop::StackOverflow;
        }
        if (probe.misaligned || probe.loads || probe.stores) return observe_access(probe);
        // More instructions than the RAM holds have changed nothing, so they will repeat forever.
        if (++instructions_without_change_ > watch.ram.size / 4 && !may_be_interrupted_)
            return Stop::EndlessLoop;
        return Stop::None;
    }

private:
    friend class Recorder;

    static constexpr uint32_t kHungCycles = 100000;
    static constexpr uint32_t kReadValid = 1u << 15;

    uint32_t registers_[32] = {};
    uint32_t cycles_since_retiring_ = 0;
    uint32_t instructions_without_change_ = 0;
    uint32_t empty_polls_ = 0;
    bool may_be_interrupted_ = false;
    bool started_ = false;

    // Only a reset and the boot loader, which lies outside the RAM, may start the program.
    bool restarts() const {
        return watch.forbids_restart && started_ && watch.ram.holds(pc & ~watch.bypass_mask);
    }

    bool crosses_stack_limit(uint32_t from, uint32_t to) const {
        return watch.stack_limit && from >= watch.stack_limit && to < watch.stack_limit;
    }

    template <typename Probe> Stop observe_access(const Probe &probe) {
        address = probe.address;
        if (probe.misaligned) return Stop::Misaligned;
        const uint32_t physical = address & ~watch.bypass_mask;
        if (watch.ram.holds(physical)) {
            if (probe.stores) instructions_without_change_ = 0;
            return Stop::None;
        }
        instructions_without_change_ = 0;
        if (physical == watch.console.base) {
            // The first empty read may have begun before the last byte arrived.
            const bool empty = probe.loads && !(probe.written_value & kReadValid);
            empty_polls_ = empty ? empty_polls_ + 1 : 0;
            return empty_polls_ >= 2 ? Stop::Starved : Stop::None;
        }
        if (watch.console.holds(physical) || watch.timer.holds(physical)) {
            may_be_interrupted_ |= probe.stores;
            return Stop::None;
        }
        for (const Range &range : watch.others)
            if (range.holds(physical)) return Stop::None;
        return Stop::Unmapped;
    }
};
