// A copy of the RAM, with the secret bits of each byte. Addresses come without the bypass bit.
#pragma once

#include <vector>

#include "value.h"

class ShadowMemory {
public:
    ShadowMemory(uint32_t base, uint32_t size) : base_(base), cells_(size), origins_(size / 4) {}

    bool holds(uint32_t address, uint64_t count) const {
        return address >= base_ && address - base_ + count <= cells_.size();
    }

    void put(uint32_t address, uint8_t bits, uint8_t secret) {
        Cell &cell = cells_[address - base_];
        cell = {bits, secret, cell.has_held_a_secret || secret};
        origins_[(address - base_) / 4] = 0;
    }

    Value read(uint32_t address, unsigned width) const {
        uint32_t bits = 0, secret = 0;
        for (unsigned i = 0; i < width; i++) {
            const Cell &cell = cells_[address - base_ + i];
            bits |= uint32_t{cell.bits} << 8 * i;
            secret |= uint32_t{cell.secret} << 8 * i;
        }
        Value value(bits, secret);
        if (width == 4) value.origin = origins_[(address - base_) / 4];
        return value;
    }

    void write(uint32_t address, unsigned width, const Value &value) {
        for (unsigned i = 0; i < width; i++)
            put(address + i, uint8_t(value.bits >> 8 * i), uint8_t(value.secret >> 8 * i));
        if (width == 4) origins_[(address - base_) / 4] = value.origin;
    }

    // A cache that nothing keeps coherent may give what a byte held earlier.
    void reconcile(uint32_t address, unsigned width, uint32_t loaded) {
        if (!((read(address, width).bits ^ loaded) << (32 - 8 * width))) return;
        for (unsigned i = 0; i < width; i++) {
            const bool secret = cells_[address - base_ + i].has_held_a_secret;
            put(address + i, uint8_t(loaded >> 8 * i), secret ? 0xff : 0);
        }
    }

    // Public are only the bits on which all entries agree, such as the top four of a 4-bit S-box.
    Value look_up(const Value &address, unsigned width) const {
        const uint32_t bits = read(address.bits, width).bits, all = kAllBits >> (32 - 8 * width);
        uint32_t secret = 0;
        for (uint32_t at = address.low; at <= address.high && secret != all; at++) {
            if (!address.can_be(at)) continue;
            const Value entry = read(at, width);
            secret |= entry.secret | (entry.bits ^ bits);
        }
        return Value(bits, secret);
    }

    // Each place that the store may hit ends up with either its old content or the new.
    void scatter(const Value &address, unsigned width, const Value &value) {
        for (uint32_t at = address.low; at <= address.high; at++) {
            if (!address.can_be(at)) continue;
            const Value old = read(at, width);
            const uint32_t secret = old.secret | value.secret | (old.bits ^ value.bits);
            write(at, width, Value(at == address.bits ? value.bits : old.bits, secret));
        }
    }

private:
    struct Cell {
        uint8_t bits, secret;
        bool has_held_a_secret;
    };

    uint32_t base_;
    std::vector<Cell> cells_;
    std::vector<uint64_t> origins_;  // of whole words
};
