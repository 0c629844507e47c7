/* One request from the host:
 * "@F1 call warm_ups=N key=HEX tweak=HEX iv=HEX seed=HEX data=HEX [settings=HEX] *CHECKSUM".
 * A simulator's host writes the data straight into `message`, and sends in_ram=HEX, its length, in
 * place of data=HEX. It then reads the reply's data from there too. */
#ifndef REQUEST_H
#define REQUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REQUEST_FIELD_BYTES 256
#define REQUEST_SEED_BYTES 48
#define REQUEST_SETTINGS 4

typedef struct {
    uint8_t warm_ups;
    uint8_t key[REQUEST_FIELD_BYTES];
    uint8_t tweak[REQUEST_FIELD_BYTES];
    uint8_t iv[REQUEST_FIELD_BYTES];
    uint8_t seed[REQUEST_SEED_BYTES]; /* of the masks */
    uint8_t *message;
    size_t capacity;
    size_t length;
    bool in_ram;
    uint32_t settings[REQUEST_SETTINGS]; /* each job names its own */
} request;

/* Reads a line into `call`, whose `message` and `capacity` are set. False if it was damaged. */
bool request_read(request *call);

#endif
