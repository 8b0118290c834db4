// Between a vector and the parameters of one of tt-metal's unary sweeps.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sweeps/vector/vector_json.h"

namespace sweep {

// It remembers what it could not use, for the user to be told once.
class TtMetalTranslator {
public:
    // The op of "eltwise.unary.hardswish.hardswish_sharded"; null if we have none.
    const UnaryOp* find_op(std::string_view module);
    void leave_out(std::string_view module);

    // Values are plain JSON, or Python's str() of them. `defaults` has the op. Throws InputError.
    // Empty for sound parameters that no vector can say, such as shards in DRAM.
    std::optional<Vector> translate(const Json& parameters, const VectorDefaults& defaults);

    std::vector<std::string> remarks() const;

private:
    std::map<std::string, const UnaryOp*, std::less<>> ops_;
    std::set<std::string> modules_left_out_;
    std::set<std::string> parameters_ignored_;
    std::map<std::string, std::int64_t> unsayable_;
    std::int64_t left_out_ = 0;
};

// The name that tt-metal has, or would have, for the sweep of this vector.
std::string tt_metal_module(const Vector& vector);

// As tt-metal's results hold them, before their names are dotted. They cannot say a seed or a stimulus.
Json tt_metal_parameters(const Vector& vector);

}  // namespace sweep
