// One clock cycle of an SoC as a tree of terms, which translate.py writes from Verilator's model.
#pragma once

#include <cstddef>
#include <cstdint>

enum class Op : uint8_t {
    // On the unsigned 64-bit numbers a and b. A shift by 64 or more gives zero.
    And,
    Or,
    Xor,
    Add,
    Multiply,
    Distance,  // Hamming distance
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,

    // Only in terms.
    Select,        // a ? b : c
    Element,       // at index a of the c cells from cell b on
    Store,         // a into cell b
    StoreElement,  // a into the Element term b
    Sequence,      // a, then b
    If,            // if (a) b else c
    While,         // while (a) b
    Nothing,
    Unsupported,

    // Only in a dataflow graph or its program.
    Input,    // a byte of the mailbox
    Unknown,  // read at an address that depends on the mailbox
    Sample,
};

// An operand is the index of a term, or the complement of the index of a cell.
struct Term {
    Op op;
    int32_t a, b, c;
};

// Each element of each variable has a cell, in this order.
struct Storage {
    const void *address;  // null for a temporary
    size_t element_bytes, elements;
};

struct Logic {
    const Term *terms;
    int32_t cycle;  // the root
    const Storage *variables;
    size_t variable_count;
};
