// The part of a dataflow graph that some samples need, as straight code on many traces at once.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "dataflow.h"

// Only one of the first four is set. Mirrored in replay.py.
struct Outputs {
    uint32_t *words;    // a row for each trace, if the program gives words in place of samples
    uint16_t *samples;  // a column for each trace
    double *powers;     // the sum of each sample; then those of its second, third and fourth powers
    int32_t *sums;      // rows with a column for each trace, to one of which each sample is added
    const size_t *starts;  // where that row starts
};

class VectorProgram {
public:
    // It reads the mailbox; or, in its place, a word for each of some nodes. `frontier` lists those,
    // and then the first node that it may compute.
    VectorProgram(const Dataflow &graph, const uint32_t *samples, size_t count, bool gives_words,
                  const uint32_t *frontier, size_t inputs)
        : samples_(count), first_(frontier[inputs]) {
        const std::vector<Node> &nodes = graph.nodes;
        const auto place = [&](uint32_t node) -> size_t {
            if (node >= first_) return node - first_ + inputs + 1;
            const uint32_t *const input = std::lower_bound(frontier, frontier + inputs, node);
            if (node && *input != node) throw NoReplay(kUnknownAddress);
            return node ? input - frontier + 1 : 0;
        };
        std::vector<uint64_t> wanted;  // a node above the number of its sample
        for (uint32_t i = 0; i < count; i++) wanted.push_back(uint64_t{samples[i]} << 32 | i);
        std::stable_sort(wanted.begin(), wanted.end());  // which is quick on long runs

        // Backwards, so that a value gets its slot at its last use, and frees it where it is made.
        std::vector<uint32_t> slots(place(nodes.size())), free;
        std::vector<uint64_t> needed(slots.size());  // the bits of each node that reach a sample
        const auto read = [&](uint32_t node, uint64_t bits) {
            const size_t at = place(node);
            needed[at] |= bits;
            wide_ |= (bits & (nodes[node].ones | nodes[node].varying)) >> 32 != 0;
            if (node && !slots[at]) {
                if (free.empty()) free.push_back(slot_count_++);
                slots[at] = free.back();
                free.pop_back();
            }
            return slots[at];
        };
        const auto add_step = [&](Action action, uint32_t to, const Node &node, uint64_t bits) {
            const uint64_t of_a = bits_read(node, node.a, bits),
                           of_b = bits_read(node, node.b, bits);
            wide_ |= (((node.a ? 0 : of_a) | (node.b ? 0 : of_b)) & node.constant) >> 32 != 0;
            const uint32_t a = read(node.a, of_a), b = read(node.b, of_b);
            steps_.push_back({action, node.op, 0, to, a, b, node.constant});
        };
        const auto add_field = [&](Op op, uint32_t to, Field field, uint32_t rest, uint64_t bits) {
            const uint64_t taken = bits & field.mask;
            const uint32_t a =
                read(field.source, field.shift < 0 ? taken << -field.shift : taken >> field.shift);
            steps_.push_back({Action::Field, op, field.shift, to, a, read(rest, bits), field.mask});
        };
        for (size_t at = slots.size(); --at;) {
            const bool is_input = at <= inputs;
            const uint32_t index = is_input ? frontier[at - 1] : at - inputs - 1 + first_;
            const Node &node = nodes[index];
            for (; !wanted.empty() && wanted.back() >> 32 == index; wanted.pop_back()) {
                if (!gives_words && (node.ones | node.varying) > kLargestSample)
                    throw NoReplay("a memory of a unit is too large");
                // Nearly every sample is a distance, which then needs no step of its own.
                const Node itself{Op::Or, index, 0, 0, 0, 0};
                add_step(Action::Sample, wanted.back(),
                         node.op == Op::Distance && !is_input ? node : itself,
                         gives_words ? UINT32_MAX : kLargestSample);
            }
            if (!slots[at]) continue;
            if (node.op == Op::Unknown) throw NoReplay(kUnknownAddress);
            const uint32_t to = slots[at];
            free.push_back(to);
            if (is_input) {
                steps_.push_back({Action::Word, Op::Input, 0, to, 0, 0, 4 * (at - 1)});
                continue;
            }
            // Bit permutations make up most of a graph. One step moves a field and joins it.
            const bool joins = (node.op == Op::Or || node.op == Op::Xor) && node.a && node.b;
            const Field own = field_of(nodes, index);
            const Field left = field_of(nodes, node.a), right = field_of(nodes, node.b);
            if (own.source != index)
                add_field(Op::Or, to, own, 0, needed[at]);
            else if (joins && left.source != node.a)
                add_field(node.op, to, left, node.b, needed[at]);
            else if (joins && right.source != node.b)
                add_field(node.op, to, right, node.a, needed[at]);
            else
                add_step(Action::Compute, to, node, needed[at]);
        }
        if (!wanted.empty()) throw NoReplay(kUnknownAddress);
        std::reverse(steps_.begin(), steps_.end());
    }

