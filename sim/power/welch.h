// Welch's t-tests of means and of variances, from the sums of each class's powers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

// Mirrored in moments.py.
struct Moments {
    const double *powers;  // a row for each, with a column for each sample
    size_t count;
};

// Gives t by fixed class, test and column; and each test's largest standard error. The first test
// is of the mean. A second, of the variance, needs four powers.
inline void welch(const Moments *fixed, size_t classes, const Moments &varied, size_t tests,
                  size_t columns, float *t, float *errors) {
    constexpr size_t kAtOnce = 512;  // which stay in the cache
    constexpr double kMaxT = 9999;   // stands for the infinite t of two different constants
    struct Estimates {
        double value[kAtOnce], variance[kAtOnce];
    } own, other;
    for (size_t test = 0; test < tests; test++)
        for (size_t start = 0; start < columns; start += kAtOnce) {
            const size_t count = std::min(kAtOnce, columns - start);
            const auto estimate = [&](const Moments &moments, Estimates &found) {
                const double *const sums = moments.powers + start;
                const double share = 1.0 / moments.count, freedom = 1.0 / (moments.count - 1);
                for (size_t i = 0; i < count; i++) {
                    const double mean = sums[i] * share, square = sums[columns + i] * share;
                    double value = mean, spread = square - mean * mean;
                    if (test) {
                        const double cube = sums[2 * columns + i] * share,
                                     fourth = sums[3 * columns + i] * share;
                        value = spread;
                        spread = fourth -
                                 mean * (4 * cube - mean * (6 * square - 3 * mean * mean)) -
                                 value * value;
                    }
                    found.value[i] = value, found.variance[i] = std::max(spread, 0.0) * freedom;
                }
            };
            estimate(varied, other);
            float *const largest = errors + test * columns + start;
            std::fill_n(largest, count, 0);
            for (size_t group = 0; group < classes; group++) {
                estimate(fixed[group], own);
                float *const found = t + (group * tests + test) * columns + start;
                for (size_t i = 0; i < count; i++) {
                    const float error = std::sqrt(float(own.variance[i] + other.variance[i]));
                    const float difference = own.value[i] - other.value[i];
                    const float ratio = difference / std::max(error, 1e-12f);
                    // Samples that never vary may differ by rounding.
                    found[i] =
                        std::abs(difference) < 1e-9f ? 0 : std::clamp<float>(ratio, -kMaxT, kMaxT);
                    largest[i] = std::max(largest[i], error);
                }
            }
        }
}
