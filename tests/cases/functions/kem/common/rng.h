/* It has the name of one of the tool's own headers, and must win. */
#include <stdint.h>

void mix(uint8_t *out, const uint8_t *a, const uint8_t *b);
