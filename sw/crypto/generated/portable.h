/* Standard C99; GCC and Clang make it faster. It needs no library, and exports:
 *
 *   void RUN_SHARED(uint32_t *out, const uint32_t *in, void *source);
 *
 *     Runs the circuit on INPUT_REGISTERS shared registers, and gives OUTPUT_REGISTERS. Share i
 *     of register r is at [r * SHARES + i]. Every input needs a fresh, uniform sharing of its own.
 *     A word is cut into slices of SLICE_BITS bits, the lowest first unless HIGH_BYTE_FIRST is 1.
 *     A register holds one slice of each of LANES independent blocks, block 0 in its low bits.
 *
 *   void RUN_BLOCKS(uint8_t *out, const uint8_t *in, size_t blocks, const uint8_t *key,
 *                   const uint8_t *tweak, void *source);
 *
 *     Only if RUN_BLOCKS is defined above. Shares, runs and recombines blocks of BLOCK_BYTES.
 *     `out` may equal `in`. `key` and `tweak` may be NULL if they have no bytes.
 *
 * You supply masked_random_word, or define the macro MASKED_RANDOM_WORD(source) in its place.
 * It gets the caller's `source`, and must return 32 fresh, uniform, secret bits each time.
 *
 * This C keeps the shares apart in the values that it computes, and no further. Once compiled it
 * leaks in transitions, since the compiler lets one share follow another through a register or a
 * bus. So it needs hardening for its CPU: name this file in a manifest, and run
 * `fantosoc harden --with FOLDER --cpu CPU -o OUTPUT`. A manifest that names the description as
 * its source gets that at every build. */
#include <stddef.h>
#include <stdint.h>

#ifndef MASKED_RANDOM_WORD
uint32_t masked_random_word(void *source);
#define MASKED_RANDOM_WORD(source) masked_random_word(source)
#endif

typedef void cipher_rng;
#define rng_word(rng) ((uint32_t)(MASKED_RANDOM_WORD(rng)))
#define CLEAR_REGISTERS() ((void)0)

#if defined __GNUC__ && !defined MASKED_PLAIN_C
#define OPAQUE(variable) __asm__("" : "+r"(variable))
#define NEVER_INLINE static __attribute__((noinline))
#else
#define MASKED_PLAIN_C 1
#define OPAQUE(variable) do { volatile uint32_t held = (variable); (variable) = held; } while (0)
#define NEVER_INLINE static
#ifndef __GNUC__
#define __attribute__(ignored)
#endif
#endif

#if defined __OPTIMIZE__ && !defined MASKED_PLAIN_C && (__GNUC__ >= 8 || defined __clang__)
#define ALWAYS_INLINE static inline __attribute__((always_inline, unused))
#define UNROLL_PRAGMA(text) _Pragma(#text)
#define UNROLL(times) UNROLL_PRAGMA(GCC unroll times)
#else
#define ALWAYS_INLINE static inline __attribute__((unused))
#define UNROLL(times)
#endif
