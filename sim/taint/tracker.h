// Follows secrets, bit by bit, through the instructions that a program retires from reset; and with
// them a second colour, for what an attacker can steer. It knows no instruction set, and judges
// nothing: it is told what each instruction does, and notes where secrets arrived.
#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <utility>
#include <unordered_map>
#include <vector>

#include "../verilator/trace.h"
#include "call_stack.h"
#include "decisions.h"
#include "expressions.h"
#include "mapped_unit.h"
#include "operation.h"
#include "state.h"

enum class Sink : uint32_t {
    kBranch,
    kJump,
    kCachedAddress,
    kBypassedAddress,
    kReplay,
    kDivision,
    kUnit,
    kDeclassified,
    kUnknownInstruction,
    kException,
    kDevice,
    kStrayAddress,
    kSecretCode,
    kMisread,
    kLost,
    kUnitTiming,
    kUnitMaster,
    kCachedUnit,
    kOpaqueUnit,
};

enum Mark : uint8_t {
    kFunctionStart = 1,
    kDeclassifies = 2,
    kExcused = 4,
    kClassifies = 8,
    kExits = 16,
};

constexpr uint32_t kImmediate = 32;

struct Unit {
    uint8_t number, remembers, unproved_latency;
};

struct Machine {
    uint32_t ram_base, ram_bytes, bypass_mask;
    uint32_t random_base, random_bytes, random_status;
    uint32_t first_argument, counter_stop;
    uint32_t replay_window, replay_period;
    Unit units[kOpcodes];
};

// All executions of one instruction under one call stack.
struct Event {
    Sink sink;
    uint32_t pc, stack, excused;
    uint32_t varying, low;  // the secret bits of an address, and the least that it can be
    uint32_t bytes;         // the most that one access can reach
    uint32_t released;      // the most bytes that one call declared public, or decided by
};

// What secrets decided at one event in one call.
struct Release {
    uint32_t event, digest, bytes;
    uint32_t summary, last;  // a digest in which a value that repeats counts once, and that value
};

struct Findings {
    std::vector<Event> events;  // in the order of their first occurrence
    std::map<std::tuple<Sink, uint32_t, uint32_t>, uint32_t> numbers;
    std::map<uint32_t, Release> releases;  // of the current call
};

// Some secret bytes, and which of them an instruction has used.
struct Watch {
    uint32_t start = 0, bytes = 0;
    std::vector<bool> used;
};

class Tracker {
public:
    explicit Tracker(const Machine &machine)
        : machine(machine), state(machine.ram_base, machine.ram_bytes) {}

    const Machine machine;
    State state;
    CallStack calls;
    Findings findings;
    Decisions decisions;
    std::shared_ptr<Expressions> expressions = std::make_shared<Expressions>(1, false);
    std::unordered_map<uint32_t, Effect> effects;
    std::vector<Watch> watches;
    std::vector<MappedUnit> mapped_units;
    bool in_call = false;
    bool emulating = false;  // no CPU ran this, so a record's result is only a guess

    void mark(uint32_t address, uint8_t mark) {
        if (!state.memory.holds(address, 4)) return;
        const size_t word = (address - machine.ram_base) / 4;
        marks_.resize(std::max(marks_.size(), word + 1));
        marks_[word] |= mark;
    }

    uint8_t marks(uint32_t pc) const {
        const size_t word = (pc - machine.ram_base) / 4;
        return word < marks_.size() ? marks_[word] : 0;
    }

    MappedUnit *unit_at(uint32_t address) {
        for (MappedUnit &unit : mapped_units)
            if (address - unit.base < unit.bytes) return &unit;
        return nullptr;
    }

    // The runner is about to copy a call's arguments to `frame`, where they get their colour.
    void expect(uint32_t frame, uint32_t bytes, std::vector<Input> inputs, bool with_expressions) {
        const uint32_t first = expressions->end();
        expressions = std::make_shared<Expressions>(first, with_expressions && first < kSignBit);
        expressions->inputs = std::move(inputs);
        frame_ = frame, state.frame_end = frame + bytes;
    }

    void start_call() {
        in_call = true, frame_ = 0;
        if (!emulating) state.timing_stack = state.stack;
        findings.releases.clear();
        decisions.start_call(state.retired);
    }

