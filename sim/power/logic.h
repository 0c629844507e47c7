// An SoC's logic as tables, which logic.py makes from Yosys' netlist. State lies in cells of up to
// 32 bits. An operand is the index of a term, or the complement of the index of a cell.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// A smaller number is an Op of dataflow.h, applied to the operands a and b.
enum class TermKind : int32_t {
    Select = 16,  // a ? b : c
    Element,      // at index a of the c cells from cell b on; zero beyond them
    Constant,     // a and b are its lower and upper half
    Unsupported,
};

struct Term {
    TermKind kind;
    int32_t a, b, c;

    bool operator==(const Term &other) const { return !std::memcmp(this, &other, sizeof other); }
};

// When `clock` rises, the bits of `value` under `mask` go to one cell of an array.
struct Update {
    int32_t clock, mask, value, index;  // operands
    int32_t first_cell, cell_count;

    bool operator==(const Update &other) const { return !std::memcmp(this, &other, sizeof other); }
};

constexpr int32_t kTransparent = INT32_MAX;  // in place of a clock, for a latch
constexpr size_t kClockCell = 0;

// Where the simulator holds a run of cells, or the value of one term.
struct Storage {
    const uint8_t *address;
    size_t element_bytes, elements;
    int64_t operand;  // of the first element
};

template <typename Row> struct Table {
    const Row *rows;
    size_t count;

    const Row *begin() const { return rows; }
    const Row *end() const { return rows + count; }
};

// Mirrored in replay.py.
struct Logic {
    Table<Term> terms;
    Table<Update> updates;
    Table<Storage> state;    // every cell but the clock's
    Table<Storage> signals;  // the memories, and what probes may read
    Table<int32_t> watched;  // operands, whose values the prover gets
};
