// The world outside the PIOs: it sets their inputs at given cycles, and logs their outputs.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

class Pins {
public:
    ~Pins() {
        if (log_) std::fclose(log_);
    }

    void set_at(uint64_t cycle, uint32_t *port, uint32_t value) {
        inputs_.emplace(cycle, Input{port, value});
    }

    void log(const char *path, const char *name, const uint32_t *port) {
        if (!log_) log_ = std::fopen(path, "w");
        if (log_) outputs_.push_back({name, port});
    }

    bool has_inputs_to_come() const { return !inputs_.empty(); }

    void step(uint64_t cycle) {
        for (; has_inputs_to_come() && inputs_.begin()->first <= cycle;
             inputs_.erase(inputs_.begin()))
            *inputs_.begin()->second.port = inputs_.begin()->second.value;
        for (Output &output : outputs_) {
            if (*output.port == output.logged) continue;
            output.logged = *output.port;
            std::fprintf(log_, "%" PRIu64 " %s 0x%x\n", cycle, output.name.c_str(), *output.port);
        }
    }

private:
    struct Input {
        uint32_t *port;
        uint32_t value;
    };
    struct Output {
        std::string name;
        const uint32_t *port;
        int64_t logged = -1;
    };

    std::multimap<uint64_t, Input> inputs_;
    std::vector<Output> outputs_;
    std::FILE *log_ = nullptr;
};
