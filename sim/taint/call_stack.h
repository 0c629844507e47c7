// The calls that led to the current instruction, tail calls included.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

class CallStack {
public:
    // Stacks share their outer frames, so one number names a whole stack. 0 is the empty one.
    struct Frame {
        uint32_t outer, call, returns_to;
    };

    uint32_t current() const { return current_; }
    const Frame &frame(uint32_t stack) const { return frames_[stack]; }

    void call(uint32_t pc) { push(pc, pc + 4); }

    void jump(uint32_t pc, uint32_t target, bool enters_a_function) {
        for (uint32_t at = current_; at; at = frames_[at].outer) {
            if (frames_[at].returns_to != target) continue;
            while (is_tail_call(at)) at = frames_[at].outer;
            current_ = frames_[at].outer;
            return;
        }
        if (!enters_a_function || !current_) return;
        for (uint32_t at = current_; is_tail_call(at); at = frames_[at].outer) {
            if (frames_[at].call != pc) continue;
            current_ = at;  // a loop of tail calls
            return;
        }
        push(pc, frames_[current_].returns_to);
    }

private:
    bool is_tail_call(uint32_t stack) const {
        return stack && frames_[stack].returns_to != frames_[stack].call + 4;
    }

    void push(uint32_t pc, uint32_t returns_to) {
        const auto [entry, added] = numbers_.try_emplace({current_, pc}, uint32_t(frames_.size()));
        if (added) frames_.push_back({current_, pc, returns_to});
        current_ = entry->second;
    }

    std::vector<Frame> frames_{{}};
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> numbers_;
    uint32_t current_ = 0;
};