    // False if it must first be told what this instruction does.
    bool follow(const Record &record) {
        const auto effect = effects.find(record.instruction);
        if (effect == effects.end()) return false;
        arrive(record.pc);
        if (record.flags & Record::kTrapped)
            report(Sink::kException);
        else
            retire(effect->second, record);
        return true;
    }

    // Ends the previous instruction, whose outcome only the next address shows.
    void arrive(uint32_t pc) {
        using Transfer = State::Transfer;
        const Transfer transfer = std::exchange(state.transfer, Transfer::kNone);
        if (transfer == Transfer::kCall) state.stack = calls.after_call(state.stack, state.pc);
        if (transfer == Transfer::kJump)
            state.stack = calls.after_jump(state.stack, state.pc, pc, marks(pc) & kFunctionStart);
        state.pc = pc, state.retired++;
        if (transfer != Transfer::kNone && marks(pc) & (kDeclassifies | kClassifies))
            reclassify(marks(pc) & kClassifies);
        if (state.memory.holds(pc, 4) && state.memory.word_is_secret(pc)) report(Sink::kSecretCode);
    }

    Value second_operand(const Effect &effect) const {
        return effect.b == kImmediate ? Value(effect.immediate) : state.registers[effect.b];
    }

    // A branch whose record has a result goes that way, whatever its operands.
    void retire(const Effect &effect, const Record &record) {
        const Value &a = state.registers[effect.a], b = second_operand(effect);
        if (in_call && !emulating) note_use(effect.a), note_use(effect.b);
        Loaded &loaded = loaded_[record.written_register] = {};
        const bool inverts = effect.meaning == Meaning::kInverted;
        Value result = execute(effect, record, a, inverts ? bit_not(b) : b, loaded);
        if (!record.written_register) return;
        if (result.bits != record.written_value && !emulating) {
            // The rule was the wrong one, so what it says of the result's secrecy is void too.
            const bool secret = a.secret || b.secret || result.secret;
            if (secret) report(Sink::kMisread);
            result = Value(record.written_value, secret ? kAllBits : 0);
        }
        if (effect.flow == Flow::kJump)
            result.symbol = {};
        else if (!effect.width)
            result.symbol = symbol_of(effect, a, b, result);
        if (!result.secret)
            result.whole = result.narrow = {};
        else if (!result.whole.origin)
            result.whole = {state.retired, 1, 32};
        state.registers[record.written_register] = result;
    }

    Event &report(Sink sink, uint32_t pc, uint32_t stack) {
        auto &[events, numbers, releases] = findings;
        const auto [entry, added] = numbers.try_emplace({sink, pc, stack}, uint32_t(events.size()));
        if (added) events.push_back({sink, pc, stack, !!(marks(pc) & kExcused), 0, kAllBits, 0, 0});
        return events[entry->second];
    }
    Event &report(Sink sink) { return report(sink, state.pc, state.stack); }

private:
    static constexpr uint32_t kWidestTable = 1 << 16;  // bounds the work for one access
    static constexpr uint8_t kDeclassified = Symbol::kSteered | Symbol::kData | Symbol::kInexact;

    struct Loaded {
        uint32_t address, width;
    };

    static uint32_t secret_bytes(uint32_t mask) {
        return !!(mask & 0xff) + !!(mask & 0xff00) + !!(mask & 0xff0000) + !!(mask >> 24);
    }

    bool excused() const { return marks(state.pc) & kExcused; }

    void release(Event &event, uint32_t bits, uint32_t bytes) {
        const uint32_t number = uint32_t(&event - findings.events.data());
        Release &release =
            findings.releases.try_emplace(number, Release{number, 0, 0, 0, 0}).first->second;
        const auto mixed = [bits](uint32_t old) {
            return (rotate_left(old, 13) ^ bits) * 0x9e3779b1 + 1;
        };
        if (!release.bytes || bits != release.last) release.summary = mixed(release.summary);
        release.digest = mixed(release.digest), release.last = bits;
        release.bytes += bytes;
        event.released = std::max(event.released, release.bytes);
    }

    void note_use(uint32_t number) {
        if (number == kImmediate || !loaded_[number].width) return;
        const auto [address, width] = std::exchange(loaded_[number], {});
        for (Watch &watch : watches)
            for (uint32_t at = address - watch.start, end = at + width; at != end; at++)
                if (at < watch.bytes) watch.used[at] = true;
    }

