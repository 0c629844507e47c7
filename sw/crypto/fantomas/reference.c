#include "reference.h"

#include "common/matrix.h"
#include "hal.h"

#define ROUNDS 12
#define WORDS 8

/* Bit i of a product is the parity of the word AND row i. The inverse is the transpose. */
static const uint16_t rows[2][16] = {{EACH_BIT(ROW)}, {EACH_BIT(COLUMN)}};

/* The product for each value of the low byte, and of the high byte. */
typedef uint16_t byte_tables[2][256];
static byte_tables tables[2] LINE_ALIGNED;

uint16_t lbox_online(uint16_t word, int inverse)
{
    uint16_t product = 0;
    for (int i = 0; i < 16; i++) {
        uint16_t bits = word & rows[inverse][i];
        for (int half = 8; half > 0; half /= 2)
            bits ^= bits >> half;
        product |= (bits & 1) << i;
    }
    return product;
}

uint16_t lbox_parity(uint16_t word, int inverse)
{
    uint16_t product = 0;
    for (int i = 0; i < 16; i++)
        product |= ALT_CI_PARITY_0(3, word, rows[inverse][i]) << i; /* 3: over 16 bits */
    return product;
}

uint16_t lbox_table(uint16_t word, int inverse)
{
    return tables[inverse][0][word & 0xff] ^ tables[inverse][1][word >> 8];
}

uint16_t lbox_table_bypassed(uint16_t word, int inverse)
{
    const uint16_t *uncached = hal_uncached(tables[inverse]);
    return uncached[word & 0xff] ^ uncached[256 + (word >> 8)];
}

void fantomas_reference_init(void)
{
    for (int inverse = 0; inverse < 2; inverse++)
        for (int byte = 0; byte < 256; byte++) {
            tables[inverse][0][byte] = lbox_online(byte, inverse);
            tables[inverse][1][byte] = lbox_online(byte << 8, inverse);
        }
    hal_flush_dcache(); /* a bypassed read sees only what has reached the RAM */
}

/* The S-layer is sixteen 8-bit S-boxes side by side: bit j of word i is bit i of S-box j. Each is
 * a 5-bit box, a 3-bit box and the 5-bit box again, with XORs between the two parts. */
static void five_bit_box(uint16_t *x)
{
    x[2] ^= x[0] & x[1];
    x[1] ^= x[2];
    x[3] ^= x[0] & x[4];
    x[2] ^= x[3];
    x[0] ^= x[1] & x[3];
    x[4] ^= x[1];
    x[1] ^= (x[2] & x[4]) ^ x[0];
}

static void five_bit_box_inverse(uint16_t *x)
{
    x[1] ^= (x[2] & x[4]) ^ x[0];
    x[4] ^= x[1];
    x[0] ^= x[1] & x[3];
    x[2] ^= x[3];
    x[3] ^= x[0] & x[4];
    x[1] ^= x[2];
    x[2] ^= x[0] & x[1];
}

/* With the two constant bits that follow the first XORs. It is its own inverse. */
static void three_bit_box(uint16_t *x)
{
    const uint16_t a = x[5], b = x[6], c = x[7];
    x[3] = ~x[3];
    x[4] = ~x[4];
    x[5] ^= ~b & c;
    x[6] ^= ~c & a;
    x[7] ^= ~a & b;
}

static void add(uint16_t *sum, const uint16_t *term, int words)
{
    for (int i = 0; i < words; i++)
        sum[i] ^= term[i];
}

void fantomas_reference_encrypt(uint16_t x[WORDS], const uint16_t key[WORDS], fantomas_lbox *lbox)
{
    add(x, key, WORDS);
    for (int round = 1; round <= ROUNDS; round++) {
        x[0] ^= lbox(round, 0);
        five_bit_box(x);
        add(x, x + 5, 3);
        three_bit_box(x);
        add(x + 5, x, 3);
        five_bit_box(x);
        for (int i = 0; i < WORDS; i++)
            x[i] = lbox(x[i], 0) ^ key[i];
    }
}

void fantomas_reference_decrypt(uint16_t x[WORDS], const uint16_t key[WORDS], fantomas_lbox *lbox)
{
    for (int round = ROUNDS; round >= 1; round--) {
        for (int i = 0; i < WORDS; i++)
            x[i] = lbox(x[i] ^ key[i], 1);
        five_bit_box_inverse(x);
        add(x + 5, x, 3);
        three_bit_box(x);
        add(x, x + 5, 3);
        five_bit_box_inverse(x);
        x[0] ^= lbox(round, 0);
    }
    add(x, key, WORDS);
}