    void run(const uint8_t *mailboxes, size_t mailbox_bytes, size_t traces, Outputs outputs) const {
        wide_ ? run_in<uint64_t>(mailboxes, mailbox_bytes, traces, outputs)
              : run_in<uint32_t>(mailboxes, mailbox_bytes, traces, outputs);
    }

private:
    static constexpr char kUnknownAddress[] = "an address in it may depend on the data";
    static constexpr size_t kLanes = 256;
    static constexpr uint64_t kLargestSample = 4095;  // so that the lanes' powers sum in 64 bits

    enum class Action : uint8_t { Compute, Field, Sample, Word };

    // A node as an earlier one, shifted and then masked.
    struct Field {
        uint32_t source;
        int8_t shift;  // to the left; negative for the right
        uint64_t mask;
    };

    struct Step {
        Action action;
        Op op;
        int8_t shift;       // of a field
        uint32_t to;        // a slot, or the number of a sample
        uint32_t a, b;      // slots; 0 stands for `constant`
        uint64_t constant;  // or the mask of a field of a, which `op` joins to b if there is one
    };

    template <typename Word> struct alignas(64) Slot {
        Word lane[kLanes];
    };

    struct Block {
        const uint8_t *mailboxes;
        size_t mailbox_bytes, traces, all_traces;
        Outputs outputs;
    };

    std::vector<Step> steps_;
    size_t samples_;
    uint32_t first_, slot_count_ = 1;
    bool wide_ = false;  // whether the upper half of any value matters

    Field field_of(const std::vector<Node> &nodes, uint32_t index) const {
        Field field{index, 0, kAll};
        if (index < first_) return field;
        if (const Node &node = nodes[index]; node.op == Op::And && node.a && !node.b)
            field = {node.a, 0, node.constant};
        const Node &node = nodes[field.source];
        const bool shifts = node.op == Op::ShiftLeft || node.op == Op::ShiftRight;
        if (!shifts || node.b || field.source < first_) return field;
        const int distance = static_cast<int>(node.constant);  // below 64, or it would be constant
        return {node.a, static_cast<int8_t>(node.op == Op::ShiftLeft ? distance : -distance),
                field.mask};
    }

    // The bits of one operand that these bits of the result depend on.
    static uint64_t bits_read(const Node &node, uint32_t operand, uint64_t bits) {
        const bool by_constant = operand && !node.b;
        switch (node.op) {
            case Op::And: return by_constant ? bits & node.constant : bits;
            case Op::Or:
            case Op::Xor: return bits;
            case Op::Add:
            case Op::Subtract:
            case Op::Multiply: return up_to_highest(bits);
            case Op::ShiftLeft: return by_constant ? bits >> node.constant : kAll;
            case Op::ShiftRight: return by_constant ? bits << node.constant : kAll;
            case Op::Reverse: return reversed(bits);
            default: return kAll;
        }
    }

