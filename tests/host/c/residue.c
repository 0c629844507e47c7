/* Prints the library's choice of kernel, and the most bytes that a call leaves on the stack or in
 * registers which depend on the key. Given an argument, it calls that kernel past the library. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include "fantomas.h"
#include "kernels.h"

#define STACK_BYTES 65536
#define OPERATIONS 5

static _Alignas(64) uint8_t stack[STACK_BYTES], message[8300], key[FANTOMAS_KEY_BYTES];
static const uint8_t iv[FANTOMAS_BLOCK_BYTES] = {[12] = 0xff, 0xff, 0xff, 0xfe}, zero_iv[16];
static size_t bytes, offset;
static int operation, past_the_library, look_at_registers;

static void ignore(int number)
{
    (void)number;
}

static void call(void)
{
    uint8_t *text = message + offset;
    const size_t whole = bytes - bytes % FANTOMAS_BLOCK_BYTES;
    static cipher_ctx ctx;
    if (past_the_library) {
        fastest_kernel()->setup(&ctx, key, NULL, NULL);
        fastest_kernel()->ctr(&ctx, text, text, bytes, iv);
    } else if (operation == 0) {
        fantomas_ctr(text, text, bytes, key, offset ? iv : zero_iv);
    } else if (operation < 3) {
        (operation == 1 ? fantomas_ecb_encrypt : fantomas_ecb_decrypt)(text, text, whole, key);
    } else {
        (operation == 3 ? fantomas_cbc_encrypt : fantomas_cbc_decrypt)(text, text, whole, key, iv);
    }
    if (look_at_registers)
        raise(SIGUSR1); /* the system saves them all on the stack */
}

static void call_on_clean_stack(uint8_t first_key_byte)
{
    static ucontext_t start, caller, callee;
    static int started;
    if (!started++)
        getcontext(&start);
    for (size_t i = 0; i < sizeof key; i++)
        ((volatile uint8_t *)key)[i] = (uint8_t)(first_key_byte + 29 * i);
    memset(message, 0, sizeof message);
    memset(stack, 0xa5, sizeof stack);
    callee = start;
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, call, 0);
    swapcontext(&caller, &callee);
}

static size_t residue(void)
{
    static uint8_t other[STACK_BYTES];
    call_on_clean_stack(1);
    memcpy(other, stack, sizeof stack);
    call_on_clean_stack(2);
    size_t differing = 0;
    for (size_t i = 0; i < sizeof stack; i++)
        differing += stack[i] != other[i];
    return differing;
}

int main(int argc, char **argv)
{
    static const size_t lengths[] = {7, 16, 100, 255, 256, 272, 1000, 1024, 4095, 4096, 8290};
    size_t most[2] = {0, 0};
    (void)argv;
    past_the_library = argc > 1;
    signal(SIGUSR1, ignore);
    raise(SIGUSR1);
    for (look_at_registers = 0; look_at_registers < 2; look_at_registers++)
        for (operation = 0; operation < OPERATIONS; operation++)
            for (size_t i = 0; i < 2 * sizeof lengths / sizeof *lengths; i++) {
                bytes = lengths[i / 2];
                offset = i % 2;
                if (operation > 0 && bytes < FANTOMAS_BLOCK_BYTES)
                    continue; /* an empty call reads no key, so it erases nothing of ours */
                const size_t found = residue();
                if (found > most[look_at_registers])
                    most[look_at_registers] = found;
            }
    printf("%s %zu %zu\n", fantomas_implementation(), most[0], most[1]);
    return 0;
}
