/* The uses that the specifications of Zbb and of scalar cryptography give as examples, against
 * plain C and the worked examples of FIPS 197. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define RUN(text, a, b)                                                              \
    __extension__({                                                                  \
        uint32_t result;                                                             \
        __asm__(text : "=r"(result) : "r"((uint32_t)(a)), "r"((uint32_t)(b)));       \
        result;                                                                      \
    })
#define ONE(name, a) RUN(name " %0, %1", a, 0)
#define TWO(name, a, b) RUN(name " %0, %1, %2", a, b)
#define EXPECT(fact) (failures += !(fact) && printf("line %d fails\n", __LINE__))

/* Both halves of a function of SHA-512, by the two-instruction sequence that is given for each. */
#define SHA512(low, high, x) ((uint64_t)TWO(high, x >> 32, x) << 32 | TWO(low, x, x >> 32))
#define ROTATED(x, places) (x >> places | x << (64 - places))

#define AES_COLUMN(name, sum, a, b, c, d)                                            \
    RUN(name " %0, %1, %2, 3",                                                       \
        RUN(name " %0, %1, %2, 2", RUN(name " %0, %1, %2, 1", RUN(name " %0, %1, %2, 0", sum, a), b), c), d)

static unsigned length_by_words(const uint32_t *words)
{
    unsigned length = 0;
    for (; ONE("orc.b", *words) == UINT32_MAX; words++)
        length += 4;
    return length + ONE("ctz", ~ONE("orc.b", *words)) / 8;
}

int main(void)
{
    int failures = 0;
    for (unsigned length = 0; length < 12; length++) {
        uint32_t words[3] = {0};
        memset(words, 0x10 * length + 1, length);
        EXPECT(length_by_words(words) == length);
    }
    EXPECT(ONE("clz", 0) == 32 && ONE("clz", 1u << 31) == 0);
    EXPECT(ONE("ctz", 0) == 32 && ONE("ctz", 1) == 0);
    EXPECT(ONE("rev8", 0x00006261) < ONE("rev8", 0x00006162)); /* "ab" sorts before "ba" */
    EXPECT(ONE("rev8", ONE("brev8", 0x12345678)) == 0x1e6a2c48);
    EXPECT(ONE("zip", 0x0000ffff) == 0x55555555 && ONE("unzip", 0xaaaaaaaa) == 0xffff0000);
    EXPECT(TWO("pack", TWO("packh", 0x11, 0x22), TWO("packh", 0x33, 0x44)) == 0x44332211);
    EXPECT(TWO("xperm8", 0x44332211, 0x00ff0203) == 0x11003344);
    /* PRESENT's S-box, as two look-ups of eight nibbles each. */
    EXPECT((TWO("xperm4", 0xda09b65c, 0xf8a07321) |
            TWO("xperm4", 0x21748fe3, 0xf8a07321 ^ 0x88888888)) == 0x23fcdb65);

    const uint64_t x = 0x6a09e667f3bcc908;
    EXPECT(SHA512("sha512sig0l", "sha512sig0h", x) == (ROTATED(x, 1) ^ ROTATED(x, 8) ^ x >> 7));
    EXPECT(SHA512("sha512sig1l", "sha512sig1h", x) == (ROTATED(x, 19) ^ ROTATED(x, 61) ^ x >> 6));
    EXPECT(SHA512("sha512sum0r", "sha512sum0r", x) ==
           (ROTATED(x, 28) ^ ROTATED(x, 34) ^ ROTATED(x, 39)));
    EXPECT(SHA512("sha512sum1r", "sha512sum1r", x) ==
           (ROTATED(x, 14) ^ ROTATED(x, 18) ^ ROTATED(x, 41)));

    /* FIPS 197: {57} times {83} before its reduction, and the first column of round 1 in Appendix B. */
    EXPECT(TWO("clmul", 0x57, 0x83) == 0x2b79 && TWO("clmulh", 0x57000000, 0x8300) == 0x2b79);
    EXPECT(AES_COLUMN("aes32esmi", 0x17fefaa0, 0xbee33d19, 0x2be2f4a0, 0x2a8dc69a, 0x0848f8e9) ==
           0xf27f9ca4);
    if (!failures)
        puts("all hold");
    return failures;
}
