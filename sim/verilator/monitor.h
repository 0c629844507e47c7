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
    RtlError,
    UnownedOpcode,
    Restart,
    Parked,  // in an endless loop that waits for nothing
};

struct Range {
    uint32_t base, size;

    bool holds(uint32_t address) const { return address - base < size; }
};

struct Watch {
    uint32_t bypass_mask;
    uint32_t stack_limit;
    Range ram, console, timer;
    Range others[256];
    uint32_t live_lines;  // the interrupts that may yet come, and change what the program does
    bool ram_is_shared;   // with a unit that may write it
    bool forbids_restart;
    bool unowned_opcodes[256];
};

class Monitor {
public:
    Watch watch{};
    uint32_t pc = 0;              // of the last retired instruction
    uint32_t address = 0;         // of the last load or store
    uint8_t opcode = 0;           // of the custom instruction that no unit owns
    uint64_t stalled_cycles = 0;  // since the last instruction retired

    void console_was_busy() { empty_polls_ = 0; }
    void expect_change() { instructions_without_change_ = 0; }

    template <typename Probe> Stop observe(const Probe &probe) {
        if (!probe.rvfi_valid) {
            stalled_cycles++;
            return Stop::None;
        }
        stalled_cycles = 0;
        if ((probe.rvfi_pc_rdata & ~watch.bypass_mask) == watch.ram.base && restarts())
            return Stop::Restart;
        pc = probe.rvfi_pc_rdata;
        started_ = true;
        if (probe.custom && watch.unowned_opcodes[probe.custom_opcode]) {
            opcode = probe.custom_opcode;
            return Stop::UnownedOpcode;
        }
        if (probe.custom) expect_change();  // a loop may poll a unit that works on
        if (probe.rvfi_rd_addr && registers_[probe.rvfi_rd_addr] != probe.rvfi_rd_wdata) {
            const uint32_t old_value = registers_[probe.rvfi_rd_addr];
            registers_[probe.rvfi_rd_addr] = probe.rvfi_rd_wdata;
            expect_change();
            if (probe.moves_stack && crosses_stack_limit(old_value, probe.rvfi_rd_wdata))
                return Stop::StackOverflow;
        }
        if (probe.misaligned || probe.rvfi_mem_rmask || probe.rvfi_mem_wmask)
            return observe_access(probe);
        return ++instructions_without_change_ < kIdleInstructions ? Stop::None : find_loop(probe);
    }

private:
    friend class Recorder;

    static constexpr uint32_t kReadValid = 1u << 15;
    static constexpr uint32_t kIdleInstructions = 1u << 12;

    uint32_t registers_[32] = {};
    uint32_t instructions_without_change_ = 0;
    uint32_t empty_polls_ = 0;
    uint32_t marked_pc_ = 0;
    bool loaded_since_mark_ = false;
    bool started_ = false;

    // Only a reset and the boot loader, which lies outside the RAM, may start the program.
    bool restarts() const {
        return watch.forbids_restart && started_ && watch.ram.holds(pc & ~watch.bypass_mask);
    }

    bool crosses_stack_limit(uint32_t from, uint32_t to) const {
        return watch.stack_limit && from >= watch.stack_limit && to < watch.stack_limit;
    }

    // Code that comes back to a marked instruction with nothing changed will repeat forever. The
    // mark moves at each power of two, so it ends up inside a loop of any length.
    template <typename Probe> Stop find_loop(const Probe &probe) {
        // With interrupts off, an instruction that writes a register may read the pending lines.
        if (probe.enabled_lines & watch.live_lines && (probe.interrupts_on || probe.rvfi_rd_addr)) {
            expect_change();
        } else if (!(instructions_without_change_ & (instructions_without_change_ - 1))) {
            marked_pc_ = pc;
            loaded_since_mark_ = false;
        } else if (pc == marked_pc_) {
            return loaded_since_mark_ ? Stop::EndlessLoop : Stop::Parked;
        }
        return Stop::None;
    }

    template <typename Probe> Stop observe_access(const Probe &probe) {
        address = probe.rvfi_mem_addr;
        if (probe.misaligned) return Stop::Misaligned;
        const uint32_t physical = address & ~watch.bypass_mask;
        if (watch.ram.holds(physical)) {
            if (probe.rvfi_mem_wmask || watch.ram_is_shared) expect_change();
            loaded_since_mark_ = true;
            return Stop::None;
        }
        expect_change();
        if (physical == watch.console.base) {
            // The first empty read may have begun before the last byte arrived.
            const bool empty = probe.rvfi_mem_rmask && !(probe.rvfi_rd_wdata & kReadValid);
            empty_polls_ = empty ? empty_polls_ + 1 : 0;
            return empty_polls_ >= 2 ? Stop::Starved : Stop::None;
        }
        if (watch.console.holds(physical) || watch.timer.holds(physical)) return Stop::None;
        for (const Range &range : watch.others)
            if (range.holds(physical)) return Stop::None;
        return Stop::Unmapped;
    }
};
