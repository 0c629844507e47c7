/* A toy cipher with an odd block, a tweak and one direction. Each macro plants a flaw in it. */
#include "cipher.h"

#define IMPL_NAME specimen_plain
#define BLOCK_BYTES 6
#define FORWARD_ONLY
#define ECB_ONLY

typedef struct {
    uint8_t key[BLOCK_BYTES], tweak;
} context;

static volatile uint8_t sink;
static const volatile uint8_t table[256] __attribute__((aligned(32), unused)) = {1};

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)rng;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        ctx->key[i] = key[i];
    ctx->tweak = tweak[0];
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
#if defined KEY_BRANCH
    if (ctx->key[4] & 0x20) /* KEY_BRANCH */
        sink = 1;
#elif defined TWEAK_BRANCH
    if (ctx->tweak & 2) /* TWEAK_BRANCH */
        sink = 1;
#elif defined DATA_LOOKUP
    sink = table[in[3]]; /* DATA_LOOKUP */
#elif defined ONE_LINE
    sink = table[in[3] & 31]; /* ONE_LINE */
#elif defined WIDE_KERNEL
    if (blocks >= 32) {
        __asm__ volatile(".rept 200\n nop\n .endr");
        sink = table[ctx->key[0]]; /* WIDE_KERNEL */
    }
#elif defined NEVER_CALLED
    if (blocks == 1000)
        sink = table[ctx->key[0]]; /* NEVER_CALLED */
#elif defined KEY_LOOP
    for (unsigned i = 0; i < 20u * ctx->key[0]; i++)
        sink++;
#elif defined WRONG_OUTPUT
    ctx->tweak++;
#endif
    for (; blocks > 0; blocks--)
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            *out++ = *in++ ^ ctx->key[i] ^ ctx->tweak;
}

#ifdef IN_WIPE
#define OWN_WIPE
static void wipe(context *ctx)
{
    if (ctx->key[0] == 77) /* IN_WIPE */
        sink = 1;
}
#endif

#include "modes.h"
