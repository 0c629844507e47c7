/* Times the library's own entry points, erasing included, and prints a Markdown table of ticks per
 * byte. Each figure is the least of many interleaved runs of calls in place, one after another. */
#include <stdio.h>
#include <string.h>

#include "clock.h"
#include "fantomas.h"

#define RUNS 300
#define LONGEST 65536
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const size_t lengths[] = {16, 64, 100, 256, 576, 1024, 1500, 4096, LONGEST};
static const char *const names[] = {"ctr", "cbc_encrypt", "cbc_decrypt", "ecb_encrypt",
                                    "ecb_decrypt"};
static _Alignas(64) uint8_t message[LONGEST];

typedef struct {
    size_t function, bytes, calls;
} workload;

static void run(void *argument)
{
    static const uint8_t key[FANTOMAS_KEY_BYTES] = {1, 2, 3}, iv[FANTOMAS_BLOCK_BYTES] = {4, 5};
    const workload *work = argument;
    for (size_t call = 0; call < work->calls; call++) {
        if (work->function == 0)
            fantomas_ctr(message, message, work->bytes, key, iv);
        else if (work->function <= 2)
            (work->function == 1 ? fantomas_cbc_encrypt
                                 : fantomas_cbc_decrypt)(message, message, work->bytes, key, iv);
        else
            (work->function == 3 ? fantomas_ecb_encrypt : fantomas_ecb_decrypt)(message, message,
                                                                                work->bytes, key);
    }
}

/* CTR undoes itself, and each decryption the encryption before it, so zeros must come back. */
static int measure(size_t length, double least[])
{
    workload work = {.calls = length < 4096 ? 8 : 2};
    for (work.function = 0; work.function < COUNT(names); work.function++) {
        work.bytes = work.function ? length - length % FANTOMAS_BLOCK_BYTES : length;
        const double ticks = (double)hal_count_cycles(run, &work) / (work.calls * work.bytes);
        if (!least[work.function] || ticks < least[work.function])
            least[work.function] = ticks;
    }
    return !message[0] && !memcmp(message, message + 1, length - 1);
}

int main(void)
{
    static double least[COUNT(lengths)][COUNT(names)];
    for (unsigned turn = 0; turn < RUNS; turn++)
        for (size_t i = 0; i < COUNT(lengths); i++)
            if (!measure(lengths[i], least[i])) {
                fprintf(stderr, "%zu bytes did not decrypt to what was encrypted\n", lengths[i]);
                return 1;
            }
    printf("| Bytes, with `%s` |", fantomas_implementation());
    for (size_t i = 0; i < COUNT(lengths); i++)
        printf(" %zu |", lengths[i]);
    printf("\n| --- |");
    for (size_t i = 0; i < COUNT(lengths); i++)
        printf(" --: |");
    for (size_t function = 0; function < COUNT(names); function++) {
        printf("\n| `fantomas_%s` |", names[function]);
        for (size_t i = 0; i < COUNT(lengths); i++)
            printf(" %.2f |", least[i][function]);
    }
    printf("\n");
    return 0;
}
