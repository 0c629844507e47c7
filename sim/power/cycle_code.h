// Specialises an SoC's logic for each state of its control, so that a cycle which has been seen
// before takes a few dozen steps. This is a partial evaluation along the path that a cycle takes,
// with a guard wherever it assumes a value, as in Schnarr and Larus, "Fast out-of-order processor
// simulation using memoization", ASPLOS 1998. Nothing in the code depends on the firmware.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "dataflow.h"
#include "logic.h"

// A step works on slots: the cells, the outputs, some temporaries, and then the constants.
// A smaller action is an Op of dataflow.h, which puts its result on a and b in the slot `to`.
enum class Action : uint32_t {
    Move = 11,   // from a
    Load,        // from index a of array b
    Store,       // the slot `to`, at index a of array b
    IfEqual,     // goes on if a holds the number b, and else at the step `to`; 0 if there is none
    IfSymbolic,  // likewise, if a is no constant
    Otherwise,   // ends a long chain of such guards
    End,         // `to` is the next state
};

struct Step {
    Action action;
    uint32_t to, a, b;
};

struct Circuit {
    std::vector<Term> terms;
    std::vector<Update> updates;
    // Operands: those that are read before a cycle, after any, and after one that is sampled.
    std::vector<int32_t> outputs;
    size_t early_outputs, usual_outputs, cell_count;

    bool operator==(const Circuit &other) const {
        return std::tie(terms, updates, outputs, early_outputs, usual_outputs, cell_count) ==
               std::tie(other.terms, other.updates, other.outputs, other.early_outputs,
                        other.usual_outputs, other.cell_count);
    }
};

class CycleCode {
public:
    // The value of each register, and then the level of each clock. kOpen leaves one to its slot.
    using State = std::u32string;
    static constexpr char32_t kOpen = UINT32_MAX;

    struct Array {
        uint32_t first, count;
    };
    struct Entry {
        const State *state;
        uint32_t start[2];  // by whether the cycle is sampled; 0 if it has no code yet
    };

    const Circuit circuit;
    std::vector<Step> steps{Step{}};
    std::vector<Entry> entries;
    std::vector<Array> arrays;
    std::vector<uint64_t> constants;
    size_t registers, first_constant;  // the registers are the cells below all arrays

    explicit CycleCode(const Circuit &logic) : circuit(logic), registers(logic.cell_count) {
        for (const Term &term : circuit.terms)
            if (term.kind == TermKind::Element) registers = std::min<size_t>(registers, term.b);
        for (const Update &update : circuit.updates)
            if (update.cell_count > 1 || !is_constant(update.index) || !is_constant(update.mask))
                registers = std::min<size_t>(registers, update.first_cell);
        written_bits_.resize(registers);
        for (const Update &update : circuit.updates) {
            (update.clock == kTransparent ? latches_ : domains_[update.clock]).push_back(update);
            if (size_t(update.first_cell) < registers)
                written_bits_[update.first_cell] |= circuit.terms[update.mask].a;
        }
        first_constant = first_temporary() + 4 * circuit.terms.size() + 8 * circuit.updates.size();
        prepare_terms();
        find_data();
    }

    bool is_full() const { return steps.size() > kMaxSteps || entries.size() > kMaxStates; }

    // Only the registers that nothing writes are known at first.
    State initial(std::vector<Value> &cells) const {
        State state(registers + domains_.size(), kOpen);
        for (size_t cell = 0; cell < registers; cell++)
            if (written_bits_[cell])
                cells[cell].ones &= written_bits_[cell];
            else
                state[cell] = cells[cell].ones;
        return state;
    }

    uint32_t entry_of(const State &state) {
        const auto [place, is_new] = entry_numbers_.try_emplace(state, entries.size());
        if (is_new) entries.push_back({&place->first, {}});
        return place->second;
    }

    // Runs the steps from one on, and then gives the value in a slot.
    using Runner = std::function<Value(size_t first_step, uint32_t slot)>;

    // Adds the rest of a cycle, whose last failed guard had no alternative. Returns the first step
    // that has yet to run.
    size_t extend(uint32_t entry, bool is_sampled, const std::vector<uint32_t> &failed_guards,
                  const Runner &run) {
        const size_t start = ran_ = steps.size();
        old_step_ = entries[entry].start[is_sampled], failed_ = &failed_guards, run_ = &run;
        const uint32_t next = entry_of(cycle(*entries[entry].state, is_sampled));
        steps.push_back({Action::End, next, 0, 0});
        (failed_guards.empty() ? entries[entry].start[is_sampled]
                               : steps[failed_guards.back()].to) = start;
        return ran_;
    }

private:
    static constexpr size_t kMaxSteps = 12'000'000, kMaxStates = 150'000;
    static constexpr int kMaxRipples = 100;  // of clocks that registers drive, in half a cycle
    // A word with so many fields or comparisons is decoded, as an instruction is. It pays to assume it.
    static constexpr int kManyFields = 20, kMaxAlternatives = 24;
    static constexpr uint32_t kKnown = UINT32_MAX, kForever = UINT32_MAX;

