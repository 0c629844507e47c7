#include "victim.h"

#include "cipher_call.h"

void victim_serve(request *call, void (*client)(request *call, cipher_ctx *service))
{
    cipher_ctx *ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes));
    cipher_seed(call);
    cipher_set_up(ctx, call->key, call->tweak);
    for (size_t i = 0; i < KEY_BYTES; i++)
        call->key[i] = 0;
    client(call, ctx);
    CIPHER_SYMBOL(IMPL, wipe)(ctx);
}

void victim_encrypt(cipher_ctx *service, uint8_t *ciphertext, const uint8_t *plaintext)
{
    CIPHER_SYMBOL(IMPL, encrypt_blocks)(service, ciphertext, plaintext, 1);
}
