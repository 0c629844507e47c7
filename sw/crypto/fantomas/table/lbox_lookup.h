/* The L-box by look-up: the XOR of one table entry for each piece of the word.
 * The addresses are secret, so a data cache leaks them.
 *
 *   INDEX_BITS      8 for two tables of 256 entries; 4 for four of 16, each within a cache line
 *   TABLE_ADDRESS   optional: maps the tables' address to the one to read them at
 *   PRELOAD_TABLES  optional: reads every cache line of the tables in each round */
#ifndef FANTOMAS_LBOX_LOOKUP_H
#define FANTOMAS_LBOX_LOOKUP_H

#include "fantomas/common/matrix.h"
#include "primitives.h"

#if INDEX_BITS == 8
#define TABLES(f) {SPAN8(f, 0, 7, 6, 5, 4, 3, 2, 1, 0), SPAN8(f, 0, 15, 14, 13, 12, 11, 10, 9, 8)}
#elif INDEX_BITS == 4
#define TABLES(f)                                                                 \
    {SPAN4(f, 0, 3, 2, 1, 0), SPAN4(f, 0, 7, 6, 5, 4), SPAN4(f, 0, 11, 10, 9, 8), \
     SPAN4(f, 0, 15, 14, 13, 12)}
#else
#error "INDEX_BITS must be 4 or 8"
#endif

#ifndef TABLE_ADDRESS
#define TABLE_ADDRESS(address) (address)
#endif

#define TABLE_COUNT (16 / INDEX_BITS)
#define TABLE_BYTES (sizeof(uint16_t) << INDEX_BITS)

static const uint16_t forward_tables[] LINE_ALIGNED = TABLES(COLUMN);
static const uint16_t inverse_tables[] LINE_ALIGNED = TABLES(ROW);

ALWAYS_INLINE const uint8_t *table_bytes(bool inverse)
{
    const void *tables = TABLE_ADDRESS(inverse ? inverse_tables : forward_tables);
    OPAQUE(tables); /* keeps one base register for all of them */
    return tables;
}

#define EACH_TABLE(t) UNROLL(TABLE_COUNT) for (unsigned t = 0; t < TABLE_COUNT; t++)

/* Goes stage by stage across the tables, so that nothing waits for the result of a shift. */
ALWAYS_INLINE uint32_t add_entries(uint32_t sum, uint32_t word, unsigned lane, bool inverse)
{
    const uint8_t *tables = table_bytes(inverse);
    uint32_t offsets[TABLE_COUNT], entries[TABLE_COUNT];
    EACH_TABLE(t) {
        /* One shift both selects the piece and scales it to a byte offset. */
        unsigned low_bit = 16 * lane + INDEX_BITS * t;
        offsets[t] = low_bit == 0 ? word << 1 : word >> (low_bit - 1);
    }
    EACH_TABLE(t)
        offsets[t] &= TABLE_BYTES - sizeof(uint16_t);
    EACH_TABLE(t)
        entries[t] = ((const uint16_t *)(tables + offsets[t]))[t << INDEX_BITS];
    EACH_TABLE(t)
        sum ^= entries[t];
    return sum;
}

/* L(word) ^ sum, or Linv(word) ^ sum. */
ALWAYS_INLINE uint32_t look_up(uint32_t sum, uint32_t word, unsigned lanes, bool inverse)
{
    if (lanes == 1)
        return add_entries(sum, word, 0, inverse);
    uint32_t high = add_entries(0, word, 1, inverse) << 16;
    return add_entries(sum, word, 0, inverse) ^ high;
}

ALWAYS_INLINE uint32_t lbox(uint32_t word, uint32_t key, unsigned lanes)
{
    return look_up(key, word, lanes, false);
}

ALWAYS_INLINE uint32_t lbox_inverse(uint32_t word, uint32_t key, unsigned lanes)
{
    return look_up(0, word ^ key, lanes, true);
}

ALWAYS_INLINE void prepare_lbox(bool inverse)
{
#ifdef PRELOAD_TABLES
    const volatile uint8_t *tables = table_bytes(inverse);
    UNROLL(32)
    for (size_t at = 0; at < TABLE_COUNT * TABLE_BYTES; at += LINE_BYTES)
        (void)tables[at];
    __asm__ volatile("" ::: "memory"); /* no look-up may move ahead of those reads */
#else
    (void)inverse;
#endif
}

#include "fantomas/common/round_by_word_template.h"

#endif