    struct Operand {
        uint64_t bits = 0;  // its value if that is known, and otherwise the bits that may be set
        uint32_t slot = kKnown;
        bool is_data = false;  // it follows a value that failed to be constant, so needs no guard

        bool is_known() const { return slot == kKnown; }
        bool is_zero() const { return !bits; }
    };
    struct Result {
        Operand operand;
        uint32_t epoch;
    };
    struct Write {
        Array array;
        Operand index, mask, value;
    };

    std::map<int32_t, std::vector<Update>> domains_;
    std::vector<Update> latches_;
    std::vector<uint32_t> written_bits_;
    std::vector<bool> holds_data_;
    std::vector<Term> terms_ = circuit.terms;
    std::vector<uint64_t> possible_;                  // the bits of each term
    std::vector<int> term_fields_, register_fields_;  // how often a part of each is taken
    std::unordered_map<State, uint32_t> entry_numbers_;
    std::unordered_map<uint64_t, uint32_t> constant_slots_, array_numbers_;

    // Of the cycle that is being added. Its start is only retraced, as long as `old_step_` is set.
    std::vector<Operand> registers_;
    std::vector<Result> results_;
    std::vector<Write> writes_;
    uint32_t epoch_ = 0, temporary_ = 0;
    size_t old_step_ = 0, ran_ = 0;
    const std::vector<uint32_t> *failed_ = nullptr;
    const Runner *run_ = nullptr;

    size_t first_temporary() const { return circuit.cell_count + circuit.outputs.size(); }
    bool is_constant(int32_t operand) const {
        return operand >= 0 && circuit.terms[operand].kind == TermKind::Constant;
    }

    // An AND or an OR takes its smaller operand first, which may spare it the other's guards.
    void prepare_terms() {
        std::vector<double> sizes;
        const auto size = [&](int32_t operand) { return operand < 0 ? 1 : sizes[operand]; };
        const auto bound = [&](int32_t operand) {
            return is_constant(operand) ? results_[operand].operand : Operand{possible(operand), 0};
        };
        term_fields_.resize(terms_.size()), register_fields_.resize(registers);
        for (Term &term : terms_) {
            Result result{{kAll, 0}, 0};
            double own_size = 1000;
            if (const Op op = static_cast<Op>(term.kind); term.kind < TermKind::Select) {
                result.operand.bits = possible_bits(op, bound(term.a), bound(term.b));
                own_size = 1 + size(term.a) + size(term.b);
                if (is_constant(term.b) && (term.a >= 0 || size_t(~term.a) < registers))
                    fields_of(term.a)++;
                else if (op <= Op::Or && size(term.b) < size(term.a))
                    std::swap(term.a, term.b);
            } else if (term.kind == TermKind::Select) {
                result.operand.bits = possible(term.b) | possible(term.c);
                own_size = size(term.a) + size(term.b) + size(term.c);
            } else if (term.kind == TermKind::Constant) {
                result = {{uint64_t{uint32_t(term.b)} << 32 | uint32_t(term.a)}, kForever};
                own_size = 0;
            }
            results_.push_back(result), possible_.push_back(result.operand.bits);
            sizes.push_back(own_size);
        }
    }

    // Words from a memory or an adder take too many values for each to be a state of its own.
    void find_data() {
        std::vector<bool> is_data(terms_.size());
        holds_data_.resize(registers);
        const auto carries = [&](int32_t operand) -> bool {
            if (operand < 0 && size_t(~operand) >= registers) return true;
            if (possible(operand) <= 1 || fields_of(operand) >= kManyFields) return false;
            return operand < 0 ? holds_data_[~operand] : is_data[operand];
        };
        for (std::vector<bool> before; before != holds_data_;) {
            before = holds_data_;
            for (size_t i = 0; i < terms_.size(); i++) {
                const auto [kind, a, b, c] = terms_[i];
                if (const Op op = static_cast<Op>(kind); kind < TermKind::Select)
                    is_data[i] = carries(a) || carries(b) || op == Op::Add ||
                                 (op == Op::Subtract && possible(a));
                else
                    is_data[i] = kind == TermKind::Select ? carries(b) || carries(c)
                                                          : kind == TermKind::Element;
            }
            for (const Update &update : circuit.updates)
                if (size_t(update.first_cell) < registers && carries(update.value) &&
                    fields_of(~update.first_cell) < kManyFields)
                    holds_data_[update.first_cell] = true;
        }
    }

