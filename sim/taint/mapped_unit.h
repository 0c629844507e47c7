// Follows secrets through the gates of a memory-mapped unit, one transfer after another.
//
// Each wire is 0, 1, public or secret, and a gate passes a secret on unless a constant shuts it. A
// transfer's address is known; its data is only public or secret. A trace does not show the bus's
// own cycles, so any number of them may pass between transfers, with secrets on the idle bus.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

class MappedUnit {
public:
    struct Transfer {
        uint32_t word, byteenable, secret_bits;
        bool writes;
    };

    struct Outcome {
        uint32_t state;  // to give to the next transfer; 0 is the one after reset
        uint32_t secret_bits;
        bool secret_timing;  // of `waitrequest` or of the interrupt
        bool reaches_ram;    // its master may
    };

    const uint32_t base, bytes;

    // `aiger` is the unit behind its canonical ports, as ASCII with symbols; or empty, if unknown.
    MappedUnit(uint32_t base, uint32_t bytes, const std::string &aiger) : base(base), bytes(bytes) {
        if (aiger.empty()) return;
        read_aiger(aiger);
        Levels registers(next_.size(), kLow);
        drive_idle(), drive("reset", kHigh), drive("ram_waitrequest", kPublic);
        drive("ram_readdata", kPublic);  // the tracker reports a master, and so need not guess
        registers = step(registers);
        drive("reset", kLow);
        number_of(registers);
    }

    bool is_known() const { return !wires_.empty(); }

    Outcome follow(uint32_t state, const Transfer &transfer) {
        const auto [entry, added] = outcomes_.try_emplace(
            {state, transfer.word, transfer.byteenable, transfer.secret_bits, transfer.writes});
        Outcome &outcome = entry->second;
        if (!added) return outcome;
        Levels after(next_.size());
        for (const Levels &start : resting_[state].states) {
            run(start, transfer, after, outcome);
            // VexRiscv reads whole words.
            if (!transfer.writes && transfer.byteenable != 15)
                run(start, {transfer.word, 15, transfer.secret_bits, false}, after, outcome);
        }
        outcome.state = number_of(after);
        outcome.secret_timing |= resting_[outcome.state].seen.secret_timing;
        outcome.reaches_ram |= resting_[outcome.state].seen.reaches_ram;
        return outcome;
    }

private:
    // An OR of two levels covers both.
    enum : uint8_t { kLow = 1, kHigh = 2, kPublic = 3, kSecret = 7 };
    using Levels = std::vector<uint8_t>;
    // So many cycles are kept apart, which lets a unit register the bus before it decodes it.
    static constexpr size_t kExactIdleCycles = 3, kExactWaitCycles = 64;

    struct Resting {
        std::vector<Levels> states;  // the last covers all later cycles
        Outcome seen;
    };

    void read_aiger(const std::string &aiger) {
        std::istringstream lines(aiger);
        std::string line, name;
        const auto next_line = [&] {
            std::getline(lines, line);
            return std::istringstream(line);
        };
        size_t wires, inputs, registers, outputs, gates;
        next_line() >> name >> wires >> inputs >> registers >> outputs >> gates;
        std::vector<uint32_t> input_wires(inputs), output_wires(outputs);
        wires_.assign(2 * wires + 2, kLow), wires_[1] = kHigh;
        held_.resize(registers), next_.resize(registers), gates_.resize(gates);
        for (uint32_t &wire : input_wires) next_line() >> wire, set(wire, kPublic);
        for (size_t i = 0; i < registers; i++) next_line() >> held_[i] >> next_[i];
        for (uint32_t &wire : output_wires) next_line() >> wire;
        assumed_.resize(wires_.size()), inputs_of_.resize(wires + 1);
        for (auto &[y, a, b] : gates_) next_line() >> y >> a >> b, inputs_of_[y / 2] = {a, b};
        char kind;
        for (size_t index; next_line() >> kind >> index >> name;) {  // as in "i7 address[2]"
            if (kind != 'i' && kind != 'o') continue;
            const size_t bracket = name.find('[');
            const size_t bit = bracket == name.npos ? 0 : std::stoul(name.substr(bracket + 1));
            ports_[name.substr(0, bracket)][bit] =
                (kind == 'i' ? input_wires : output_wires)[index];
        }
    }

    void set(uint32_t wire, uint8_t level) {
        wires_[wire] = level;
        wires_[wire ^ 1] = level < kPublic ? level ^ kPublic : level;
    }

    // The bits that `mask` lacks get `otherwise`.
    void drive(const char *port, uint8_t level, uint32_t mask = ~0u, uint8_t otherwise = kLow) {
        for (const auto &[bit, wire] : ports_[port]) set(wire, mask >> bit & 1 ? level : otherwise);
    }

