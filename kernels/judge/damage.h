// What a wrong output looks like.
#pragma once

#include <string>
#include <vector>

#include "kernels/formats/host_tensor.h"
#include "kernels/ops/op.h"
#include "shard_spec/placement.h"

namespace sweep {

// What the output's memory is filled with before the op. It reads as about 1e36, or in a block float about 0.1.
constexpr std::byte kPoisonByte{0x7B};

struct MarkedOutput {
    // Of the output.
    const Placement& placement;
    HostTensor input;
    HostTensor got;
    // The reference, as float32 (int32 for int32).
    HostTensor want;
    // One for each element: kRight, kWrong or kUnjudged.
    const std::vector<std::uint8_t>& marks;

    static constexpr std::uint8_t kRight = 0;
    static constexpr std::uint8_t kWrong = 1;
    static constexpr std::uint8_t kUnjudged = 2;
};

struct Damage {
    // A stable name for the look of it: "misplaced", "whole-shards", "input-interval", ...
    std::string pattern;
    // The same as a phrase, with its numbers.
    std::string words;
    // The cores that hold a wrong element.
    std::vector<Core> cores;
    // Of the inputs that gave wrong elements: "nan", "+inf", "-inf", "-0", "+0", "subnormal", "normal".
    std::vector<std::string> classes;
    // Stretches of normal inputs that gave wrong elements, where the damage follows the input.
    std::vector<Interval> intervals;
};

// As `Damage::classes` names it.
std::string_view input_class_name(float value);

// At least one element is wrong.
Damage describe_damage(const MarkedOutput& marked);

}  // namespace sweep
