// Vectors, calls and answers as bytes, between processes of one program. Nothing of this is stored.
#pragma once

#include <string>
#include <string_view>

#include "harness/devices/model/order.h"

namespace sweep {

// For Vector, ModelOrder and Account.
template <typename Value>
std::string encode(const Value& value);
// Throws std::out_of_range if the bytes end early.
template <typename Value>
Value decode(std::string_view bytes);

// A frame is a length and that many bytes.
std::string frame(std::string_view bytes);
// Takes the first frame out of `stream`, if all of it has come.
std::optional<std::string> take_frame(std::string& stream);

}  // namespace sweep
