/* Parities folded with shifts, four blocks at once. Constant time. */
#define IMPL_NAME fantomas_online_x4
#define BATCH_BLOCKS 4

#include "x4.h"

#define ROW_IN_FOUR_LANES(i) IN_FOUR_LANES(ROW(i))
#define COLUMN_IN_FOUR_LANES(j) IN_FOUR_LANES(COLUMN(j))

static const slice forward_rows[16] = {EACH_BIT(ROW_IN_FOUR_LANES)};
static const slice inverse_rows[16] = {EACH_BIT(COLUMN_IN_FOUR_LANES)};

/* Bits spill from each lane into the one below, but never as far as its lowest bit. */
NEVER_INLINE void multiply_two(slice words[2], const slice rows[16])
{
    slice products[2] = {0};
    UNROLL(16)
    for (unsigned row = 16; row-- > 0;) {
        EACH(i, 2) {
            slice bits = words[i] & rows[row];
            EACH(fold, 4)
                bits ^= bits >> (8 >> fold);
            products[i] = 2 * products[i] + (bits & IN_FOUR_LANES(1));
        }
    }
    EACH(i, 2)
        words[i] = products[i];
}

/* A lone block is packed into two registers, to use every lane. */
ALWAYS_INLINE void l_layer(slice x[STATE_WORDS], unsigned lanes, bool inverse)
{
    const slice *rows = inverse ? inverse_rows : forward_rows;
    if (lanes == 4) {
        EACH(pair, PAIRS)
            multiply_two(x + 2 * pair, rows);
        return;
    }
    slice packed[2] = {0};
    EACH(i, STATE_WORDS)
        packed[i / 4] |= (x[i] & 0xffff) << i % 4 * 16;
    multiply_two(packed, rows);
    EACH(i, STATE_WORDS)
        x[i] = packed[i / 4] >> i % 4 * 16;
}

#include "modes.h"
