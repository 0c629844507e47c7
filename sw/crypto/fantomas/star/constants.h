/* Round constants for the whole state: our own reading of Fantomas*, with those of Robin*.
 * Part of rounds_template.h. */
#ifndef FANTOMAS_STAR_CONSTANTS_H
#define FANTOMAS_STAR_CONSTANTS_H

#define STAR_STEP 2199u
#define STAR_BASE(r) (STAR_STEP * (r) & 0xffffu)
#define STAR_WORD(r, j) IN_LAYOUT((STAR_BASE(r) << (j) | STAR_BASE(r) >> (16 - (j))) & 0xffffu)
#define STAR_ROUND(r)                                                                     \
    {STAR_WORD(r, 0), STAR_WORD(r, 1), STAR_WORD(r, 2), STAR_WORD(r, 3), STAR_WORD(r, 4), \
     STAR_WORD(r, 5), STAR_WORD(r, 6), STAR_WORD(r, 7)}

static const uint32_t star_constants[ROUNDS][STATE_WORDS] LINE_ALIGNED = {
    STAR_ROUND(0), STAR_ROUND(1), STAR_ROUND(2), STAR_ROUND(3), STAR_ROUND(4),  STAR_ROUND(5),
    STAR_ROUND(6), STAR_ROUND(7), STAR_ROUND(8), STAR_ROUND(9), STAR_ROUND(10), STAR_ROUND(11)};

/* Loads go in groups, so that no XOR waits for its own. */
#define STAR_GROUP 4
#define EACH_IN_GROUP(i) UNROLL(STAR_GROUP) for (unsigned i = 0; i < STAR_GROUP; i++)

/* `round` is counted from 1. */
ALWAYS_INLINE void add_star_constants(uint32_t x[STATE_WORDS], unsigned round)
{
    const volatile uint32_t *constants = star_constants[round - 1];
    UNROLL(2)
    for (unsigned first = 0; first < STATE_WORDS; first += STAR_GROUP) {
        uint32_t loaded[STAR_GROUP];
        EACH_IN_GROUP(i)
            loaded[i] = constants[first + i];
        EACH_IN_GROUP(i)
            x[first + i] ^= loaded[i];
    }
}

#endif
