/* Encrypts one block with four L-boxes, checks each answer, and prints what each one cost.
 * It needs no host tool: load it, and read the console. */
#include <string.h>

#include "altera_avalon_performance_counter.h"
#include "cipher.h"
#include "sys/alt_stdio.h"
#include "system.h"

#define COUNTER ((void *)PERFORMANCE_COUNTER_0_BASE)
#define BLOCK_BYTES 16
#define LBOX_COUNT 4

CIPHER_DECLARE(fantomas_online);
CIPHER_DECLARE(fantomas_parity);
CIPHER_DECLARE(fantomas_table);
CIPHER_DECLARE(fantomas_table_bypass);

static const struct {
    const char *name;
    void (*setup)(cipher_ctx *, const uint8_t *, const uint8_t *, cipher_rng *);
    void (*encrypt)(cipher_ctx *, uint8_t *, const uint8_t *, size_t);
} LBOXES[LBOX_COUNT] = {
    {"online", fantomas_online_setup, fantomas_online_encrypt_blocks},
    {"parity", fantomas_parity_setup, fantomas_parity_encrypt_blocks},
    {"table", fantomas_table_setup, fantomas_table_encrypt_blocks},
    {"table-bypass", fantomas_table_bypass_setup, fantomas_table_bypass_encrypt_blocks},
};

static const uint8_t KEY[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static const uint8_t PLAINTEXT[BLOCK_BYTES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
static const uint8_t CIPHERTEXT[BLOCK_BYTES] = {0x7c, 0x56, 0xdb, 0x0b, 0x18, 0xca, 0xcb, 0x39,
                                                0x1a, 0xba, 0xb7, 0xc0, 0xe4, 0x16, 0xa3, 0x42};

int main(void)
{
    cipher_ctx ctx;
    uint8_t blocks[LBOX_COUNT][BLOCK_BYTES];

    PERF_RESET(COUNTER);
    PERF_START_MEASURING(COUNTER);
    for (int i = 0; i < LBOX_COUNT; i++) {
        LBOXES[i].setup(&ctx, KEY, NULL, NULL);
        LBOXES[i].encrypt(&ctx, blocks[i], PLAINTEXT, 1); /* warms the caches */
        PERF_BEGIN(COUNTER, i + 1);
        LBOXES[i].encrypt(&ctx, blocks[i], PLAINTEXT, 1);
        PERF_END(COUNTER, i + 1);
    }
    PERF_STOP_MEASURING(COUNTER);

    int wrong = 0;
    for (int i = 0; i < LBOX_COUNT; i++) {
        const int differs = memcmp(blocks[i], CIPHERTEXT, BLOCK_BYTES) != 0;
        alt_putstr(LBOXES[i].name);
        alt_putstr(differs ? ": WRONG\n" : ": ok\n");
        wrong += differs;
    }
    perf_print_formatted_report(COUNTER, ALT_CPU_FREQ, LBOX_COUNT, LBOXES[0].name, LBOXES[1].name,
                                LBOXES[2].name, LBOXES[3].name);
    return wrong;
}
