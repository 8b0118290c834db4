#include "shard_spec/tensor.h"

#include <fmt/format.h>

#include "shard_spec/error.h"

namespace sweep {

std::int64_t Shape::batches() const {
    std::int64_t product = 1;
    for (std::size_t i = 0; i + 2 < dims.size(); ++i) {
        product *= dims[i];
    }
    return product;
}

std::vector<std::int64_t> Shape::coordinates(std::int64_t index) const {
    std::vector<std::int64_t> result(dims.size());
    for (std::size_t i = dims.size(); i-- > 0;) {
        result[i] = index % dims[i];
        index /= dims[i];
    }
    return result;
}

void check_limits(const Shape& shape) {
    if (shape.dims.size() > Shape::kMaxRank) {
        throw InputError(fmt::format("shape has {} dimensions; the limit is {}", shape.rank(), Shape::kMaxRank));
    }
    std::int64_t padded = 1;
    for (std::size_t i = 0; i < shape.dims.size(); ++i) {
        const std::int64_t dim = shape.dims[i];
        if (dim < 0) {
            throw InputError(
                fmt::format("shape {} has a dimension of {}; each must be 0 or more", to_string(shape), dim));
        }
        if (dim > 0 && dim <= Shape::kMaxElements) {
            padded *= i + 2 >= shape.dims.size() ? round_up(dim, kTileSide) : dim;
        }
        if (dim > Shape::kMaxElements || padded > Shape::kMaxElements) {
            throw InputError(fmt::format("shape {} is too large: its dimensions, padded to tiles, exceed {} elements",
                                         to_string(shape), Shape::kMaxElements));
        }
    }
}

std::string to_string(const Shape& shape) {
    return fmt::format("[{}]", fmt::join(shape.dims, ","));
}

}  // namespace sweep
