// Facts and the fields of a result as parameters and columns of SQL statements.
#pragma once

#include <type_traits>

#include "results/store/database.h"
#include "results/store/result.h"
#include "sweeps/vector/facts.h"

namespace sweep {

template <typename Value>
void bind_value(SQLite::Statement& statement, int index, const Value& value) {
    if constexpr (std::is_same_v<Value, FactValue>) {
        std::visit([&](const auto& held) { bind_value(statement, index, held); }, value);
    } else if constexpr (std::is_same_v<Value, std::monostate>) {
        statement.bind(index);
    } else if constexpr (std::is_enum_v<Value>) {
        statement.bindNoCopy(index, name_of(value).data());
    } else if constexpr (requires { value.has_value(); }) {
        value ? bind_value(statement, index, *value) : statement.bind(index);
    } else if constexpr (std::is_same_v<Value, std::string>) {
        value.empty() ? statement.bind(index) : statement.bind(index, value);
    } else {
        statement.bind(index, value);
    }
}

template <typename Value>
void read_value(const SQLite::Column& column, Value& value) {
    if constexpr (requires { value.has_value(); }) {
        value.reset();
        if (!column.isNull()) {
            read_value(column, value.emplace());
        }
    } else if constexpr (std::is_enum_v<Value>) {
        value = parse_name<Value>(column.getName(), column.getText());
    } else if constexpr (std::is_same_v<Value, std::string>) {
        value = column.getString();
    } else if constexpr (std::is_same_v<Value, double>) {
        value = column.getDouble();
    } else {
        value = static_cast<Value>(column.getInt64());
    }
}

// Binds the values in order, runs the statement, and leaves it ready for more.
template <typename... Values>
void execute_with(SQLite::Statement& statement, const Values&... values) {
    int index = 0;
    (bind_value(statement, ++index, values), ...);
    statement.exec();
    statement.reset();
}

// Reads the row's columns, from the first, into `values`.
template <typename... Values>
void read_row(SQLite::Statement& row, Values&... values) {
    int index = 0;
    (read_value(row.getColumn(index++), values), ...);
}

}  // namespace sweep