    void reclassify(bool to_secret) {
        const Value &pointer = state.registers[machine.first_argument];
        const Value &count = state.registers[machine.first_argument + 1];
        const uint32_t start = pointer.bits & ~machine.bypass_mask;
        if (pointer.secret || count.secret || !state.memory.holds(start, count.bits)) {
            if (count.bits || count.secret) report(Sink::kStrayAddress);
            return;
        }
        for (uint32_t at = start; at < start + count.bits; at++) {
            const ShadowMemory::Cell byte = state.memory.cell(at);
            state.memory.put(at, byte.bits, to_secret ? 0xff : 0);
            if (to_secret) continue;
            release(report(Sink::kDeclassified), byte.bits & byte.secret, 1);
            const uint8_t flags = byte.secret ? kDeclassified : byte.symbol_flags;
            state.memory.colour(at, {byte.symbol_node, flags}, byte.symbol_byte);
        }
    }

    Symbol symbol_of(const Effect &effect, const Value &a, const Value &b, const Value &result) {
        const Flow flow = effect.flow;
        Symbol symbol = expressions->apply(effect.operation(), a, b, result.bits);
        if (emulating && flow != Flow::kPublic && !evaluate(effect.operation(), 0, 0))
            symbol.flags |= Symbol::kSteered;  // it may be anything
        const bool masks = flow == Flow::kAnd || flow == Flow::kOr || flow == Flow::kMultiply;
        if (result.secret)
            symbol.flags &= uint8_t(~Symbol::kHidesSecret);
        else if (masks && ((a.secret && b.symbol.flags) || (b.secret && a.symbol.flags)))
            symbol.flags |= (a.secret ? b : a).secret ? 0 : Symbol::kHidesSecret;
        return symbol;
    }

    Value execute(const Effect &effect, const Record &record, const Value &a, const Value &b,
                  Loaded &loaded) {
        const Value mixed(record.written_value, a.secret | b.secret ? kAllBits : 0);
        switch (effect.flow) {
            case Flow::kPublic: return Value(record.written_value);
            case Flow::kAdd:
                // GCC for Nios II doubles an index so, which leaves its lowest bit public.
                return effect.a == effect.b ? multiply(a, Value(2)) : add(a, b);
            case Flow::kSubtract: return subtract(a, b);
            case Flow::kMultiply: return multiply(a, b);
            case Flow::kMix: return mixed;
            case Flow::kDivide:
                if (mixed.secret) report(Sink::kDivision);
                return mixed;
            case Flow::kAnd: return bit_and(a, b);
            case Flow::kOr: return bit_or(a, b);
            case Flow::kNor: return bit_not(effect.a == effect.b ? a : bit_or(a, b));
            case Flow::kXor: return bit_xor(a, b);
            case Flow::kShiftLeft: return shift_left(a, b);
            case Flow::kShiftRight: return shift_right(a, b, false);
            case Flow::kShiftSigned: return shift_right(a, b, true);
            case Flow::kRotateLeft: return shift(a, b, rotate_left);
            case Flow::kRotateRight:
                return shift(a, b, [](uint32_t x, unsigned by) { return rotate_left(x, 32 - by); });
            case Flow::kEqual: return compare(effect, record, a, b, equal_is_secret(a, b));
            case Flow::kLess: return compare(effect, record, a, b, less_is_secret(a, b));
            case Flow::kLessSigned:
                return compare(effect, record, a, b, less_is_secret(biased(a), biased(b)));
            case Flow::kLoad:
            case Flow::kLoadSigned: return load(effect, record, loaded);
            case Flow::kStore: store(effect, record); return Value();
            case Flow::kCacheLine:
                if (a.secret) report_address(Sink::kCachedAddress, add(a, b), 1);
                return Value();
            case Flow::kJump: jump(record, a); return Value(record.written_value);
            case Flow::kCustom: return custom(machine.units[effect.immediate], mixed);
            case Flow::kControl:
                if (a.secret) report(Sink::kDevice);
                return Value(record.written_value);
            case Flow::kNamed:
                if (const Named *function = effect.operation().function())
                    return named::follow(*function, a, b, effect.immediate, record.written_value);
                break;
            case Flow::kUnknown: break;
        }
        report(Sink::kUnknownInstruction);
        return mixed;
    }

