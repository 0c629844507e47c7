/* CTR on two batches at once, whose 64 counters differ only in their last two bytes.
 *
 * It saves work in three places. The first S-layer runs on one block, and its results are spread
 * into planes. Each key plane is loaded once for both batches. The last L-layer's results stay in
 * registers through the transpose, until they are added to the message. Part of bitsliced.c. */
#ifndef FANTOMAS_CTR_PAIR_H
#define FANTOMAS_CTR_PAIR_H

#include "bitsliced_rounds.h"
#include "transpose_halves.h"

#define COUNTING_WORD (STATE_WORDS - 1)
#define KEY_WORDS (offsetof(batch, planes) / WORD_BYTES)

/* A batch, with the second one's planes after its own. */
typedef union {
    batch first;
    uint32_t words[KEY_WORDS + 2 * PLANES];
} batch_pair;

ALWAYS_INLINE void spread_top_bits(uint32_t words[4])
{
    EACH_ROW(i, 4)
        words[i] = (uint32_t)((int32_t)words[i] >> 31);
}

/* The planes after the first S-layer, with the second round's number.
 *
 * An S-box sees one bit of the counter, so it has two results: that of the first block, and that
 * with the bit flipped. `block` is the first counter block with the key and the whitening. */
ALWAYS_INLINE void first_s_pass(uint32_t planes[2 * PLANES], const uint32_t block[PAIRS],
                                uint32_t low)
{
    /* Bit j of each block's number within the pair, for either batch. */
    static const uint32_t numbers[COLUMNS][2] = {
        {0xaaaaaaaau, 0xaaaaaaaau}, {0xccccccccu, 0xccccccccu}, {0xf0f0f0f0u, 0xf0f0f0f0u},
        {0xff00ff00u, 0xff00ff00u}, {0xffff0000u, 0xffff0000u}, {0, 0xffffffffu}};

    /* The low halves get the first block's results, and the high halves what a flip changes. */
    uint32_t x[STATE_WORDS], shifted[STATE_WORDS];
    EACH_PAIR(i)
        set_pair(x, i, block[i], block[i], 2);
    x[COUNTING_WORD] ^= 0xffff0000u;
    s_layer(x);
    EACH_ROW(i, STATE_WORDS)
        shifted[i] = x[i] << 16;
    xor_state(x, shifted);
    x[0] ^= 2;

    /* The counter is big-endian, so its bit j is in column j ^ 8. The blocks' counters are added
     * up on planes, a bit at a time, for as long as any differs from the first. The
     * high half of `low` says how long that is, which spares a register. */
    uint32_t carries[2] = {0, 0};
    unsigned j = 0;
    low = (low ^ (low + PAIR_BLOCKS - 1)) << 16 | (low & 0xffff);
    do {
        uint32_t *at = planes + (j ^ 8), flipped[2];
        const unsigned shift = j ^ 7; /* 15 less the column */
        OPAQUE(at);
        EACH_ROW(b, 2)
            flipped[b] = numbers[j][b];
        const uint32_t bit = -(low & 1);
        EACH_ROW(b, 2)
            flipped[b] ^= carries[b];
        EACH_ROW(b, 2)
            carries[b] ^= flipped[b] & (carries[b] ^ bit);
        EACH_PAIR(part) {
            uint32_t bits[4], *const to = at + 2 * part * COLUMNS;
            EACH_ROW(i, 4)
                bits[i] = x[2 * part + i / 2] << (i % 2 ? shift : shift + 16);
            spread_top_bits(bits);
            EACH_ROW(i, 2)
                EACH_ROW(b, 2)
                    to[b * PLANES + i * COLUMNS] = bits[2 * i] ^ (bits[2 * i + 1] & flipped[b]);
        }
        j++;
    } while ((low >>= 1) >> 16);
    for (; j < COLUMNS; j++) {
        uint32_t *at = planes + (j ^ 8);
        OPAQUE(at);
        EACH_ROW(part, 2) {
            uint32_t same[4];
            EACH_ROW(i, 4)
                same[i] = x[4 * part + i] << (j ^ 23); /* 31 less the column */
            spread_top_bits(same);
            EACH_ROW(i, 4)
                EACH_ROW(b, 2)
                    at[b * PLANES + (4 * part + i) * COLUMNS] = same[i];
        }
    }
}

/* The key planes, and all that comes before the first L-layer. */
ALWAYS_INLINE void start_pair(batch_pair *pair, const uint32_t key[PAIRS], const uint8_t *iv,
                              uint32_t low)
{
    set_key_planes(&pair->first, key);
    uint32_t block[PAIRS];
    EACH_PAIR(i)
        block[i] = i < PAIRS - 1 ? load_word(iv, i) : reverse_bytes(low);
    EACH_PAIR(i)
        block[i] ^= load_here(&key[i]) ^ plaintext_whitening[i];
    first_s_pass(pair->words + KEY_WORDS, block, low);
}

/* These two find their end and their way back from one pointer, which spares registers. */
ALWAYS_INLINE uint32_t *s_pass_on_pair(uint32_t *at)
{
    OPAQUE(at);
    const uint32_t *const end = at + 8;
    do {
        EACH_ROW(half, 2) {
            uint32_t key[STATE_WORDS];
            EACH_ROW(b, 2)
                key_then_s_box(at + b * PLANES, half, key, b > 0);
        }
    } while (++at != end);
    OPAQUE(at);
    return at - 8;
}

