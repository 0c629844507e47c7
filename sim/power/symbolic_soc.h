// Runs an SoC's logic on symbols in place of the bytes of its mailbox.
#pragma once

#include <cstring>
#include <memory>
#include <mutex>

#include "cycle_code.h"
#include "sampling.h"

class SymbolicSoc {
public:
    using Word = Value;

    // All the runs of one SoC share its code, and so must hold this while they work.
    static inline std::mutex code_lock;

    Dataflow graph;

    // Starts from the state that the simulator has now.
    SymbolicSoc(const Logic &logic, const Probes &probes) {
        for (const Storage &variable : logic.state) load(variable);
        for (const Storage &variable : logic.signals) signals_[variable.address] = variable;
        for (size_t i = 0; i < probes.mailbox_bytes; i++) make_input(probes.mailbox[i], i);

        Circuit circuit{{logic.terms.begin(), logic.terms.end()},
                        {logic.updates.begin(), logic.updates.end()},
                        {logic.watched.begin(), logic.watched.end()},
                        logic.watched.count,
                        0,
                        slots_.size()};
        const Retirement &now = probes.retirement;
        for (const Probe &probe : {now.valid, now.pc_rdata, now.rd_addr, now.rd_wdata, now.mem_addr,
                                   now.mem_wmask, now.rs2_rdata})
            add_output(circuit, probe);
        circuit.usual_outputs = circuit.outputs.size();
        for (size_t i = 0; i < probes.signal_count; i++) add_output(circuit, probes.signals[i]);

        if (!last_code_ || !(last_code_->circuit == circuit))
            last_code_ = std::make_shared<CycleCode>(circuit);
        code_ = last_code_;
        entry_ = code_->entry_of(code_->initial(slots_));
        slots_.resize(code_->first_constant);
        is_stored_.assign(circuit.cell_count, true);
        for (uint32_t cell = code_->registers; cell < circuit.cell_count; cell++)
            stored_.push_back(cell);
    }

    void step(bool is_sampled) {
        failed_guards_.clear();
        take_constants();
        const uint32_t start = code_->entries[entry_].start[is_sampled];
        if (start && run(start)) return;
        const auto run_to_guard = [&](size_t first_step, uint32_t slot) {
            take_constants();
            const uint32_t entry = entry_;
            code_->steps.push_back({Action::End, entry, 0, 0});
            run(first_step);
            code_->steps.pop_back();
            return slots_[slot];
        };
        const size_t rest = code_->extend(entry_, is_sampled, failed_guards_, run_to_guard);
        take_constants();
        run(rest);
        if (!code_->is_full()) return;
        last_code_ = std::make_shared<CycleCode>(code_->circuit);
        entry_ = last_code_->entry_of(*code_->entries[entry_].state);
        code_ = last_code_;
        slots_.resize(code_->first_constant);
    }

    // Visits the cells and outputs; of the arrays, either all or what has changed since last time.
    template <typename Visit> void visit_state(Visit visit, bool is_whole) {
        const Circuit &circuit = code_->circuit;
        for (size_t i = 0; i < (is_whole ? circuit.cell_count : code_->registers); i++)
            visit(slots_[i]);
        for (size_t i = 0; !is_whole && i < stored_.size(); i++) visit(slots_[stored_[i]]);
    }

    void forget_stores() {
        for (const uint32_t cell : stored_) is_stored_[cell] = false;
        stored_.clear();
    }

    // What a watched operand held before the last step.
    Value watched(size_t number) const { return slots_[code_->circuit.cell_count + number]; }

    Value read(const Probe &probe) const { return slots_[outputs_.find(probe.value)->second]; }
    uint64_t control(const Probe &probe) const { return known(read(probe)); }
    static Value constant(uint32_t number) { return {number, 0}; }
    Value distance(Value a, Value b) { return graph.apply(Op::Distance, a, b); }
    Value add(Value a, Value b) { return graph.apply(Op::Add, a, b); }
    Value insert(Value into, Value part, uint32_t shift, uint32_t mask) {
        const Value moved = graph.apply(Op::ShiftLeft, part, {shift, 0});
        return graph.apply(Op::Or, graph.apply(Op::And, into, {~mask, 0}),
                           graph.apply(Op::And, moved, {mask, 0}));
    }

private:
    static constexpr int kMaxSelectingBits = 4;

    struct Location {
        int32_t operand;
        size_t offset, bytes_left;
    };

    static inline std::shared_ptr<CycleCode> last_code_;
    std::shared_ptr<CycleCode> code_;
    uint32_t entry_;
    std::vector<Value> slots_{Value{1, 0}};  // the clock has just risen
    std::vector<uint32_t> failed_guards_, stored_;
    std::vector<bool> is_stored_;
    std::map<const uint8_t *, Storage> signals_;
    std::unordered_map<const uint8_t *, uint32_t> outputs_;  // the slot of each word of a probe

    void load(const Storage &variable) {
        const size_t first = ~variable.operand, bytes = variable.element_bytes;
        slots_.resize(std::max(slots_.size(), first + variable.elements));
        for (size_t i = 0; i < variable.elements; i++)
            std::memcpy(&slots_[first + i].ones, variable.address + i * bytes, bytes);
    }

