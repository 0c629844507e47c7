// Sums the centred products of pairs or triples of samples, for the tests of higher order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

// Mirrored in moments.py.
struct Products {
    const float *centres;  // of each sample
    size_t samples;
    const int32_t *tuples;  // `order` samples in each
    size_t tuple_count, order;
};

class ProductSums {
public:
    explicit ProductSums(const Products &products)
        : products_(products), centred_(new Lanes[products.samples]) {}

    // `traces` has a column for each. `sums` gains the sum of each product, and then of each square.
    void add(const uint16_t *traces, size_t count, double *sums) {
        for (size_t done = 0; done < count; done += kLanes) {
            load(traces + done, count, std::min(kLanes, count - done));
#ifdef __x86_64__
            if (__builtin_cpu_supports("avx512f"))
                with_avx512(sums);
            else if (__builtin_cpu_supports("avx2"))
                with_avx2(sums);
            else
#endif
                add_block(sums);
        }
    }

private:
    // The order of the additions is the same on every machine, and so is their rounding.
    static constexpr size_t kLanes = 256, kWidth = 16;
    using Floats = float __attribute__((vector_size(kWidth * sizeof(float)), aligned(64)));
    using Half = float __attribute__((vector_size(sizeof(Floats) / 2)));
    using Quarter = float __attribute__((vector_size(sizeof(Floats) / 4)));

    struct Lanes {
        Floats parts[kLanes / kWidth];
    };

    const Products &products_;
    const std::unique_ptr<Lanes[]> centred_;  // by sample; zero in a lane with no trace

    void load(const uint16_t *traces, size_t row_length, size_t count) {
        for (size_t sample = 0; sample < products_.samples; sample++, traces += row_length) {
            float lanes[kLanes] = {};
            for (size_t i = 0; i < count; i++) lanes[i] = traces[i] - products_.centres[sample];
            std::memcpy(&centred_[sample], lanes, sizeof lanes);
        }
    }

#ifdef __x86_64__
    __attribute__((target("avx512f"), flatten)) void with_avx512(double *sums) { add_block(sums); }
    __attribute__((target("avx2"), flatten)) void with_avx2(double *sums) { add_block(sums); }
#endif

    void add_block(double *sums) {
        const bool triples = products_.order == 3;
        const auto lanes = [&](int32_t sample) { return centred_[sample].parts; };
        for (size_t number = 0; number < products_.tuple_count; number++) {
            const int32_t *tuple = products_.tuples + number * products_.order;
            const Floats *x = lanes(tuple[0]), *y = lanes(tuple[1]), *z = lanes(tuple[2 * triples]);
            Floats sum[2] = {}, squares[2] = {};  // two of each, to overlap the additions
#pragma GCC unroll 32
            for (size_t i = 0; i < kLanes / kWidth; i++) {
                const Floats product = triples ? x[i] * y[i] * z[i] : x[i] * y[i];
                sum[i % 2] += product;
                squares[i % 2] += product * product;
            }
            sums[number] += total(sum);
            sums[products_.tuple_count + number] += total(squares);
        }
    }

    static float total(const Floats (&halves)[2]) {
        const Floats whole = halves[0] + halves[1];
        Half half[2];
        std::memcpy(half, &whole, sizeof whole);
        half[0] += half[1];
        Quarter quarter[2];
        std::memcpy(quarter, half, sizeof quarter);
        const Quarter sum = quarter[0] + quarter[1];
        return (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
};