ALWAYS_INLINE uint32_t *l_pass_on_pair(uint32_t *word)
{
    OPAQUE(word);
    const uint32_t *const end = word + 2 * PLANES;
    do
        EACH_ROW(i, 2)
            lbox_planes(word + i * COLUMNS, word + i * COLUMNS, false);
    while ((word += 2 * COLUMNS) != end);
    OPAQUE(word);
    return word - 2 * PLANES;
}

ALWAYS_INLINE void add_number_to_pair(uint32_t planes[2 * PLANES], const int8_t number[4])
{
    uint32_t x[2][4], bits[4];
    EACH_ROW(j, 4)
        bits[j] = (uint32_t)number[j];
    EACH_ROW(b, 2)
        EACH_ROW(j, 4)
            x[b][j] = planes[b * PLANES + j];
    EACH_ROW(b, 2)
        EACH_ROW(j, 4)
            planes[b * PLANES + j] = x[b][j] ^ bits[j];
}

/* All between first_s_pass and the last L-layer. */
ALWAYS_INLINE void later_rounds(uint32_t *planes)
{
    const int8_t(*number)[4] = &number_planes[2];
    for (;; number++) {
        OPAQUE(number);
        planes = s_pass_on_pair(l_pass_on_pair(planes));
        if (number == &number_planes[ROUNDS])
            break;
        add_number_to_pair(planes, *number);
    }
}

typedef uint16_t __attribute__((may_alias)) aliased_half;

/* L is the same for every word, so the last L-layer can take two words of sixteen blocks at once,
 * which the transpose then turns into 32 bits of each block. This brings them together: an even
 * word's planes get the batch's first sixteen blocks, and the next word's planes the others. */
ALWAYS_INLINE void exchange_halves(uint32_t *planes)
{
    OPAQUE(planes);
    const uint32_t *const end = planes + 2 * PLANES;
    size_t stride = COLUMNS / 2; /* in turn, to a word's other planes and past the next word */
    do {
        EACH_ROW(part, 4) {
            aliased_half *const at = (aliased_half *)(planes + 2 * part);
            uint32_t halves[4];
            EACH_ROW(i, 4)
                halves[i] = at[i / 2 * 2 + (i % 2 ? 2 * COLUMNS : 1)];
            EACH_ROW(i, 4)
                at[i / 2 * 2 + (i % 2 ? 1 : 2 * COLUMNS)] = (uint16_t)halves[i];
        }
        planes += stride;
        stride ^= COLUMNS;
    } while (planes != end);
}

/* The last L-layer, the transpose, and the addition to 32 bits of sixteen blocks. No keystream goes
 * through memory, where it would compete with the message for the data cache. */
ALWAYS_INLINE void finish_word(uint8_t *out, const uint8_t *in, const uint32_t planes[COLUMNS],
                               const uint32_t *whitening)
{
    uint32_t x[COLUMNS];
    lbox_planes(x, planes, false);
    transpose_in_halves(x);
    const uint32_t added = load_here(whitening);
    EACH_ROW(part, 8) {
        uint32_t data[2], *const two = x + 2 * part;
        EACH_ROW(i, 2)
            data[i] = load_here((const aliased_word *)in + (2 * part + i) * PAIRS);
        EACH_ROW(i, 2)
            two[i] ^= added;
        EACH_ROW(i, 2)
            two[i] ^= data[i];
        EACH_ROW(i, 2)
            store_word(out, (2 * part + i) * PAIRS, two[i]);
    }
}

/* What waits in memory, since the passes need every register. */
typedef struct {
    uint32_t whitening[PAIRS];
    uint8_t *volatile out;
    const uint8_t *volatile in;
} pair_output;

ALWAYS_INLINE void finish_pair(const uint32_t *const first, pair_output *output)
{
    const uint32_t *planes = first;
    uint8_t *out = output->out;
    const uint8_t *in = output->in;
    do {
        const uint32_t *whitening = output->whitening;
        do {
            OPAQUE(planes);
            OPAQUE(whitening);
            OPAQUE(out);
            OPAQUE(in);
            finish_word(out, in, planes, whitening);
            planes += 2 * COLUMNS;
            out += WORD_BYTES;
            in += WORD_BYTES;
        } while (++whitening != output->whitening + PAIRS);
        out += 15 * BLOCK_BYTES;
        in += 15 * BLOCK_BYTES;
        /* From a batch's even words back to its odd ones, and from those to the next batch. */
        planes -= (planes - first) & COLUMNS ? COLUMNS : PLANES - COLUMNS;
    } while (planes != first + 2 * PLANES);
}

/* How many blocks can be counted from `low` with no carry out of the last two bytes. */
ALWAYS_INLINE size_t blocks_before_carry(uint32_t low)
{
    return 0x10000 - (low & 0xffff);
}

/* The pair must lie within blocks_before_carry. `low` replaces the last word of `iv`. */
NEVER_INLINE void ctr_pair(const uint32_t key[PAIRS], uint8_t *out, const uint8_t *in, uint32_t low,
                           const uint8_t *iv)
{
    struct {
        batch_pair pair;
        pair_output output;
    } room;
    uint32_t *const planes = room.pair.words + KEY_WORDS;
    room.output.out = out;
    room.output.in = in;
    set_ciphertext_whitening(room.output.whitening, key);
    start_pair(&room.pair, key, iv, low);
    later_rounds(planes);
    exchange_halves(planes);
    finish_pair(planes, &room.output);
}

#endif
