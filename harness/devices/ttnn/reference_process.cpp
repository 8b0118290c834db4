#include "harness/devices/ttnn/reference_process.h"

#include <fmt/format.h>

#include <cstring>
#include <system_error>

#include <nlohmann/json.hpp>
#include "shard_spec/error.h"

namespace sweep {

ReferenceProcess::ReferenceProcess(const std::string& python) : workspace_(python) {
    try {
        process_ = std::make_unique<Process>(Launch{.program = python,
                                                    .arguments = {workspace_.folder() / "script" / "references.py"},
                                                    .descriptors = {memory_.descriptor()}},
                                             Process::Guardian::kShell);
    } catch (const std::system_error& error) {
        throw InputError(fmt::format("{}; --python must name an interpreter that has ttnn", error.what()));
    }
    if (receive().value("event", Json()) != "references") {
        throw InputError(fmt::format("{} does not run the script that evaluates references", python));
    }
}

Json ReferenceProcess::receive() {
    constexpr double kMostSeconds = 300;
    const Clock::time_point deadline = in_seconds(kMostSeconds);
    std::string& inbox = process_->inbox();
    while (inbox.find('\n') == std::string::npos) {
        if (process_->wait(deadline) != Process::Event::kData) {
            const std::string ending = describe_ending(process_->end());
            const std::string log = std::exchange(process_, nullptr)->log_tail();
            throw InputError(fmt::format("Python {}\n{}", Clock::now() < deadline ? ending : "hung", log));
        }
    }
    const std::string line = inbox.substr(0, inbox.find('\n'));
    inbox.erase(0, line.size() + 1);
    Json answer = parse_json(line);
    if (!answer.is_object() || answer.contains("error")) {
        throw InputError(answer.is_object() ? answer["error"].get<std::string>() : line);
    }
    return answer;
}

Json ReferenceProcess::ask(const Json& request) {
    const std::scoped_lock lock(mutex_);
    if (!process_) {
        throw InputError("Python ended during an earlier call");
    }
    process_->send(dump_json(request) + "\n");
    return receive();
}

void ReferenceProcess::evaluate(Json request, std::span<double> values) {
    const std::scoped_lock lock(mutex_);
    std::byte* shared = memory_.reserve(static_cast<std::int64_t>(values.size_bytes()));
    std::memcpy(shared, values.data(), values.size_bytes());
    request.update({{"ask", "evaluate"}, {"count", values.size()}});
    ask(request);
    std::memcpy(values.data(), shared, values.size_bytes());
}

}  // namespace sweep
