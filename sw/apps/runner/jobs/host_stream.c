/* A job of the runner, for the host: works in place on memory that it shares with its parent, so
 * that a file's bytes never pass through the console.
 * In place of cycles it counts nanoseconds of its own CPU time, which a busy machine spares. */
#include "job.h"

#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "cipher_call.h"
#include "hal.h"

enum { DESCRIPTOR, CAPACITY, LENGTH }; /* the request's settings */

const char job_result_start[] = "result " VARIANT_FIELDS;

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t job_answer(request *call)
{
    static void *memory;
    if (!memory)
        memory = mmap(NULL, call->settings[CAPACITY], PROT_READ | PROT_WRITE, MAP_SHARED,
                      (int)call->settings[DESCRIPTOR], 0);
    if (memory == MAP_FAILED)
        hal_exit(1);

    cipher_call work = {
        .ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes)),
        .message = memory,
        .count = cipher_count(call->settings[LENGTH]),
    };
    memcpy(work.iv, call->iv, sizeof work.iv);
    memcpy(work.key, call->key, sizeof work.key);
    memcpy(work.tweak, call->tweak, sizeof work.tweak);
    cipher_seed(call);
    const uint64_t start = nanoseconds();
    cipher_run(&work);
    CIPHER_SYMBOL(IMPL, wipe)(work.ctx);
    return nanoseconds() - start;
}
