// Tells which word a direct-mapped cache shows in place of one that it lacks.
#pragma once

#include <cstdint>
#include <vector>

class DataCache {
public:
    explicit DataCache(uint32_t bytes) : lines_(bytes / kLineBytes) {}

    void fill_with_code() { lines_.assign(lines_.size(), {}); }

    // Any of a block's accesses to a line may be the one that misses, once they are reordered.
    void start_block() { block_++; }

    // Returns the address of the word that an access may see first.
    uint32_t seen(uint32_t address, bool fills) {
        Line &line = lines_[address / kLineBytes % lines_.size()];
        const uint32_t offset = address % kLineBytes, start = address - offset;
        if (line.start != start && !fills) return line.start + offset;
        if (line.start != start) line = {start, line.start, block_};
        return line.filled_in == block_ ? line.evicted + offset : address;
    }

private:
    static constexpr uint32_t kLineBytes = 32;

    struct Line {
        uint32_t start, evicted, filled_in;
    };

    std::vector<Line> lines_;
    uint32_t block_ = 0;
};
