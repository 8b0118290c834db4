#include "sweeps/import/python_literal.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "shard_spec/error.h"

namespace sweep {
namespace {

TEST(PythonLiteral, ReadsWhatStrWrites) {
    EXPECT_EQ(dump_json(parse_python_literal(R"({'a': (1,), "b": [-2, 1e-06, None, True], 3: "it's", 'c': 'x\'y'})")),
              R"({"3":"it's","a":[1],"b":[-2,1e-06,null,true],"c":"x'y"})");
}

TEST(PythonLiteral, NamesAnEnumInEitherSpelling) {
    EXPECT_EQ(dump_json(parse_python_literal("[Layout.TILE, <DataType.BFLOAT16: 0>]")),
              R"(["Layout.TILE","DataType.BFLOAT16"])");
}

TEST(PythonLiteral, RefusesWhatIsCutShortOrIsCode) {
    for (const char* text : {"", "[1", "[1 2]", "{'a'}", "'open", "'ends\\", "[,]", "f(1)", "1 + 1", "<A.B"}) {
        EXPECT_THROW(parse_python_literal(text), InputError) << text;
    }
}

TEST(PythonLiteral, NestsExactlyToTheLimit) {
    const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    EXPECT_TRUE(parse_python_literal(nested(kMaxJsonDepth)).is_array());
    EXPECT_THROW(parse_python_literal(nested(kMaxJsonDepth + 1)), InputError);
}

}  // namespace
}  // namespace sweep
