/* Which of the catalog's implementations the library runs. library.mk compiles the same ones. */
#ifndef LIB_KERNELS_H
#define LIB_KERNELS_H

#include "cipher.h"

#ifdef __ARM_PCS_VFP /* 32-bit Arm with floating-point registers */
#include <sys/auxv.h>
#define has_neon() (getauxval(AT_HWCAP) & HWCAP_ARM_NEON)
#endif

#if defined __x86_64__ || defined __i386__
#define has_avx512()                                                               \
    (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && \
     __builtin_cpu_supports("gfni"))
#endif

typedef void ecb_function(cipher_ctx *, uint8_t *, const uint8_t *, size_t);
typedef void iv_function(cipher_ctx *, uint8_t *, const uint8_t *, size_t, const uint8_t *);

typedef struct {
    const char *name;
    const size_t *context_bytes;
    const unsigned *stack_bytes; /* for a short, a medium and a long message; see erase.h */
    void (*setup)(cipher_ctx *, const uint8_t *, const uint8_t *, cipher_rng *);
    ecb_function *encrypt_blocks, *decrypt_blocks;
    iv_function *cbc_encrypt, *cbc_decrypt, *ctr;
    void (*wipe)(cipher_ctx *);
} kernel;

#define CHOOSE(name, symbol)                                                                  \
    do {                                                                                      \
        CIPHER_DECLARE(symbol);                                                               \
        extern const unsigned symbol##_stack_bytes[3];                                        \
        static const kernel chosen = {                                                        \
            name, &symbol##_context_bytes, symbol##_stack_bytes,                              \
            symbol##_setup, symbol##_encrypt_blocks, symbol##_decrypt_blocks,                 \
            symbol##_cbc_encrypt, symbol##_cbc_decrypt, symbol##_ctr, symbol##_wipe};         \
        return &chosen;                                                                       \
    } while (0)

/* All are constant time. Asking costs a load or two, so no answer is kept. */
static inline const kernel *fastest_kernel(void)
{
#if defined __x86_64__ || defined __i386__
    __builtin_cpu_init(); /* a constructor may call us before libgcc's has run */
    if (has_avx512())
        CHOOSE("avx512", fantomas_avx512);
    if (__builtin_cpu_supports("avx2")) { /* also asks whether the system saves the registers */
        if (__builtin_cpu_supports("gfni"))
            CHOOSE("avx2-gfni", fantomas_avx2_gfni);
        CHOOSE("avx2", fantomas_avx2);
    }
    if (__builtin_cpu_supports("ssse3"))
        CHOOSE("sse-x16", fantomas_sse_x16);
#elif defined __aarch64__
    CHOOSE("neon-x16", fantomas_neon_x16);
#elif defined __ARM_PCS_VFP
    if (has_neon())
        CHOOSE("neon-x16", fantomas_neon_x16);
#endif
#ifndef __aarch64__
    CHOOSE("bitsliced", fantomas_bitsliced);
#endif
}

#endif