    void decide(Decision::Kind kind, uint32_t outcome, Symbol symbol, uint32_t difference = 0) {
        if (!in_call) return;
        Decision &decision = decisions.at(kind, state);
        decisions.note(decision, outcome, symbol, int32_t(difference), state, calls, expressions);
        if (!emulating)
            decision.longest_streak = std::max(decision.longest_streak, decision.streak);
    }

    void jump(const Record &record, const Value &target) {
        Symbol symbol = target.symbol;
        if (target.secret) {
            release(report(Sink::kJump), target.bits, secret_bytes(target.secret));
            symbol = {0, kDeclassified};
        }
        if (symbol.flags && (excused() || !target.secret))
            decide(Decision::kJump, target.bits, symbol);
        state.transfer = record.written_register ? State::Transfer::kCall : State::Transfer::kJump;
    }

    Value compare(const Effect &effect, const Record &record, const Value &a, const Value &b,
                  bool secret) {
        if (!effect.branches) return Value(record.written_value & 1, secret);
        const uint32_t taken =
            emulating ? record.written_value : *evaluate(effect.operation(), a.bits, b.bits);
        Symbol symbol = expressions->apply(effect.operation(), a, b, taken);
        if (secret) {
            release(report(Sink::kBranch), taken, secret_bytes(a.secret | b.secret));
            symbol.flags |= kDeclassified;
        }
        // Operands that differ by a public number may both be secret; their difference is not.
        const uint32_t difference = subtract(a, b).secret ? 0 : a.bits - b.bits;
        if (excused() || !secret) decide(Decision::kBranch, taken, symbol, difference);
        return Value();
    }

    Value custom(const Unit &unit, const Value &mixed) {
        const bool secret = mixed.secret || state.unit_holds_a_secret[unit.number];
        state.unit_holds_a_secret[unit.number] = secret && unit.remembers;
        if (secret && unit.unproved_latency)  // no two calls need then agree
            release(report(Sink::kUnit), uint32_t(state.retired), 8);
        return Value(mixed.bits, secret ? kAllBits : 0);
    }

    Event &report_address(Sink sink, const Value &address, uint32_t width) {
        Event &event = report(sink);
        event.varying |= address.secret;
        event.low = std::min(event.low, address.low & ~machine.bypass_mask);
        event.bytes = std::max(event.bytes, address.high - address.low + width);
        return event;
    }

    bool is_cached(const Effect &effect, const Value &address) const {
        return !effect.bypasses && !(address.sure_ones() & machine.bypass_mask);
    }

    struct Access {
        Value address;  // without the bypass bit
        bool cached;
        bool lost;  // the address is secret, and may be anywhere
    };

    Access access(const Effect &effect, const Record &record) {
        const Value &base = state.registers[effect.a];
        Value address = add(base, Value(effect.immediate));
        if (address.bits != record.address) {
            if (address.secret) report(Sink::kMisread);
            address = Value(record.address);
        }
        const bool cached = is_cached(effect, address);
        const Value actual(address.bits & ~machine.bypass_mask);
        if (base.symbol.flags & Symbol::kHidesSecret && !excused())
            decide(Decision::kAddress, 0, base.symbol);
        if (!address.secret) return {actual, cached, false};
        if (base.symbol.flags) decide(Decision::kAddress, 1, {});
        Event &event = report_address(cached ? Sink::kCachedAddress : Sink::kBypassedAddress,
                                      address, effect.width);
        if (excused()) {
            release(event, address.bits & address.secret, secret_bytes(address.secret));
            return {actual, cached, false};
        }
        const Value place = subtract(address, Value(address.bits & machine.bypass_mask));
        if (place.high - place.low > kWidestTable || place.maybe_ones() & (effect.width - 1) ||
            !state.memory.holds(place.low, uint64_t{place.high} - place.low + effect.width)) {
            report(Sink::kStrayAddress);
            return {actual, cached, true};
        }
        return {place, cached, false};
    }

    bool in_random_source(uint32_t address) const {
        return address - machine.random_base < machine.random_bytes;
    }