    void drive_idle() {
        drive("read", kLow), drive("write", kLow);
        for (const char *port : {"address", "byteenable", "writedata"}) drive(port, kSecret);
    }

    uint8_t level_of(const char *port) { return wires_[ports_.at(port).at(0)]; }

    // Keeps what `assume` has found of a public wire.
    void update(uint32_t wire, uint8_t level) {
        set(wire, assumed_[wire] ? assumed_[wire] : level);
    }

    Levels step(const Levels &registers) {
        for (size_t i = 0; i < held_.size(); i++) update(held_[i], registers[i]);
        for (const auto &[y, a, b] : gates_) {
            const uint8_t x = wires_[a], z = wires_[b];
            update(y, x == kLow || z == kLow ? uint8_t{kLow} : uint8_t(x | z));
        }
        Levels next(next_.size());
        for (size_t i = 0; i < next.size(); i++) next[i] = wires_[next_[i]];
        return next;
    }

    // Takes a public wire to be high, with all that this implies of the wires that feed it.
    void assume(uint32_t wire) {
        if (wires_[wire] != kPublic || assumed_[wire]) return;
        assumed_[wire] = kHigh, assumed_[wire ^ 1] = kLow;
        const auto [a, b] = inputs_of_[wire / 2];
        if (wire % 2 == 0) assume(a), assume(b);
        if (wire % 2 && wires_[a] == kHigh) assume(b ^ 1);
        if (wire % 2 && wires_[b] == kHigh) assume(a ^ 1);
    }

    // Repeats the cycle that `step` has just made, for only those cases in which a wire is high.
    Levels step_if(uint32_t wire, const Levels &registers) {
        assume(wire);
        const Levels next = step(registers);
        std::fill(assumed_.begin(), assumed_.end(), 0);
        return next;
    }

    void observe(Outcome &outcome) {
        outcome.secret_timing |= level_of("waitrequest") == kSecret || level_of("irq") == kSecret;
        outcome.reaches_ram |= (level_of("ram_read") | level_of("ram_write")) != kLow;
    }

    static Levels joined(Levels first, const Levels &second) {
        for (size_t i = 0; i < first.size(); i++) first[i] |= second[i];
        return first;
    }

    // Joins to `after` the state of each cycle in which the transfer may end.
    void run(Levels registers, const Transfer &transfer, Levels &after, Outcome &outcome) {
        drive("read", kHigh, !transfer.writes), drive("write", kHigh, transfer.writes);
        drive("address", kHigh, transfer.word), drive("byteenable", kHigh, transfer.byteenable);
        drive("writedata", kSecret, transfer.secret_bits, kPublic);
        const uint32_t waitrequest = ports_.at("waitrequest").at(0);
        for (size_t cycle = 0;; cycle++) {
            Levels next = step(registers);
            observe(outcome);
            const uint8_t waits = wires_[waitrequest];
            if (waits & kLow) {
                after =
                    joined(after, waits == kPublic ? step_if(waitrequest ^ 1, registers) : next);
                for (const auto &[bit, wire] : ports_["readdata"])
                    outcome.secret_bits |= uint32_t{wires_[wire] == kSecret} << bit;
            }
            if (waits == kLow) return;
            if (cycle >= kExactWaitCycles) next = joined(next, registers);
            if (next == registers) break;
            registers = next;
        }
        if (std::count(after.begin(), after.end(), 0)) after = registers;  // it would never end
    }

    uint32_t number_of(const Levels &registers) {
        const auto [entry, added] = numbers_.try_emplace(registers, uint32_t(resting_.size()));
        if (!added) return entry->second;
        Resting resting{{registers}, {}};
        drive_idle();
        for (auto &states = resting.states;;) {
            Levels next = step(states.back());
            observe(resting.seen);
            const bool is_exact = states.size() <= kExactIdleCycles;
            if (!is_exact) next = joined(next, states.back());
            if (next == states.back()) break;
            if (!is_exact) states.pop_back();
            states.push_back(next);
        }
        resting_.push_back(resting);
        return entry->second;
    }

    Levels wires_;    // by AIGER's literals, so each odd one is the inverse of the one before it
    Levels assumed_;  // likewise; 0 for nothing
    std::vector<std::array<uint32_t, 2>> inputs_of_;  // constants, unless a gate drives the wire
    std::vector<uint32_t> held_, next_;
    std::vector<std::array<uint32_t, 3>> gates_;
    std::map<std::string, std::map<size_t, uint32_t>> ports_;
    std::map<Levels, uint32_t> numbers_;
    std::vector<Resting> resting_;
    std::map<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, bool>, Outcome> outcomes_;
};
