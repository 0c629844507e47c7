/* A two-share "cipher" that XORs a word with the key. In assembly, so that each flaw that a -D flag
 * plants is one known instruction. */
#include "masking.h"

#define IMPL_NAME specimen_shared
#define BLOCK_BYTES 4
#define FORWARD_ONLY

#ifdef __riscv
#define LOAD "lw "
#define STORE "sw "
#define MOVE "mv "
#define FIRST "t0"
#define SECOND "t1"
#else
#define LOAD "ldw "
#define STORE "stw "
#define MOVE "mov "
#define FIRST "r8"
#define SECOND "r9"
#endif

#define STEP(text) __asm__ volatile(text : : "r"(shares), "r"(key) : FIRST, SECOND, "memory")
/* Takes zeros through the pipeline and the memory port. Share 1 lies beyond the zeros. */
#define FLUSH() STEP(STORE "zero, 4(%0); " LOAD "zero, 4(%0); .rept 4; or zero, zero, zero; .endr")

typedef struct {
    uint32_t key;
    cipher_rng *rng;
} context;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    rng_require_seeded(rng);
    *ctx = (context){load_little_endian(key, 0), rng};
}

NEVER_INLINE void shared_rounds(uint32_t shares[3], uint32_t key, size_t block)
{
    (void)block;
    STEP(MOVE FIRST ", zero; " MOVE SECOND ", zero");
    FLUSH();
    FLUSH();
#ifdef FIRST_OF_ALL
    STEP(LOAD FIRST ", 0(%0); " LOAD SECOND ", 8(%0)");
#endif
    MASKED_WINDOW_OPEN();
#ifdef FIRST_OF_ALL
    STEP("xor " FIRST ", " FIRST ", " SECOND); /* FIRST_OF_ALL */
#endif
    FLUSH();
#ifdef EARLY_CLOSE
    MASKED_WINDOW_CLOSE();
#endif
#ifdef LOOK_UP /* by one share, so that the cache misses at random */
    static const volatile uint8_t table[64] = {1};
    (void)table[shares[2] % sizeof table];
#endif
    STEP(LOAD FIRST ", 0(%0); xor " FIRST ", " FIRST ", %1; " STORE FIRST ", 0(%0)");
    FLUSH();
    STEP(LOAD SECOND ", 8(%0)");
    FLUSH();
#if defined OVERWRITE
    STEP(MOVE FIRST ", " SECOND); /* OVERWRITE */
#elif defined UNSHARE
    STEP("xor " FIRST ", " FIRST ", " SECOND); /* UNSHARE */
#endif
    FLUSH();
    MASKED_ROUND_END();
    FLUSH();
#ifdef LATE
    STEP("xor " FIRST ", " FIRST ", " SECOND); /* LATE */
#elif defined SECOND_BLOCK
    if (block == 1)
        STEP("xor " FIRST ", " FIRST ", " SECOND); /* SECOND_BLOCK */
#endif
    FLUSH();
#ifdef LAST_OF_ALL
    STEP("xor " FIRST ", " FIRST ", " SECOND); /* LAST_OF_ALL */
#endif
    MASKED_WINDOW_CLOSE();
    STEP("xor " FIRST ", " FIRST ", " SECOND); /* outside the window, so never a leak */
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++) {
        uint32_t word[SHARES];
        share(word, load_word(in, i), ctx->rng);
        uint32_t apart[3] = {word[0], 0, word[1]};
        shared_rounds(apart, ctx->key, i);
#ifdef WRONG
        apart[0]++;
#endif
        store_word(out, i, apart[0] ^ apart[2]);
    }
}

#include "modes.h"