    template <typename Word>
    void run_in(const uint8_t *mailboxes, size_t mailbox_bytes, size_t traces,
                Outputs outputs) const {
        const std::unique_ptr<Slot<Word>[]> slots(new Slot<Word>[slot_count_]());
        for (size_t done = 0; done < traces; done += kLanes) {
            const size_t lanes = std::min(kLanes, traces - done);
            Block block{mailboxes + done * mailbox_bytes, mailbox_bytes, lanes, traces, outputs};
            if (outputs.words) block.outputs.words += done * samples_;
            if (outputs.samples) block.outputs.samples += done;
            if (outputs.sums) block.outputs.sums += done;
#ifdef __x86_64__
            if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bw"))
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
    __attribute__((target("avx512vpopcntdq,avx512bw,prefer-vector-width=512"), flatten)) void
    with_avx512(Slot<Word> *slots, const Block &block) const {
        run_block<true>(slots, block);
    }

    template <typename Word>
    __attribute__((target("avx2"), flatten)) void with_avx2(Slot<Word> *slots,
                                                            const Block &block) const {
        run_block<false>(slots, block);
    }
#endif

    template <bool kHasPopcount, typename Word> static Word weight(Word word) {
        if (kHasPopcount)
            return sizeof word == 4 ? __builtin_popcount(word) : __builtin_popcountll(word);
        constexpr Word kOnes = ~Word{0};
        word -= word >> 1 & kOnes / 3;
        word = (word & kOnes / 5) + (word >> 2 & kOnes / 5);
        word = (word + (word >> 4)) & kOnes / 17;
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

    template <typename Word> static void join_field(Slot<Word> *slots, const Step &step) {
        using W = Word;
        const unsigned distance = std::abs(step.shift);
        const W mask = distance < 8 * sizeof(W) ? step.constant : 0,
                by = distance % (8 * sizeof(W));
        const auto join = [&](auto moved) {
            if (!step.b)
                each_lane(slots, step, [=](W a, W) { return moved(a) & mask; });
            else if (step.op == Op::Or)
                each_lane(slots, step, [=](W a, W b) { return (moved(a) & mask) | b; });
            else
                each_lane(slots, step, [=](W a, W b) { return (moved(a) & mask) ^ b; });
        };
        if (step.shift < 0)
            join([=](W a) { return a >> by; });
        else
            join([=](W a) { return a << by; });
    }

    template <typename Sum, typename Lane>
    void output(size_t sample, const Block &block, Lane lane) const {
        if (block.outputs.words) {
            for (size_t i = 0; i < block.traces; i++)
                block.outputs.words[i * samples_ + sample] = lane(i);
            return;
        }
        if (block.outputs.samples) {
            uint16_t *const row = block.outputs.samples + sample * block.all_traces;
            for (size_t i = 0, traces = block.traces; i < traces; i++) row[i] = lane(i);
            return;
        }
        const uint32_t traces = block.traces;
        if (block.outputs.sums) {
            int32_t *row = block.outputs.sums + block.outputs.starts[sample];
#pragma GCC ivdep
            for (size_t i = 0; i < traces; i++) row[i] += lane(i);
            return;
        }
        // The processor multiplies and adds pairs of 16-bit numbers at once.
        using Factor = std::conditional_t<sizeof(Sum) == 4, int16_t, Sum>;
        alignas(64) Factor values[kLanes];
        for (uint32_t i = 0; i < kLanes; i++) values[i] = lane(i) & -uint32_t{i < traces};
        Sum first = 0, second = 0, third = 0, fourth = 0;
        for (uint32_t i = 0; i < kLanes; i++) {
            const Factor value = values[i], square = value * value;
            first += value;
            second += value * value;
            third += square * value;
            fourth += square * square;
        }
        double *sums = block.outputs.powers + sample;
        for (const Sum sum : {first, second, third, fourth}) *sums += sum, sums += samples_;
    }

    template <bool kHasPopcount, typename Word>
    void sample(const Slot<Word> *slots, const Step &step, const Block &block) const {
        const Word *a = slots[step.a].lane, *b = slots[step.b].lane, constant = step.constant;
        const auto ones = [](uint32_t word) { return weight<kHasPopcount>(word); };
        if (step.op != Op::Distance)
            output<uint64_t>(step.to, block, [=](size_t i) { return a[i]; });
        else if (step.b)
            output<int32_t>(step.to, block, [=](size_t i) { return ones(a[i] ^ b[i]); });
        else
            output<int32_t>(step.to, block, [=](size_t i) { return ones(a[i] ^ constant); });
    }

    template <bool kHasPopcount, typename Word>
    void run_block(Slot<Word> *slots, const Block &block) const {
        using W = Word;
        constexpr W kBits = 8 * sizeof(W);
        for (const Step &step : steps_) {
            if (step.action == Action::Sample) {
                sample<kHasPopcount>(slots, step, block);
                continue;
            }
            if (step.action == Action::Field) {
                join_field(slots, step);
                continue;
            }
            if (step.action == Action::Word) {
                for (size_t i = 0; i < block.traces; i++) {
                    uint32_t word;
                    std::memcpy(&word, block.mailboxes + i * block.mailbox_bytes + step.constant,
                                4);
                    slots[step.to].lane[i] = word;
                }
                continue;
            }
            const auto each = [&](auto function) { each_lane(slots, step, function); };
            switch (step.op) {
                case Op::And: each([](W a, W b) { return a & b; }); break;
                case Op::Or: each([](W a, W b) { return a | b; }); break;
                case Op::Xor: each([](W a, W b) { return a ^ b; }); break;
                case Op::Add: each([](W a, W b) { return a + b; }); break;
                case Op::Multiply: each([](W a, W b) { return a * b; }); break;
                case Op::Subtract: each([](W a, W b) { return a - b; }); break;
                case Op::Less: each([](W a, W b) { return W{a < b}; }); break;
                case Op::Reverse: each([](W a, W) { return W{reversed(a)}; }); break;
                case Op::Distance:
                    each([](W a, W b) { return weight<kHasPopcount>(a ^ b); });
                    break;
                case Op::ShiftLeft:
                    each([](W a, W b) { return a << b % kBits & -W{b < kBits}; });
                    break;
                case Op::ShiftRight:
                    each([](W a, W b) { return a >> b % kBits & -W{b < kBits}; });
                    break;
                default:  // an input
                    for (size_t i = 0; i < block.traces; i++)
                        slots[step.to].lane[i] =
                            block.mailboxes[i * block.mailbox_bytes + step.constant];
            }
        }
    }
};
