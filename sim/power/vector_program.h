// The part of a dataflow graph that some samples need, as straight code on many traces at once.
#pragma once

#include <algorithm>
#include <memory>

#include "dataflow.h"

// One of the two is null.
struct Outputs {
    uint16_t *samples;  // a row for each trace
    double *powers;     // the sum of each sample, then the sum of each square
};

class VectorProgram {
public:
    VectorProgram(const Dataflow &graph, const uint32_t *samples, size_t count) : samples_(count) {
        const std::vector<Node> &nodes = graph.nodes;
        std::vector<std::pair<uint32_t, uint32_t>> wanted;
        for (uint32_t i = 0; i < count; i++) wanted.emplace_back(samples[i], i);
        std::sort(wanted.begin(), wanted.end());

        // Backwards, so that a value gets its slot at its last use, and frees it where it is made.
        std::vector<uint32_t> slots(nodes.size()), free;
        const auto slot_of = [&](uint32_t node) {
            if (node && !slots[node]) {
                if (free.empty()) free.push_back(slot_count_++);
                slots[node] = free.back();
                free.pop_back();
            }
            return slots[node];
        };
        for (uint32_t index = nodes.size(); --index;) {
            const Node &node = nodes[index];
            for (; !wanted.empty() && wanted.back().first == index; wanted.pop_back()) {
                if ((node.ones | node.varying) > kLargestSample)
                    throw NoReplay("a memory of a unit is too large");
                steps_.push_back({Op::Sample, wanted.back().second, slot_of(index), 0, 0});
            }
            if (!slots[index]) continue;
            if (node.op == Op::Unknown) throw NoReplay("an address in it may depend on the data");
            free.push_back(slots[index]);
            steps_.push_back({node.op, slots[index], slot_of(node.a), slot_of(node.b), node.constant});
            const auto wide = [&](uint32_t which) { return graph.most(graph.operand(node, which)) >> 32; };
            if (node.op == Op::ShiftRight || node.op == Op::Less || node.op == Op::Distance)
                wide_ |= wide(node.a) || wide(node.b);
            if (node.op == Op::ShiftLeft) wide_ |= wide(node.b) != 0;
        }
        std::reverse(steps_.begin(), steps_.end());
    }

    void run(const uint8_t *mail, size_t mail_bytes, size_t traces, Outputs outputs) const {
        wide_ ? run_in<uint64_t>(mail, mail_bytes, traces, outputs)
              : run_in<uint32_t>(mail, mail_bytes, traces, outputs);
    }

private:
    static constexpr size_t kLanes = 256;
    static constexpr uint64_t kLargestSample = 4095;  // so that the lanes' squares sum in 32 bits

    struct Step {
        Op op;
        uint32_t to, a, b;  // slots; as an operand, 0 stands for `constant`
        uint64_t constant;
    };

    template <typename Word>
    struct alignas(64) Slot {
        Word lane[kLanes];
    };

    struct Block {
        const uint8_t *mail;
        size_t mail_bytes, traces;
        Outputs outputs;
    };

    std::vector<Step> steps_;
    size_t samples_;
    uint32_t slot_count_ = 1;
    bool wide_ = false;  // whether the upper half of any value matters

    template <typename Word>
    void run_in(const uint8_t *mail, size_t mail_bytes, size_t traces, Outputs outputs) const {
        const std::unique_ptr<Slot<Word>[]> slots(new Slot<Word>[slot_count_]());
        for (size_t done = 0; done < traces; done += kLanes) {
            Block block{mail + done * mail_bytes, mail_bytes, std::min(kLanes, traces - done), outputs};
            if (outputs.samples) block.outputs.samples += done * samples_;
#ifdef __x86_64__
            if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512dq"))
                with_avx512(slots.get(), block);
            else if (__builtin_cpu_supports("avx2"))
                with_avx2(slots.get(), block);
            else
#endif
                run_block<false>(slots.get(), block);
        }
    }

#ifdef __x86_64__
    template <typename Word>
    __attribute__((target("avx512vpopcntdq,avx512dq,prefer-vector-width=512"), flatten)) void
    with_avx512(Slot<Word> *slots, const Block &block) const {
        run_block<true>(slots, block);
    }

