/* The functions that this file exports. They are described at its top. */
void RUN_SHARED(uint32_t *out, const uint32_t *in, void *source);

void RUN_SHARED(uint32_t *out, const uint32_t *in, void *source)
{
    uint32_t work[WORK_WORDS];
    CLEAR_SLOTS(work);
    NEW_BLIND(work, source);
    const uint32_t blind = BLIND(work);
    for (int r = 0; r < INPUT_REGISTERS; r++)
        FOR_EACH_SHARE(i)
            SET_SHARE(SLOT(work, r), i, *in++);
    run_circuit(work, source);
    for (int r = 0; r < OUTPUT_REGISTERS; r++)
        FOR_EACH_SHARE(i)
            *out++ = SHARE(SLOT(work, r), i);
}

#ifdef RUN_BLOCKS
void RUN_BLOCKS(uint8_t *out, const uint8_t *in, size_t blocks, const uint8_t *key,
                const uint8_t *tweak, void *source);

void RUN_BLOCKS(uint8_t *out, const uint8_t *in, size_t blocks, const uint8_t *key,
                const uint8_t *tweak, void *source)
{
    context ctx;
    share_key(&ctx, key, tweak, source);
    run_batches(&ctx, out, in, blocks);
}
#endif
