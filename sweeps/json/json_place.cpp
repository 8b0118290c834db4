#include "sweeps/json/json_place.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vector>

namespace sweep {
namespace {

// Walks the parsed tree in step with the text, and stops the parser at the value that is sought.
class Finder final : public nlohmann::json_sax<Json> {
public:
    Finder(const Json* sought, const Json& root) : sought_(sought), next_(&root) {}

    bool null() override { return scalar(); }
    bool boolean(bool /*value*/) override { return scalar(); }
    bool number_integer(number_integer_t /*value*/) override { return scalar(); }
    bool number_unsigned(number_unsigned_t /*value*/) override { return scalar(); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return scalar(); }
    bool string(string_t& /*value*/) override { return scalar(); }
    bool binary(binary_t& /*value*/) override { return scalar(); }
    bool start_object(std::size_t /*size*/) override { return enter(); }
    bool start_array(std::size_t /*size*/) override { return enter(); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*why*/) override {
        return false;
    }

    bool key(string_t& name) override {
        next_ = &open_.back().container->at(name);
        return next_ != sought_;
    }

private:
    struct Level {
        const Json* container;
        std::size_t items = 0;
    };

    const Json* take() {
        const bool in_list = !open_.empty() && open_.back().container->is_array();
        return in_list ? &open_.back().container->at(open_.back().items++) : next_;
    }

    bool scalar() { return take() != sought_; }

    bool enter() {
        open_.push_back({take()});
        return open_.back().container != sought_;
    }

    bool leave() {
        open_.pop_back();
        return true;
    }

    const Json* sought_;
    const Json* next_;
    std::vector<Level> open_;
};

}  // namespace

std::optional<std::int64_t> line_of(const Json* value, const Json& root, std::string_view text) {
    std::istringstream stream{std::string(text)};
    Finder finder(value, root);
    if (Json::sax_parse(stream, &finder)) {
        return std::nullopt;
    }
    // The last byte read may be the line end that closed a number.
    const std::streamoff read = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    return 1 + std::ranges::count(text.substr(0, read - 1), '\n');
}

}  // namespace sweep