    // Follows a load or a store through a unit, and returns the secret bits of what a load gets.
    uint32_t transfer(MappedUnit &unit, const Effect &effect, uint32_t address, bool cached) {
        const bool writes = effect.flow == Flow::kStore;
        const uint32_t lane = address % 4, bits = kAllBits >> (32 - 8 * effect.width);
        // A narrow store repeats its data in every lane. A load leaves any data on the bus.
        const uint32_t given =
            writes ? (state.registers[effect.b].secret & bits) * (kAllBits / bits) : kAllBits;
        uint32_t &own_state = state.mapped_units[unit.base];
        if (cached && machine.replay_period) report(Sink::kCachedUnit);
        if (!unit.is_known()) {
            report(Sink::kOpaqueUnit);
            return 0;
        }
        const uint32_t byteenable = ((1u << effect.width) - 1) << lane;
        const MappedUnit::Outcome outcome =
            unit.follow(own_state, {(address - unit.base) / 4, byteenable, given, writes});
        own_state = outcome.state;
        if (outcome.secret_timing) release(report(Sink::kUnitTiming), uint32_t(state.retired), 8);
        if (outcome.reaches_ram) report(Sink::kUnitMaster);
        const uint32_t secret = outcome.secret_bits >> 8 * lane & bits;
        return effect.flow == Flow::kLoadSigned && secret > bits / 2 ? secret | ~bits : secret;
    }

    Value derived(Flow flow, const Value &a, const Value &b) {
        Value result(*evaluate({flow}, a.bits, b.bits));
        result.symbol = expressions->apply({flow}, a, b, result.bits);
        return result;
    }

    // Joins the symbols of some bytes of memory, each of which is one byte of some word's.
    Symbol stored_symbol(uint32_t address, unsigned width) {
        Value joined;
        bool is_word = width == 4, has_node = false;
        uint8_t flags = 0;
        const ShadowMemory::Cell &first = state.memory.cell(address);
        for (unsigned i = 0; i < width; i++) {
            const ShadowMemory::Cell &cell = state.memory.cell(address + i);
            is_word &= cell.symbol_node == first.symbol_node && cell.symbol_byte == i;
            flags |= cell.symbol_flags, has_node |= expressions->has({cell.symbol_node});
        }
        if (!has_node) return {0, flags};
        if (is_word) return {first.symbol_node, flags};
        for (unsigned i = 0; i < width; i++) {
            const ShadowMemory::Cell &cell = state.memory.cell(address + i);
            Value byte(cell.bits);
            byte.symbol = {cell.symbol_node, cell.symbol_flags};
            if (expressions->has(byte.symbol) &&
                (*expressions)[cell.symbol_node].kind != Node::kByte) {
                byte.bits = (*expressions)[cell.symbol_node].bits;
                if (cell.symbol_byte)
                    byte = derived(Flow::kShiftRight, byte, Value(8u * cell.symbol_byte));
                byte = derived(Flow::kAnd, byte, Value(0xff));
            } else if (expressions->has(byte.symbol) && cell.symbol_byte) {
                byte.symbol = {};  // the zeros above an input's byte
            }
            joined = i ? derived(Flow::kOr, joined, derived(Flow::kShiftLeft, byte, Value(8 * i)))
                       : byte;
        }
        return joined.symbol;
    }

    Symbol loaded_symbol(const Effect &effect, uint32_t address, const Value &value) {
        const Value &base = state.registers[effect.a];
        Symbol index = base.symbol;
        if (base.secret && excused()) index.flags |= kDeclassified;
        if (index.flags && !state.memory.cell(address).written) {
            index.node = derived(Flow::kAdd, base, Value(effect.immediate)).symbol.node;
            return expressions->look_up(index, effect.width, value.bits);
        }
        Symbol symbol = stored_symbol(address, effect.width);
        if (index.flags & Symbol::kData) symbol.flags |= kDeclassified;
        return symbol;
    }