    void make_input(const uint8_t *address, size_t number) {
        const Location byte = locate(address);
        Value &cell = slots_[~byte.operand];
        cell = insert(cell, graph.leaf(Op::Input, number, 0xff), 8 * byte.offset,
                      uint32_t{0xff} << 8 * byte.offset);
    }

    Location locate(const uint8_t *address) const {
        if (const auto after = signals_.upper_bound(address); after != signals_.begin()) {
            const Storage &variable = std::prev(after)->second;
            const size_t byte = address - variable.address, size = variable.element_bytes;
            const size_t element = byte / size, offset = byte % size;
            if (element < variable.elements)
                return {static_cast<int32_t>(variable.operand - element), offset, size - offset};
        }
        throw NoReplay("Yosys' netlist lacks a signal that the model watches");
    }

    void add_output(Circuit &circuit, const Probe &probe) {
        const auto term = [&](auto kind, int32_t a, int32_t b) -> int32_t {
            circuit.terms.push_back({static_cast<TermKind>(kind), a, b, 0});
            return circuit.terms.size() - 1;
        };
        const auto number = [&](uint64_t value) { return term(TermKind::Constant, value, 0); };
        for (size_t first = 0; first < probe.bytes; first += 4) {
            const uint32_t slot = circuit.cell_count + circuit.outputs.size();
            if (!outputs_.try_emplace(probe.value + first, slot).second) continue;
            int32_t word = number(0);
            for (size_t at = 0, end = std::min<size_t>(4, probe.bytes - first); at < end;) {
                const auto [operand, offset, left] = locate(probe.value + first + at);
                const size_t bytes = std::min(left, end - at);
                int32_t part = term(Op::ShiftRight, operand, number(8 * offset));
                part = term(Op::And, part, number((uint64_t{1} << 8 * bytes) - 1));
                word = term(Op::Or, word, term(Op::ShiftLeft, part, number(8 * at)));
                at += bytes;
            }
            circuit.outputs.push_back(word);
        }
    }

    static uint64_t known(Value value) {
        if (value.node) throw NoReplay(kDependsOnData);
        return value.ones;
    }

    void take_constants() {
        for (size_t i = slots_.size() - code_->first_constant; i < code_->constants.size(); i++)
            slots_.push_back({code_->constants[i], 0});
    }

    // Returns false if a guard fails that has no alternative yet.
    bool run(size_t first_step) {
        const Step *const steps = code_->steps.data();
        Value *const slots = slots_.data();
        for (const Step *next = steps + first_step;;) {
            const Step &step = *next++;
            __builtin_prefetch(next + 48);
            const Value a = slots[step.a];
            const auto apply = [&](auto op) __attribute__((always_inline)) {
                slots[step.to] = graph.apply(op, a, slots[step.b]);
            };
            switch (step.action) {
                case Action(Op::And): apply(Op::And); continue;
                case Action(Op::Or): apply(Op::Or); continue;
                case Action(Op::Xor): apply(Op::Xor); continue;
                case Action(Op::Add): apply(Op::Add); continue;
                case Action(Op::Less): apply(Op::Less); continue;
                case Action(Op::ShiftLeft): apply(Op::ShiftLeft); continue;
                case Action(Op::ShiftRight): apply(Op::ShiftRight); continue;
                default: apply(static_cast<Op>(step.action)); continue;
                case Action::Move: slots[step.to] = a; continue;
                case Action::Load: slots[step.to] = element(code_->arrays[step.b], a); continue;
                case Action::Store:
                    store(code_->arrays[step.b], known(a), slots[step.to]);
                    continue;
                case Action::Otherwise: continue;
                case Action::End: entry_ = step.to; return true;
                case Action::IfEqual:
                    if (!a.node && a.ones == step.b) continue;
                    break;
                case Action::IfSymbolic:
                    if (a.node) continue;
            }
            failed_guards_.push_back(&step - steps);
            if (!step.to) return false;
            next = steps + step.to;
        }
    }

    void store(CycleCode::Array array, uint64_t index, Value value) {
        if (index >= array.count) return;
        const uint32_t cell = array.first + index;
        slots_[cell] = value;
        if (value.node && !is_stored_[cell]) is_stored_[cell] = true, stored_.push_back(cell);
    }

    Value element(CycleCode::Array array, Value index) {
        if (!index.node)
            return index.ones < array.count ? slots_[array.first + index.ones] : Value{};
        const uint64_t open = graph.varying(index), bit = open & -open;
        if (__builtin_popcountll(open) > kMaxSelectingBits)
            return graph.leaf(Op::Unknown, 0, UINT32_MAX);
        // A tree of multiplexers, over the bits of the index that vary.
        return graph.select(graph.apply(Op::And, index, {bit, 0}),
                            element(array, graph.apply(Op::Or, index, {bit, 0})),
                            element(array, graph.apply(Op::And, index, {~bit, 0})));
    }
};
