// Bit-parallel traces. A row has one bit of one wire for each trace, in blocks of 512.
#pragma once

#include <cstddef>
#include <cstdint>

typedef uint32_t Block __attribute__((vector_size(64)));
constexpr size_t kBlockWords = 16, kBlockTraces = 512;

// Swaps rows and columns in 16 matrices of 32 by 32 bits, which lie side by side.
inline void transpose(Block *rows) {
    uint32_t low = 0x0000ffff;
#pragma GCC unroll 5
    for (int width = 16; width; width >>= 1, low ^= low << width) {
#pragma GCC unroll 32
        for (int row = 0; row < 32; row++) {
            if (row & width) continue;
            const Block moved = (rows[row] >> width ^ rows[row + width]) & low;
            rows[row] ^= moved << width;
            rows[row + width] ^= moved;
        }
    }
}
