// Writes the lines of `run --trace`. printf would take longer than the simulation.
#pragma once

#include <charconv>
#include <cstring>

#include "../verilator/trace.h"

class TraceText {
public:
    explicit TraceText(char *start) : end(start) {}

    char *end;

    // `instruction` is the part that is the same at each execution.
    void add(const Record &record, const char *instruction, const char *const *registers) {
        char digits[21] = {};
        const auto count = std::to_chars(digits, digits + 20, record.cycle).ptr - digits;
        for (auto width = count; width < kCycleWidth; width++) *end++ = ' ';
        put(digits), put("  "), put(instruction);
        if (record.written_register)
            put(" "), put(registers[record.written_register]), put("=", record.written_value);
        if (record.flags & Record::kLoad)
            put(" load=", record.address);
        else if (record.flags & Record::kStore)
            put(" store=", record.address), put(" data=", record.store_data);
        else if (record.flags & Record::kTrapped)
            put(" exception");
        while (end[-1] == ' ') end--;
        *end++ = '\n';
    }

private:
    static constexpr int kCycleWidth = 10;

    void put(const char *text) { end = stpcpy(end, text); }
    void put(const char *label, uint32_t word) {
        put(label);
        for (int shift = 28; shift >= 0; shift -= 4)
            *end++ = "0123456789abcdef"[word >> shift & 15];
    }
};
