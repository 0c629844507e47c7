/* The round keys as rows, for a key of KEY_BITS bits. No branch or address depends on the key. */
#ifndef PRESENT_KEY_SCHEDULE_H
#define PRESENT_KEY_SCHEDULE_H

#include "batch.h"

_Static_assert(KEY_BITS == 80 || KEY_BITS == 128, "KEY_BITS must be 80 or 128");

#define ROUND_KEYS (ROUNDS + 1)

/* `top` is the next round key, and `rest` the 16 or 64 bits below it. */
typedef struct {
    uint64_t top, rest;
} key_register;

ALWAYS_INLINE key_register load_key(const uint8_t *key)
{
    key_register k = {(uint64_t)load_big_endian(key, 0) << 32 | load_big_endian(key, 1), 0};
    for (size_t i = 8; i < KEY_BITS / 8; i++)
        k.rest = k.rest << 8 | key[i];
    return k;
}

/* The lowest bit of each nibble of the top word that passes the S-box. */
#define KEY_NIBBLES (KEY_BITS == 80 ? 0x10000000u : 0x11000000u)

/* Bit `row` of those nibbles, in their lowest bits. Other bits are left above and below. */
ALWAYS_INLINE uint32_t nibble_row(key_register k, unsigned row)
{
    return (uint32_t)(k.top >> 32) >> row;
}

ALWAYS_INLINE key_register with_nibbles(key_register k, const uint32_t x[ROWS])
{
    uint32_t word = (uint32_t)(k.top >> 32) & ~(15 * KEY_NIBBLES);
    UNROLL(4)
    for (unsigned row = 0; row < ROWS; row++)
        word |= (x[row] & KEY_NIBBLES) << row;
    return (key_register){(uint64_t)word << 32 | (uint32_t)k.top, k.rest};
}

/* All of a step of the schedule but its S-box. */
ALWAYS_INLINE key_register rotate_key(key_register k, uint32_t round_number)
{
#if KEY_BITS == 80
    uint64_t top = (k.top << 61 | k.rest << 45 | k.top >> 19) ^ round_number >> 1;
    uint64_t rest = (k.top >> 3 ^ round_number << 15) & LOW_HALF;
#else
    uint64_t top = (k.top << 61 | k.rest >> 3) ^ round_number >> 2;
    uint64_t rest = (k.rest << 61 | k.top >> 3) ^ (uint64_t)round_number << 62;
#endif
    return (key_register){top, rest};
}

ALWAYS_INLINE key_register next_key(key_register k, uint32_t round_number)
{
    k = rotate_key(k, round_number);
    uint32_t x[ROWS] = {nibble_row(k, 0), nibble_row(k, 1), nibble_row(k, 2), nibble_row(k, 3)};
    substitute(x);
    return with_nibbles(k, x);
}

/* Swaps the two lower digits of each bit's position. */
ALWAYS_INLINE uint32_t transpose_rows(uint32_t rows)
{
    uint32_t difference = (rows ^ rows >> 3) & 0x0a0a0a0a;
    rows ^= difference ^ difference << 3;
    difference = (rows ^ rows >> 6) & 0x00cc00cc;
    return rows ^ difference ^ difference << 6;
}

/* Key `round` (from 0). A round that uses P1 finds the state with each row transposed. */
ALWAYS_INLINE void round_key_rows(uint32_t rows[ROWS], key_register k, unsigned round)
{
    uint32_t low = (uint32_t)k.top, high = (uint32_t)(k.top >> 32);
    if (round % 2 && round < ROUNDS) {
        low = transpose_rows(low);
        high = transpose_rows(high);
    }
    split_into_rows(rows, low, low);
    split_into_rows(rows + 2, high, high);
}

ALWAYS_INLINE void expand_key(uint32_t keys[ROUND_KEYS][ROWS], const uint8_t *key)
{
    key_register k = load_key(key);
    for (unsigned round = 0; round < ROUND_KEYS; round++) {
        round_key_rows(keys[round], k, round);
        k = next_key(k, round + 1);
    }
}

#endif