    template <typename Word>
    __attribute__((target("avx2"), flatten)) void with_avx2(Slot<Word> *slots,
                                                            const Block &block) const {
        run_block<false>(slots, block);
    }
#endif

    template <bool kHasPopcount, typename Word>
    static Word weight(Word word) {
        if (kHasPopcount) return sizeof word == 4 ? __builtin_popcount(word) : __builtin_popcountll(word);
        constexpr Word kAll = ~Word{0};
        word -= word >> 1 & kAll / 3;
        word = (word & kAll / 5) + (word >> 2 & kAll / 5);
        word = (word + (word >> 4)) & kAll / 17;
        for (size_t shift = 8; shift < 8 * sizeof word; shift *= 2) word += word >> shift;
        return word & 0x7f;
    }

    template <typename Word, typename Function>
    static void each_lane(Slot<Word> *slots, const Step &step, Function function) {
        Word *to = slots[step.to].lane;
        const Word *a = slots[step.a].lane, *b = slots[step.b].lane, constant = step.constant;
        if (!step.b) {
#pragma GCC ivdep
#pragma GCC unroll 4
            for (size_t i = 0; i < kLanes; i++) to[i] = function(a[i], constant);
            return;
        }
        if (!step.a) std::fill_n(slots[0].lane, kLanes, constant);
#pragma GCC ivdep
#pragma GCC unroll 4
        for (size_t i = 0; i < kLanes; i++) to[i] = function(a[i], b[i]);
    }

    template <typename Word>
    void output(const Word *values, size_t sample, const Block &block) const {
        if (block.outputs.samples) {
            for (size_t i = 0; i < block.traces; i++)
                block.outputs.samples[i * samples_ + sample] = values[i];
            return;
        }
        const uint32_t traces = block.traces;
        uint32_t sum = 0, squares = 0;
        for (uint32_t i = 0; i < kLanes; i++) {
            const uint32_t value = values[i] & -uint32_t{i < traces};
            sum += value;
            squares += value * value;
        }
        block.outputs.powers[sample] += sum;
        block.outputs.powers[samples_ + sample] += squares;
    }

    template <bool kHasPopcount, typename Word>
    void run_block(Slot<Word> *slots, const Block &block) const {
        using W = Word;
        constexpr W kBits = 8 * sizeof(W);
        for (const Step &step : steps_) {
            const auto each = [&](auto function) { each_lane(slots, step, function); };
            switch (step.op) {
            case Op::And: each([](W a, W b) { return a & b; }); break;
            case Op::Or: each([](W a, W b) { return a | b; }); break;
            case Op::Xor: each([](W a, W b) { return a ^ b; }); break;
            case Op::Add: each([](W a, W b) { return a + b; }); break;
            case Op::Multiply: each([](W a, W b) { return a * b; }); break;
            case Op::Subtract: each([](W a, W b) { return a - b; }); break;
            case Op::Less: each([](W a, W b) { return W{a < b}; }); break;
            case Op::Distance: each([](W a, W b) { return weight<kHasPopcount>(a ^ b); }); break;
            case Op::ShiftLeft: each([](W a, W b) { return a << b % kBits & -W{b < kBits}; }); break;
            case Op::ShiftRight: each([](W a, W b) { return a >> b % kBits & -W{b < kBits}; }); break;
            case Op::Input:
                for (size_t i = 0; i < block.traces; i++)
                    slots[step.to].lane[i] = block.mail[i * block.mail_bytes + step.constant];
                break;
            default: output(slots[step.a].lane, step.to, block);
            }
        }
    }
};
