/* The L-box's matrix, and macros that derive tables from it at compile time. */
#ifndef FANTOMAS_MATRIX_H
#define FANTOMAS_MATRIX_H

/* Bit i of L(x) is the parity of x & ROW(i), and L(x) is the XOR of COLUMN(j) over the set bits j
 * of x. The inverse is the transpose, so there the two change places. */
#define ROW(i) L_ROW_##i
#define COLUMN(j) L_COLUMN_##j

// clang-format off
enum {
    ROW(0) = 0xb065,  ROW(1) = 0x8935,  ROW(2) = 0x4a95,  ROW(3) = 0xb489,
    ROW(4) = 0x2857,  ROW(5) = 0x26c5,  ROW(6) = 0xc989,  ROW(7) = 0x1173,
    ROW(8) = 0x82ad,  ROW(9) = 0x4653,  ROW(10) = 0x550b, ROW(11) = 0x6c83,
    ROW(12) = 0x4339, ROW(13) = 0xb903, ROW(14) = 0xfffe, ROW(15) = 0x1669,
};
// clang-format on

#define COLUMN_BIT(i, j) ((ROW(i) >> (j) & 1) << (i))
#define TRANSPOSED(j)                                                                \
    COLUMN(j) = COLUMN_BIT(0, j) | COLUMN_BIT(1, j) | COLUMN_BIT(2, j) |             \
                COLUMN_BIT(3, j) | COLUMN_BIT(4, j) | COLUMN_BIT(5, j) |             \
                COLUMN_BIT(6, j) | COLUMN_BIT(7, j) | COLUMN_BIT(8, j) |             \
                COLUMN_BIT(9, j) | COLUMN_BIT(10, j) | COLUMN_BIT(11, j) |           \
                COLUMN_BIT(12, j) | COLUMN_BIT(13, j) | COLUMN_BIT(14, j) | COLUMN_BIT(15, j)

/* f(0), f(1), ..., f(15) */
#define EACH_BIT(f)                                                                           \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), \
        f(14), f(15)

enum { EACH_BIT(TRANSPOSED) };

#define IN_BOTH_LANES(value) ((value) * 0x00010001u)
#define ROW_IN_BOTH_LANES(i) IN_BOTH_LANES(ROW(i))
#define COLUMN_IN_BOTH_LANES(j) IN_BOTH_LANES(COLUMN(j))

/* SPANn(f, base, n bits) lists 2^n values: `base` XORed with each subset of f(bit), in counting
 * order. The bits are given highest first. */
#define SPAN1(f, base, bit) (base), (base) ^ f(bit)
#define SPAN2(f, base, bit, ...) SPAN1(f, base, __VA_ARGS__), SPAN1(f, base ^ f(bit), __VA_ARGS__)
#define SPAN3(f, base, bit, ...) SPAN2(f, base, __VA_ARGS__), SPAN2(f, base ^ f(bit), __VA_ARGS__)
#define SPAN4(f, base, bit, ...) SPAN3(f, base, __VA_ARGS__), SPAN3(f, base ^ f(bit), __VA_ARGS__)
#define SPAN5(f, base, bit, ...) SPAN4(f, base, __VA_ARGS__), SPAN4(f, base ^ f(bit), __VA_ARGS__)
#define SPAN6(f, base, bit, ...) SPAN5(f, base, __VA_ARGS__), SPAN5(f, base ^ f(bit), __VA_ARGS__)
#define SPAN7(f, base, bit, ...) SPAN6(f, base, __VA_ARGS__), SPAN6(f, base ^ f(bit), __VA_ARGS__)
#define SPAN8(f, base, bit, ...) SPAN7(f, base, __VA_ARGS__), SPAN7(f, base ^ f(bit), __VA_ARGS__)

/* The soft CPUs' cache line. Longer lines are multiples of it. */
#define LINE_BYTES 32
#define LINE_ALIGNED __attribute__((aligned(LINE_BYTES)))

#endif
