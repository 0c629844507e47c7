/* What generated steps are made of. Values pass between steps in the slots of one array, `work`. */
#ifndef GENERATED_STEPS_H
#define GENERATED_STEPS_H

#define DRAWS_MASKS_AHEAD

#include "clear_registers.h"
#include "masking.h"

#ifdef MASKED_PLAIN_C
#undef MASKED_MARK
#define MASKED_MARK(kind) ((void)0)
#endif

typedef uint32_t shared_word[SHARES];

/* A cache line crosses the bus a word at a time, so two shares of a word must not be neighbours.
 * They lie an odd number of lines apart, and so do not evict each other. */
#if SHARES == 2
#define SLOT_STEP 1
#define SHARE_STEP ((WORK_SLOTS + 7) / 16 * 16 + 8)
#else
#define SLOT_STEP SHARES
#define SHARE_STEP 1
#endif
#define SLOT_WORDS ((WORK_SLOTS - 1) * SLOT_STEP + (SHARES - 1) * SHARE_STEP + 1)
#define SLOT(first, index) ((first) + (index) * SLOT_STEP)

/* If slots, constants or masks crowd the data cache, its misses bring any two words together. So
 * the second share is then stored under one more mask, the `blind`, which follows the slots. */
#if SHARES == 2 && defined RANDOM_SOURCE_0_BASE && \
    (WORK_SLOTS > 128 || 4 * CONSTANT_BYTES > 3 * ALT_CPU_DCACHE_SIZE || defined MASKS_ARE_AHEAD)
#define WORK_WORDS (SLOT_WORDS + 1)
#define NEW_BLIND(work, rng) ((work)[SLOT_WORDS] = rng_word(rng))
#define BLIND(work) ((work)[SLOT_WORDS])
#else
#define WORK_WORDS SLOT_WORDS
#define NEW_BLIND(work, rng) ((void)0)
#define BLIND(work) 0u
#endif

/* A store shows what its word held before, and the stack may still hold unshared words. */
#if SHARES > 1 && defined RANDOM_SOURCE_0_BASE && !defined MASKED_PLAIN_C
#define CLEAR_SLOTS(work)                       \
    UNROLL(4)                                   \
    for (int word = 0; word < SLOT_WORDS; word++) \
        ((volatile uint32_t *)(work))[word] = 0
#else
#define CLEAR_SLOTS(work) ((void)0)
#endif

/* These need `blind`, from BLIND(work). One miss after another may also join a slot with a spilled
 * word of the other share. Beside the DRBG's cost, it is cheap to hide the first share too. */
#ifdef MASKS_ARE_AHEAD
#define BLIND_OF(i) ((i) ? blind : blind << 1 | blind >> 31)
#else
#define BLIND_OF(i) ((i) ? blind : 0)
#endif
#define SHARE(slot, i) ((slot)[(i) * SHARE_STEP] ^ BLIND_OF(i))
#define SET_SHARE(slot, i, value) ((slot)[(i) * SHARE_STEP] = (value) ^ BLIND_OF(i))
#if SHARES == 2
#define OPERAND(slot) ((const shared_word){SHARE(slot, 0), SHARE(slot, 1)})
#else
#define OPERAND(slot) ((void)blind, slot)
#endif

/* A table gives a slot by its offset in bytes. */
#if WORK_SLOTS * SLOT_STEP * 4 <= UINT16_MAX
typedef uint16_t slot;
#else
typedef uint32_t slot;
#endif
#define AT(index) ((index) * SLOT_STEP * sizeof(uint32_t))

ALWAYS_INLINE uint32_t *slots_from(uint32_t *work, slot offset)
{
    return (uint32_t *)(void *)((unsigned char *)work + offset);
}

#define ALL_ONES 0xffffffffu

/* Makes a call, which takes `masks` for so many gadgets. */
#define WITH_MASKS(gadgets, call)                         \
    do {                                                  \
        MASK_SUPPLY(masks, rng, (gadgets) * SHARE_PAIRS); \
        call;                                             \
    } while (0)

/* A step that takes one share at a time may still be too long for the instruction cache. While a
 * core waits for code it may work on any registers, so those then hold no other share. */
ALWAYS_INLINE void end_share(int flat)
{
    if (SHARES == 2 && HAS_STEP_WINDOWS && !flat)
        CLEAR_REGISTERS();
}

/* A `flat` step has its share loops unrolled and its gadgets inlined, since that fits the cache.
 * Constants are public and join one share only: `first` is all ones there, and 0 elsewhere. */
#define STEP_SHARES(i, first, flat) \
    UNROLL(((flat) ? SHARES : 1))   \
    for (uint32_t i = 0, first = ALL_ONES; i < SHARES; i++, first &= 0, end_share(flat))
#define STEP_ROWS(at, entries, columns)                                             \
    OPAQUE(entries); /* or GCC would copy the step for each row of a short table */ \
    for (const slot *end = at + entries; at != end; at += columns)
#define STEP_ROUNDS(round, count) UNROLL(1) for (uint32_t round = 0; round < count; round++)

/* sum ^ (a << left) ^ (b >> right). Small RISC-V cores have no rotation, and deliver a shift a
 * cycle late. GCC does not know that, and would put each shift just before the XOR that needs it. */
#if defined __riscv && __riscv_xlen == 32 && !defined __riscv_zbb && !defined MASKED_PLAIN_C
#define XOR_SHIFTED(sum, a, left, b, right)                                 \
    __extension__({                                                         \
        uint32_t high, low;                                                 \
        __asm__("slli %0, %2, " #left "\n\tsrli %1, %3, " #right            \
                : "=&r"(high), "=r"(low) : "r"(a), "r"(b));                 \
        (sum) ^ high ^ low;                                                 \
    })
#else
#define XOR_SHIFTED(sum, a, left, b, right) ((sum) ^ ((a) << (left) ^ (b) >> (right)))
#endif

/* `wanted` is public: some rounds of a loop may need the refresh, and others not. */
ALWAYS_INLINE void refreshed_copy(uint32_t *out, const uint32_t *a, uint32_t wanted,
                                  mask_supply *rng)
{
    FOR_EACH_SHARE(i)
        out[i] = a[i];
    if (wanted)
        masked_refresh(out, rng);
}

/* Defines step_NAME, which inlines the gadget in a flat step, and otherwise calls one copy. */
#define STEP_GADGET(name, use, ...)                                                                \
    NEVER_INLINE __attribute__((unused)) void called_##name(__VA_ARGS__)                           \
    {                                                                                              \
        use(STEP_OPERANDS);                                                                        \
    }                                                                                              \
    ALWAYS_INLINE void step_##name(int flat, __VA_ARGS__)                                          \
    {                                                                                              \
        if (flat)                                                                                  \
            use(STEP_OPERANDS);                                                                    \
        else                                                                                       \
            called_##name(STEP_OPERANDS);                                                          \
    }

#define STEP_OPERANDS out, a, b, rng
STEP_GADGET(and, masked_and, uint32_t *out, const uint32_t *a, const uint32_t *b, mask_supply *rng)
STEP_GADGET(or, masked_or, uint32_t *out, const uint32_t *a, const uint32_t *b, mask_supply *rng)
#undef STEP_OPERANDS
#define STEP_OPERANDS out, a, wanted, rng
STEP_GADGET(refresh, refreshed_copy, uint32_t *out, const uint32_t *a, uint32_t wanted,
            mask_supply *rng)

#endif
