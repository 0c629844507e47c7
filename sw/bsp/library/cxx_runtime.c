/* What C++ needs where the compiler has no library for it. It is in C, under the linker's names,
 * so that a compiler without C++ builds it too. */
#include <stdlib.h>

#define WEAK_ALIAS(name, target) __asm__(name) __attribute__((weak, alias(target)))

static void *allocate(size_t bytes)
{
    void *const memory = malloc(bytes ? bytes : 1);
    if (!memory)
        abort(); /* there are no exceptions to throw */
    return memory;
}

static void release(void *memory)
{
    free(memory);
}

void *operator_new(size_t) WEAK_ALIAS("_Znwj", "allocate");
void *operator_new_array(size_t) WEAK_ALIAS("_Znaj", "allocate");
void operator_delete(void *) WEAK_ALIAS("_ZdlPv", "release");
void operator_delete_array(void *) WEAK_ALIAS("_ZdaPv", "release");
void operator_delete_sized(void *) WEAK_ALIAS("_ZdlPvj", "release");
void operator_delete_array_sized(void *) WEAK_ALIAS("_ZdaPvj", "release");

__attribute__((weak)) void *__dso_handle;

__attribute__((weak)) void __cxa_pure_virtual(void)
{
    abort();
}