    Value load(const Effect &effect, const Record &record, Loaded &loaded) {
        const auto [address, cached, lost] = access(effect, record);
        if (MappedUnit *unit = unit_at(address.bits)) {
            const uint32_t secret = transfer(*unit, effect, address.bits, cached);
            Value value(record.written_value, lost ? kAllBits : secret);
            value.symbol.flags = Symbol::kSteered | Symbol::kInexact;  // as its input may have been
            return value;
        }
        if (!state.memory.holds(address.bits, effect.width)) {
            const bool random =
                in_random_source(address.bits) && (address.bits & ~3u) != machine.random_status;
            Value value(record.written_value, random || lost ? kAllBits : 0);
            value.symbol.flags = emulating ? Symbol::kSteered : 0;
            return value;
        }
        auto &slots = state.return_slots;
        const bool restores = record.written_register == state.link_register;
        if (restores && !slots.empty() && slots.back() == address.bits) slots.pop_back();
        if (cached) check_replay(address, effect.width);
        if (!record.written_register) return Value();
        if (!emulating) state.memory.reconcile(address.bits, effect.width, record.written_value);
        Value value = address.secret ? state.memory.look_up(address, effect.width)
                                     : state.memory.read(address.bits, effect.width);
        const unsigned spare = 32 - 8 * effect.width;
        if (lost) value = Value(value.bits, kAllBits >> spare);
        if (value.secret && in_call) loaded = {address.bits, effect.width};
        value.symbol = loaded_symbol(effect, address.bits, value);
        if (effect.flow == Flow::kLoad || !spare) return value;
        const auto extend = [spare](uint32_t x) { return uint32_t(int32_t(x << spare) >> spare); };
        Value extended(extend(value.bits), extend(value.secret));
        const Value raised = derived(Flow::kShiftLeft, value, Value(spare));
        extended.symbol = derived(Flow::kShiftSigned, raised, Value(spare)).symbol;
        return extended;
    }

    void store(const Effect &effect, const Record &record) {
        const auto [address, cached, lost] = access(effect, record);
        const Value &value = state.registers[effect.b];
        if (MappedUnit *unit = unit_at(address.bits)) {
            transfer(*unit, effect, address.bits, cached);
        } else if (!state.memory.holds(address.bits, effect.width)) {
            if (value.secret && !in_random_source(address.bits)) report(Sink::kDevice);
        } else if (address.secret) {
            state.memory.scatter(address, effect.width, value);
        } else {
            state.memory.write(address.bits, effect.width,
                               lost ? Value(value.bits, kAllBits) : value);
            const bool saves_return = effect.width == 4 && state.stack && !value.secret &&
                                      value.bits == calls.frame(state.stack).returns_to;
            if (saves_return)
                state.return_slots.push_back(address.bits), state.link_register = effect.b;
            if (frame_ && address.bits >= frame_) colour_inputs(address.bits);
        }
        const State::Store recent{address, effect.width, state.pc, state.stack, state.retired};
        if (cached) state.stores[state.retired % State::kRecentStores] = recent;
    }

    // The runner has copied one word into the frame.
    void colour_inputs(uint32_t address) {
        for (uint32_t number = 0; number < expressions->inputs.size(); number++) {
            const Input &input = expressions->inputs[number];
            const uint32_t start = frame_ + input.offset;
            if (!input.bytes && address == start) {
                const uint32_t bits = state.memory.read(address, 4).bits;
                const Symbol word = expressions->variable(number, input.variable, bits);
                for (unsigned i = 0; i < 4; i++) state.memory.colour(address + i, word, i);
            }
            for (uint32_t at = address; at < address + 4; at++) {
                if (at - start >= input.bytes) continue;
                const uint32_t bits = state.memory.cell(at).bits;
                state.memory.colour(
                    at, expressions->variable(number, input.variable + at - start, bits));
            }
        }
    }

    // Some caches repeat a load that closely follows a store to the same bytes of the cache.
    void check_replay(const Value &address, uint32_t width) {
        for (const State::Store &store : state.stores) {
            if (state.retired - store.retired > machine.replay_window) continue;
            if (!address.secret && !store.address.secret) continue;
            if (related(address, store.address)) continue;
            const uint32_t ahead = (store.address.low - address.low) % machine.replay_period;
            const uint32_t behind = (address.low - store.address.low) % machine.replay_period;
            if (ahead >= address.high - address.low + width &&
                behind >= store.address.high - store.address.low + store.width)
                continue;
            if (address.secret)
                report(Sink::kReplay);
            else
                report(Sink::kReplay, store.pc, store.stack);
        }
    }

    std::vector<uint8_t> marks_;  // for each word of the RAM
    Loaded loaded_[32] = {};      // the secret that each register was loaded with, until it is used
    uint32_t frame_ = 0;          // while a call's arguments are expected
};