    int &fields_of(int32_t operand) {
        return operand < 0 ? register_fields_[~operand] : term_fields_[operand];
    }
    uint64_t possible(int32_t operand) const {
        if (operand >= 0) return possible_[operand];
        return size_t(~operand) < registers ? opened(~operand).bits : UINT32_MAX;
    }

    uint32_t slot_of(Operand operand) {
        if (!operand.is_known() || old_step_) return operand.slot;
        const auto [place, is_new] = constant_slots_.try_emplace(operand.bits, constants.size());
        if (is_new) constants.push_back(operand.bits);
        return first_constant + place->second;
    }

    uint32_t number_of(Array array) {
        const uint64_t key = uint64_t{array.first} << 32 | array.count;
        const auto [place, is_new] = array_numbers_.try_emplace(key, arrays.size());
        if (is_new) arrays.push_back(array);
        return place->second;
    }

    uint32_t emit(Action action, uint32_t to, Operand a, uint32_t b = 0) {
        if (!old_step_) steps.push_back({action, to, slot_of(a), b});
        return to;
    }

    // Assumes from here on the value that the operand has now, if that is a constant.
    Operand assume(Operand operand) {
        if (operand.is_known()) return operand;
        int alternatives = 0;
        while (old_step_ && steps[old_step_].action < Action::IfEqual) old_step_++;
        for (; old_step_ && std::count(failed_->begin(), failed_->end(), old_step_); alternatives++)
            old_step_ = steps[old_step_].to;
        if (!old_step_) {
            const Value value = (*run_)(ran_, operand.slot);
            const Action guard = value.node ? Action::IfSymbolic : Action::IfEqual;
            emit(alternatives < kMaxAlternatives ? guard : Action::Otherwise, 0, operand,
                 value.ones);
            ran_ = steps.size();
        }
        const Step &guard = old_step_ ? steps[old_step_++] : steps.back();
        return guard.action == Action::IfEqual ? Operand{guard.b}
                                               : Operand{operand.bits, operand.slot, true};
    }

    Operand assume_if_control(Operand operand, int32_t source) {
        if (operand.is_known() || operand.is_data || operand.bits >> 32) return operand;
        return operand.bits == 1 || fields_of(source) >= kManyFields ? assume(operand) : operand;
    }

    static uint64_t possible_bits(Op op, Operand a, Operand b) {
        switch (op) {
            case Op::And: return a.bits & b.bits;
            case Op::Or:
            case Op::Xor: return a.bits | b.bits;
            case Op::Less: return 1;
            case Op::Reverse: return reversed(a.bits);
            case Op::ShiftLeft:
            case Op::ShiftRight: return b.is_known() ? compute(op, a.bits, b.bits) : kAll;
            default: return kAll;
        }
    }

    Operand apply(Op op, Operand a, Operand b) {
        if (a.is_known() && b.is_known()) return {compute(op, a.bits, b.bits)};
        if (op <= Op::Distance && a.is_known()) std::swap(a, b);
        if (op == Op::And && b.is_known() && !(a.bits & ~b.bits)) return a;
        if (op == Op::Multiply && b.is_zero()) return b;
        if (b.is_zero() && op != Op::And && op != Op::Distance && op < Op::Less) return a;
        const uint64_t bits = possible_bits(op, a, b);
        if (!bits || (op == Op::Or && b.is_known() && bits == b.bits)) return {bits};
        return {bits, emit(Action(op), temporary_++, a, slot_of(b)), a.is_data || b.is_data};
    }

    Operand load(Array array, Operand index) {
        return {UINT32_MAX, emit(Action::Load, temporary_++, index, number_of(array))};
    }

    // A term is evaluated only when something needs it, so a multiplexer's other input is free.
    __attribute__((always_inline)) Operand value_of(int32_t operand) {
        if (const uint32_t cell = ~operand; operand < 0)
            return cell < registers
                       ? registers_[cell] = assume_if_control(registers_[cell], operand)
                       : Operand{UINT32_MAX, cell};
        if (Result &result = results_[operand]; result.epoch < epoch_)
            result = {assume_if_control(evaluate(terms_[operand]), operand), epoch_};
        return results_[operand].operand;
    }

