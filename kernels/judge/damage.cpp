#include "kernels/judge/damage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/judge/damage_clues.h"

namespace sweep {
namespace {

using Indices = std::vector<std::int64_t>;

// At most a few thousand of the wrong elements, spread over all of them.
Indices sample_wrong(const MarkedOutput& marked, std::int64_t wrong) {
    constexpr std::int64_t kSampleSize = 2048;
    // Odd, so that it does not keep to a few columns.
    const std::int64_t stride = wrong / kSampleSize | 1;
    Indices sample;
    for (std::int64_t index = 0, to_skip = 0; index < marked.got.elements; ++index) {
        if (marked.marks[index] == MarkedOutput::kWrong && to_skip-- == 0) {
            sample.push_back(index);
            to_skip = stride - 1;
        }
    }
    return sample;
}

bool is_poison(double value, DType dtype) {
    constexpr auto kByte = std::to_integer<std::uint32_t>(kPoisonByte);
    constexpr std::uint32_t kWord = kByte * 0x01010101U;
    // The byte is a block's exponent as well as its elements.
    const double unit = std::ldexp(1.0, static_cast<int>(kByte) - 127);
    if (is_integer(dtype)) {
        return value == kWord >> (32 - record_of(dtype).stored_bits);
    }
    switch (dtype) {
        case DType::kFloat32:
            return value == std::bit_cast<float>(kWord);
        case DType::kBfloat8B:
            return value == unit * kByte / 64;
        case DType::kBfloat4B:
            return value == unit * (kByte >> 4U) / 4 || value == -unit * (kByte & 7U) / 4;
        default:
            return value == from_bfloat16(kWord & 0xFFFFU);
    }
}

bool same_value(double left, double right) {
    return left == right || (std::isnan(left) && std::isnan(right));
}

// What the wrong elements hold, if one phrase says it.
std::optional<Clue> look_at_values(const MarkedOutput& marked, const Indices& sample) {
    const HostTensor& got = marked.got;
    const auto nearly_all = [&](const auto& holds) {
        return std::ranges::count_if(sample, holds) * 20 >= std::ssize(sample) * 19;
    };
    // Nothing else leaves poison, so a part is enough: a second fault may have spoilt what was written.
    const auto is_unwritten = [&](auto index) { return is_poison(got[index], marked.placement.dtype); };
    if (std::ranges::count_if(sample, is_unwritten) * 4 >= std::ssize(sample)) {
        return Clue{"unwritten", "never written"};
    }
    if (sample.size() < 2) {
        return std::nullopt;
    }
    const double middle = got[sample[sample.size() / 2]];
    if (nearly_all([&](auto index) { return same_value(got[index], middle); })) {
        return Clue{"constant", fmt::format("always {:.6g}", middle)};
    }
    if (nearly_all([&](auto index) { return same_value(got[index], marked.input[index]); })) {
        return Clue{"unchanged", "the input comes back unchanged"};
    }
    const double factor = middle / marked.want[sample[sample.size() / 2]];
    if (std::abs(factor - 1) > 0.05 &&
        nearly_all([&](auto index) { return std::abs(got[index] / marked.want[index] / factor - 1) < 0.02; })) {
        return Clue{"scaled", fmt::format("{:.3g} times the right answer", factor)};
    }
    return std::nullopt;
}

// Values that have only moved are far from the answers beside them, and near to the answers once both are sorted.
bool looks_shuffled(const MarkedOutput& marked, const Indices& sample) {
    constexpr std::size_t kFewest = 16;
    std::vector<double> got;
    std::vector<double> want;
    for (const std::int64_t index : sample) {
        // asinh keeps a few huge values from deciding it.
        if (std::isfinite(marked.got[index]) && std::isfinite(marked.want[index])) {
            got.push_back(std::asinh(marked.got[index]));
            want.push_back(std::asinh(marked.want[index]));
        }
    }
    const auto distance = [&] {
        double sum = 0;
        for (std::size_t at = 0; at < got.size(); ++at) {
            sum += std::abs(got[at] - want[at]);
        }
        return sum;
    };
    const double in_place = distance();
    std::ranges::sort(got);
    std::ranges::sort(want);
    return got.size() >= kFewest && distance() * 3 < in_place;
}

bool holds_one_value(const HostTensor& tensor) {
    for (std::int64_t index = 1; index < tensor.elements; ++index) {
        if (!same_value(tensor[index], tensor[0])) {
            return false;
        }
    }
    return true;
}

std::vector<Core> cores_holding(const Placement& placement, const Indices& shards) {
    const std::vector<Core> all = placement.shard_cores();
    std::vector<Core> cores;
    for (const std::int64_t shard : shards) {
        if (shard < std::ssize(all)) {
            cores.push_back(all[shard]);
        }
    }
    return cores;
}

}  // namespace

Damage describe_damage(const MarkedOutput& marked) {
    const std::int64_t wrong = std::ranges::count(marked.marks, MarkedOutput::kWrong);
    const Indices sample = sample_wrong(marked, wrong);
    const std::optional<Clue> values = look_at_values(marked, sample);
    const PlaceClues places = look_at_places(marked);
    const InputClues inputs = look_at_inputs(marked);

    const auto damage = [&](const Clue& clue, std::vector<Interval> intervals = {}) {
        return Damage{clue.pattern, clue.words, cores_holding(marked.placement, places.wrong_shards), inputs.classes,
                      std::move(intervals)};
    };
    const auto with_values = [&](const Clue& clue) {
        return Clue{clue.pattern, values ? fmt::format("{}: {}", clue.words, values->words) : clue.words};
    };

    if (values && values->pattern == "unwritten") {
        const bool most = wrong * 2 > marked.got.elements;
        const std::string elsewhere = most ? "the output" : "part of the output";
        return damage(with_values({"unwritten", places.region ? places.region->words : elsewhere}));
    }
    if (!values && looks_shuffled(marked, sample)) {
        const auto moves = trace_shards(marked, places.wrong_shards);
        return damage({"misplaced", "right values in wrong places" + (moves ? ": " + *moves : "")});
    }
    const bool by_class = inputs.clue && inputs.clue->pattern == "input-class";
    if (places.region && !inputs.exhaustive && !by_class) {
        return damage(with_values(*places.region));
    }
    if (!by_class && wrong > 1 && holds_one_value(marked.got)) {
        return damage({"constant", fmt::format("the whole output is {:.6g}", marked.got[0])},
                      inputs.exhaustive ? inputs.intervals : std::vector<Interval>{});
    }
    if (inputs.clue) {
        return damage(with_values(*inputs.clue), inputs.intervals);
    }
    const Clue rest = wrong * 2 > marked.got.elements ? Clue{"everywhere", "all over the tensor"}
                                                      : Clue{"scattered", "scattered elements"};
    return damage(with_values({values ? values->pattern : rest.pattern, rest.words}));
}

}  // namespace sweep
