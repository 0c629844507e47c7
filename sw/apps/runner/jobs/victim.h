/* An encryption service whose key the spy never reads. */
#ifndef VICTIM_H
#define VICTIM_H

#include "cipher.h"
#include "request.h"

/* Sets up the request's key, lets `client` use the service, then wipes the key. */
void victim_serve(request *call, void (*client)(request *call, cipher_ctx *service));

/* Encrypts one block. */
void victim_encrypt(cipher_ctx *service, uint8_t *ciphertext, const uint8_t *plaintext);

#endif
