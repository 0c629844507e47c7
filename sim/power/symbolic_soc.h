// Runs an SoC's logic on symbols in place of the bytes of its mailbox.
#pragma once

#include <cstring>
#include <map>

#include "dataflow.h"
#include "sampling.h"

class SymbolicSoc {
public:
    using Word = Value;

    Dataflow graph;
    std::vector<Value> cells;

    // Starts from the state that the simulator has now.
    SymbolicSoc(const Logic &logic, const Probes &probes) : logic_(logic) {
        for (size_t i = 0; i < logic.variable_count; i++) {
            const Storage &variable = logic.variables[i];
            const auto *start = static_cast<const uint8_t *>(variable.address);
            if (start) places_[start] = {cells.size(), variable.element_bytes};
            for (size_t element = 0; element < variable.elements; element++) {
                cells.emplace_back();
                if (start)
                    std::memcpy(&cells.back().ones, start + element * variable.element_bytes,
                                variable.element_bytes);
            }
        }
        if (places_.empty()) throw NoReplay(kUnsupported);
        for (size_t i = 0; i < probes.mailbox_bytes; i++) {
            const Located byte = locate(probes.mailbox[i]);
            const Value shift{8 * byte.offset, 0}, others{~(uint64_t{0xff} << shift.ones), 0};
            const Value input = graph.apply(Op::ShiftLeft, graph.leaf(Op::Input, i, 0xff), shift);
            Value &cell = cells[byte.cell];
            cell = graph.apply(Op::Or, graph.apply(Op::And, cell, others), input);
        }
    }

    void step() { execute(logic_.cycle); }

    Value read(const Probe &probe) {
        Value word{};
        for (size_t at = 0; at < probe.bytes;) {
            const auto [cell, offset, left] = locate(probe.value + at);
            const size_t bytes = std::min(left, probe.bytes - at);
            Value part = graph.apply(Op::ShiftRight, cells[cell], {8 * offset, 0});
            part = graph.apply(Op::And, part, {(uint64_t{1} << 8 * bytes) - 1, 0});
            word = graph.apply(Op::Or, word, graph.apply(Op::ShiftLeft, part, {8 * at, 0}));
            at += bytes;
        }
        return word;
    }

    uint64_t control(const Probe &probe) { return known(read(probe)); }
    static Value constant(uint32_t number) { return {number, 0}; }
    Value distance(Value a, Value b) { return graph.apply(Op::Distance, a, b); }
    Value add(Value a, Value b) { return graph.apply(Op::Add, a, b); }

private:
    static constexpr const char *kUnsupported = "its RTL has an operation that the replay lacks";
    static constexpr int kMostSelectingBits = 4;

    struct Place {
        size_t first_cell, element_bytes;
    };
    struct Located {
        size_t cell, offset, bytes_left;
    };

    const Logic &logic_;
    std::map<const uint8_t *, Place> places_;
    Value guard_{1, 0};  // whether the statement at hand takes effect

    Located locate(const uint8_t *address) const {
        const auto &[start, place] = *std::prev(places_.upper_bound(address));
        const size_t byte = address - start, offset = byte % place.element_bytes;
        const size_t cell = place.first_cell + byte / place.element_bytes;
        return {cell, offset, place.element_bytes - offset};
    }

    static uint64_t known(Value value) {
        if (value.node) throw NoReplay("its timing or its path may depend on the data");
        return value.ones;
    }

    Value value_of(int32_t operand) {
        return operand < 0 ? cells[~operand] : evaluate(logic_.terms[operand]);
    }

    Value evaluate(const Term &term) {
        const Value a = value_of(term.a);
        switch (term.op) {
            case Op::And: return a.ones | a.node ? graph.apply(Op::And, a, value_of(term.b)) : a;
            case Op::Or: return graph.apply(Op::Or, a, value_of(term.b));
            case Op::Xor: return graph.apply(Op::Xor, a, value_of(term.b));
            case Op::Select:
                if (a.ones || !a.node) return value_of(a.ones ? term.b : term.c);
                return graph.select(a, value_of(term.b), value_of(term.c));
            case Op::Element:
                if (__builtin_popcountll(graph.varying(a)) > kMostSelectingBits)
                    return graph.leaf(Op::Unknown, 0, ~uint64_t{0});
                return element(term, a, a.ones, graph.varying(a));
            case Op::Unsupported: throw NoReplay(kUnsupported);
            default: return graph.apply(term.op, a, value_of(term.b));
        }
    }

    // A tree of multiplexers, over the bits of the index that are still open.
    Value element(const Term &array, Value index, uint64_t chosen, uint64_t open) {
        if (!open)
            return chosen < static_cast<uint64_t>(array.c) ? cells[array.b + chosen] : Value{};
        const uint64_t bit = open & -open;
        return graph.select(graph.apply(Op::And, index, {bit, 0}),
                            element(array, index, chosen | bit, open - bit),
                            element(array, index, chosen, open - bit));
    }

    void store(Value &cell, Value value) {
        cell = guard_.node ? graph.select(guard_, value, cell) : value;
    }

    void execute_if(Value condition, int32_t statement) {
        const Value outer = guard_;
        guard_ = graph.apply(Op::And, outer, condition);
        execute(statement);
        guard_ = outer;
    }

    void execute(int32_t statement) {
        for (;;) {
            const Term &term = logic_.terms[statement];
            switch (term.op) {
                case Op::Sequence:
                    if (const Term &first = logic_.terms[term.a]; first.op == Op::Store)
                        store(cells[first.b], value_of(first.a));
                    else
                        execute(term.a);
                    statement = term.b;
                    continue;
                case Op::If: {
                    const Value condition = graph.truth(value_of(term.a));
                    if (!condition.node) {
                        statement = condition.ones ? term.b : term.c;
                        continue;
                    }
                    execute_if(condition, term.b);
                    return execute_if(graph.apply(Op::Xor, condition, {1, 0}), term.c);
                }
                case Op::While:
                    while (known(value_of(term.a))) execute(term.b);
                    return;
                case Op::Store: return store(cells[term.b], value_of(term.a));
                case Op::StoreElement: {
                    const Term &array = logic_.terms[term.b];
                    const uint64_t index = known(value_of(array.a));
                    if (index < static_cast<uint64_t>(array.c))
                        store(cells[array.b + index], value_of(term.a));
                    return;
                }
                case Op::Nothing: return;
                default: throw NoReplay(kUnsupported);
            }
        }
    }
};
