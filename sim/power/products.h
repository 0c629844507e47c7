// Sums the centred products of pairs or triples of samples, for the tests of higher order.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>

// Mirrored in moments.py. A sample is at most 32, the weight of a word.
struct Products {
    const float *centres;  // of each sample
    size_t samples;
    const int32_t *tuples;  // `order` samples in each
    size_t tuple_count, order;
};

// Works in halves, so that all is exact, and the same on every machine.
class ProductSums {
public:
    // `traces` has a column for each.
    ProductSums(const Products &products, const uint16_t *traces, size_t count)
        : products_(products), traces_(traces), count_(count),
          blocks_((count + kLanes - 1) / kLanes), centred_(new Lanes[products.samples * blocks_]) {}

    // `sums` gains the sum of each product, and then of each square.
    void add_to(double *sums) {
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx512bw")) return with_avx512(sums);
        if (__builtin_cpu_supports("avx2")) return with_avx2(sums);
#endif
        add(sums);
    }

private:
    static constexpr size_t kLanes = 256;
    static constexpr long kLargest = 63;  // so that the squares of a block of pairs sum in 32 bits

    struct alignas(64) Lanes {
        int16_t lane[kLanes];
    };

    const Products &products_;
    const uint16_t *const traces_;
    const size_t count_, blocks_;
    const std::unique_ptr<Lanes[]> centred_;  // by sample and block; zero in a lane with no trace

#ifdef __x86_64__
    __attribute__((target("avx512bw,prefer-vector-width=512"), flatten)) void
    with_avx512(double *sums) {
        add(sums);
    }
    __attribute__((target("avx2"), flatten)) void with_avx2(double *sums) { add(sums); }
#endif

    void centre(size_t sample) {
        const int16_t centre = std::clamp(std::lround(2 * products_.centres[sample]), 1l, kLargest);
        for (size_t block = 0; block < blocks_; block++) {
            const uint16_t *const from = traces_ + sample * count_ + block * kLanes;
            const size_t traces = std::min(kLanes, count_ - block * kLanes);
            int16_t *const to = centred_[sample * blocks_ + block].lane;
            for (size_t i = 0; i < traces; i++) to[i] = 2 * from[i] - centre;
            std::fill(to + traces, to + kLanes, 0);
        }
    }

    void add(double *sums) {
        for (size_t sample = 0; sample < products_.samples; sample++) centre(sample);
        const double unit = 1.0 / (1 << products_.order);
        for (size_t number = 0; number < products_.tuple_count; number++) {
            const int32_t *const tuple = products_.tuples + number * products_.order;
            const auto factor = [&](size_t which) { return &centred_[tuple[which] * blocks_]; };
            int64_t sum = 0, squares = 0;
            if (products_.order == 2)
                add_pairs(factor(0), factor(1), sum, squares);
            else
                add_triples(factor(0), factor(1), factor(2), sum, squares);
            sums[number] += unit * sum;
            sums[products_.tuple_count + number] += unit * unit * squares;
        }
    }

    void add_pairs(const Lanes *x, const Lanes *y, int64_t &sum, int64_t &squares) const {
        for (size_t block = 0; block < blocks_; block++) {
            int32_t own = 0;
            uint32_t own_squares = 0;
#pragma GCC unroll 8
            for (size_t i = 0; i < kLanes; i++) {
                const int16_t a = x[block].lane[i], b = y[block].lane[i], product = a * b;
                own += a * b, own_squares += product * product;
            }
            sum += own, squares += own_squares;
        }
    }

    void add_triples(const Lanes *x, const Lanes *y, const Lanes *z, int64_t &sum,
                     int64_t &squares) const {
        for (size_t block = 0; block < blocks_; block++)
            for (size_t i = 0; i < kLanes; i++) {
                const int32_t product =
                    int16_t(x[block].lane[i] * y[block].lane[i]) * z[block].lane[i];
                sum += product, squares += int64_t{product} * product;
            }
    }
};
