/* Ascon's permutation (NIST SP 800-232). No branch or address depends on the state. */
#ifndef ASCON_PERMUTATION_H
#define ASCON_PERMUTATION_H

#include "lane.h"

#if defined WHOLE_LANES
#include "layout_whole.h"
#elif defined ASCON_ZBKB
#include "layout_zipped.h"
#elif defined __nios2__ && !defined ASCON_SIGMA
#include "layout_interleaved.h"
#else
#include "layout_halves.h"
#endif

#define ROUNDS 12
#define FEWEST_ROUNDS 8

/* Lanes 2 to 4 are kept inverted, so that the S-box needs no NOT. */
typedef struct {
    lane x[5];
} ascon_state;

/* Fifteen instructions. They leave lane 3 inverted, and no other. */
ALWAYS_INLINE void substitute(ascon_state *state, unsigned part)
{
    const lane_part x0 = PART(state->x[0], part), x1 = PART(state->x[1], part);
    const lane_part x2 = PART(state->x[2], part), x3 = PART(state->x[3], part);
    const lane_part x4 = PART(state->x[4], part);
    const lane_part x12 = x1 ^ x2, x04 = x0 ^ x4, x34 = x3 ^ x4;
    PART(state->x[0], part) = (x1 | (x12 ^ x04)) ^ x34;
    PART(state->x[1], part) = ((x1 ^ x3) & x12) ^ x04;
    PART(state->x[2], part) = (x3 & x34) ^ x12;
    PART(state->x[3], part) = (x0 | x34) ^ x12;
    PART(state->x[4], part) = (x1 & x04) ^ x34;
}

ALWAYS_INLINE void run_round(ascon_state *state, unsigned round)
{
    state->x[2] = lane_xor(state->x[2], round_constant(round));
    substitute(state, 0);
    if (sizeof(lane_part) < LANE_BYTES)
        substitute(state, 1);
    state->x[2] = diffuse(state->x[2], 2, true);
    state->x[1] = diffuse(state->x[1], 1, false);
    state->x[0] = diffuse(state->x[0], 0, false);
    state->x[3] = diffuse(state->x[3], 3, false);
    state->x[4] = diffuse(state->x[4], 4, true);
}

/* For the loop over whole blocks, in which the state stays in registers. */
ALWAYS_INLINE void permute_in_line(ascon_state *state, unsigned rounds)
{
    const unsigned together = rounds < ROUNDS_UNROLLED ? rounds : ROUNDS_UNROLLED;
    for (unsigned first = ROUNDS - rounds; first < ROUNDS; first += together) {
        UNROLL(ROUNDS)
        for (unsigned round = 0; round < together; round++)
            run_round(state, first + round);
    }
}

/* A small copy for everything else. `rounds` is ROUNDS or FEWEST_ROUNDS. */
NEVER_INLINE void permute(ascon_state *stored, unsigned rounds)
{
    ascon_state state = *stored;
#ifdef WHOLE_LANES /* such a CPU has cache to spare */
    UNROLL(ROUNDS)
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (round >= ROUNDS - FEWEST_ROUNDS || rounds == ROUNDS)
            run_round(&state, round);
    }
#else
    for (unsigned round = ROUNDS - rounds; round < ROUNDS; round += 2) {
        run_round(&state, round);
        run_round(&state, round + 1);
    }
#endif
    *stored = state;
}

/* The state after the first permutation of these five lanes. */
ALWAYS_INLINE void initialize(ascon_state *state, lane x0, lane x1, lane x2, lane x3, lane x4)
{
    *state = (ascon_state){{x0, x1, lane_not(x2), lane_not(x3), lane_not(x4)}};
#ifdef WHOLE_LANES /* the compiler works out the hash's */
    permute_in_line(state, ROUNDS);
#else
    permute(state, ROUNDS);
#endif
}

#endif