    __attribute__((noinline)) Operand evaluate(const Term &term) {
        if (term.kind == TermKind::Unsupported)
            throw NoReplay("its RTL has an operation that the replay lacks");
        const Operand a = value_of(term.a);
        if (term.kind == TermKind::Element) return load({uint32_t(term.b), uint32_t(term.c)}, a);
        if (term.kind == TermKind::Select) {
            const Operand choice = assume(a);
            if (choice.is_known()) return value_of(choice.bits ? term.b : term.c);
            const Operand if_set = value_of(term.b), if_clear = value_of(term.c);
            const Operand mask = apply(Op::Subtract, {}, choice);
            return apply(Op::Xor, if_clear, apply(Op::And, apply(Op::Xor, if_set, if_clear), mask));
        }
        const Op op = static_cast<Op>(term.kind);
        const bool decides = op == Op::And
                                 ? a.is_zero()
                                 : op == Op::Or && a.is_known() && !(possible(term.b) & ~a.bits);
        return decides ? a : apply(op, a, value_of(term.b));
    }

    void schedule(const std::vector<Update> &updates) {
        for (const Update &update : updates) {
            const Operand mask = value_of(update.mask);
            if (mask.is_zero()) continue;
            const Array array{uint32_t(update.first_cell), uint32_t(update.cell_count)};
            const Operand index = value_of(update.index);
            if (array.first >= registers || index.is_zero())
                writes_.push_back({array, index, mask, value_of(update.value)});
        }
    }

    Operand merged(Operand old, const Write &write) {
        const Operand kept = apply(Op::And, old, apply(Op::Xor, write.mask, {kAll}));
        return apply(Op::Or, kept, apply(Op::And, write.value, write.mask));
    }

    // The registers change last, and all at once, since they may be anything's source.
    void commit() {
        if (writes_.empty()) return;
        std::vector<Operand> next = registers_;
        for (const Write &write : writes_)
            if (const auto &[array, index, mask, value] = write; array.first < registers) {
                next[array.first] = merged(next[array.first], write);
            } else {
                const bool is_whole = mask.is_known() && mask.bits == UINT32_MAX;
                const Operand word = is_whole ? value : merged(load(array, index), write);
                emit(Action::Store, slot_of(word), index, number_of(array));
            }
        writes_.clear();
        const auto moves = [&](uint32_t cell) {
            return next[cell].is_known() ? next[cell].bits == kOpen || holds_data_[cell]
                                         : next[cell].slot != cell;
        };
        for (uint32_t cell = 0; cell < registers; cell++)
            if (next[cell].slot < cell && moves(next[cell].slot))
                next[cell].slot = emit(Action::Move, temporary_++, next[cell]);
        for (uint32_t cell = 0; cell < registers; cell++) {
            if (moves(cell)) emit(Action::Move, cell, next[cell]);
            registers_[cell] = moves(cell) ? opened(cell) : next[cell];
        }
    }

    Operand opened(uint32_t cell) const {
        return {written_bits_[cell] ? written_bits_[cell] : UINT32_MAX, cell};
    }

    void forget_terms() { epoch_++, temporary_ = first_temporary(); }

    // Clocks the registers until no clock rises any more.
    void settle(uint64_t clock_level, char32_t *levels) {
        registers_[kClockCell] = {clock_level};
        for (int ripple = 0; ripple < kMaxRipples; ripple++) {
            forget_terms();
            bool any_rose = false;
            char32_t *level = levels;
            for (const auto &[clock, updates] : domains_) {
                const Operand now = assume(value_of(clock));
                if (!now.is_known()) throw NoReplay(kDependsOnData);
                if (std::exchange(*level++, now.bits) || now.is_zero()) continue;
                any_rose = true;
                schedule(updates);
            }
            schedule(latches_);
            commit();
            if (!any_rose) return;
        }
        throw NoReplay("a clock in its RTL oscillates");
    }

    void output(size_t first, size_t end) {
        forget_terms();
        for (size_t i = first; i < end; i++)
            emit(Action::Move, circuit.cell_count + i, value_of(circuit.outputs[i]));
    }

    State cycle(State state, bool is_sampled) {
        registers_.clear(), writes_.clear();
        for (uint32_t cell = 0; cell < registers; cell++)
            registers_.push_back(state[cell] == kOpen ? opened(cell) : Operand{state[cell]});
        char32_t *const levels = &state[registers];
        if (*levels == kOpen) settle(1, levels);
        output(0, circuit.early_outputs);
        settle(0, levels), settle(1, levels);
        output(circuit.early_outputs, is_sampled ? circuit.outputs.size() : circuit.usual_outputs);
        for (uint32_t cell = 0; cell < registers; cell++)
            state[cell] = registers_[cell].is_known() ? registers_[cell].bits : kOpen;
        return state;
    }
};
