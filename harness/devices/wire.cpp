#include "harness/devices/wire.h"

#include <cstring>
#include <stdexcept>

#include <algorithm>
#include "kernels/ops/own_ops.h"
#include "sweeps/vector/scalar_json.h"

namespace sweep {
namespace {

using Length = std::uint32_t;

// One description of each type serves both directions: an archive copies bytes out of a value, or into it.
struct Writer {
    static constexpr bool kReads = false;
    std::string bytes;

    void copy(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }
};

struct Reader {
    static constexpr bool kReads = true;
    std::string_view bytes;

    void copy(void* data, std::size_t size) {
        if (size > bytes.size()) {
            throw std::out_of_range("a worker's message ends early");
        }
        bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size));
    }
};

template <typename Archive, typename Value>
void transfer(Archive& archive, Value& value) {
    using Plain = std::remove_const_t<Value>;
    const auto each = [&](auto&... parts) { (transfer(archive, parts), ...); };
    if constexpr (std::is_same_v<Plain, ModelOrder>) {
        each(value.vector, value.terms);
    } else if constexpr (std::is_same_v<Plain, Account>) {
        auto& [ending, stage, message, mismatch, trespass, cores, failed_check, watcher, adjacent, poisoned, costs] =
            value;
        each(ending, stage, message, mismatch, trespass, cores, failed_check, watcher, adjacent, poisoned, costs);
    } else if constexpr (std::is_same_v<Plain, Vector>) {
        auto op = static_cast<std::uint32_t>(Archive::kReads ? 0 : number_of(*value.op));
        each(op);
        std::apply(each, fields_of(value));
        if constexpr (Archive::kReads) {
            value.op = &op_numbered(op);
        }
        // The place of a stored value means nothing to another process.
        for (std::size_t slot = 0; slot < value.op->scalars.size(); ++slot) {
            const ScalarSpec& spec = value.op->scalars[slot];
            if (spec.is_stored() && !std::isnan(value.params.at(slot))) {
                std::string json = Archive::kReads ? "" : scalar_json(value.params.at(slot), spec);
                each(json);
                if constexpr (Archive::kReads) {
                    value.params.at(slot) = parse_scalar_text(json, spec);
                }
            }
        }
    } else if constexpr (std::is_same_v<Plain, Memory>) {
        each(value.buffer, value.sharding);
    } else if constexpr (std::is_same_v<Plain, Sharding>) {
        each(value.strategy, value.orientation, value.hw_as_shard_shape, value.tile_layout, value.grid,
             value.shard_shape, value.nd_shard_shape);
    } else if constexpr (std::is_same_v<Plain, Grid>) {
        each(value.ranges);
    } else if constexpr (std::is_same_v<Plain, Shape>) {
        each(value.dims);
    } else if constexpr (requires { value.has_value(); }) {
        bool present = value.has_value();
        each(present);
        if constexpr (Archive::kReads) {
            value.reset();
            if (present) {
                value.emplace();
            }
        }
        if (present) {
            each(*value);
        }
    } else if constexpr (requires { value.capacity(); }) {
        auto length = static_cast<Length>(value.size());
        each(length);
        if constexpr (Archive::kReads) {
            value.resize(length);
        }
        if constexpr (std::is_trivially_copyable_v<typename Plain::value_type>) {
            archive.copy(value.data(), length * sizeof(value[0]));
        } else {
            std::ranges::for_each(value, each);
        }
    } else {
        static_assert(std::is_trivially_copyable_v<Plain>);
        archive.copy(&value, sizeof value);
    }
}

}  // namespace

template <typename Value>
std::string encode(const Value& value) {
    thread_local Writer writer;
    writer.bytes.clear();
    transfer(writer, value);
    return writer.bytes;  // A copy has no spare capacity, which matters for a million of them.
}

template <typename Value>
Value decode(std::string_view bytes) {
    Reader reader{bytes};
    Value value;
    transfer(reader, value);
    return value;
}

template std::string encode(const Vector&);
template std::string encode(const ModelOrder&);
template std::string encode(const Account&);
template Vector decode(std::string_view);
template ModelOrder decode(std::string_view);
template Account decode(std::string_view);

std::string frame(std::string_view bytes) {
    const auto length = static_cast<Length>(bytes.size());
    return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

std::optional<std::string> take_frame(std::string& stream) {
    Length length = 0;
    if (stream.copy(reinterpret_cast<char*>(&length), sizeof length) < sizeof length ||
        stream.size() - sizeof length < length) {
        return std::nullopt;
    }
    std::string bytes = stream.substr(sizeof length, length);
    stream.erase(0, sizeof length + length);
    return bytes;
}

}  // namespace sweep
