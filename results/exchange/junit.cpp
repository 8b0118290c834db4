#include <fmt/format.h>

#include <map>
#include <pugixml.hpp>

#include "results/exchange/export.h"
#include "sweeps/vector_json.h"

namespace sweep {
namespace {

void set(pugi::xml_node node, const char* name, std::string_view value) {
    node.append_attribute(name) = valid_text(value).c_str();
}

struct Totals {
    std::map<std::string_view, std::int64_t> by_element{};
    std::int64_t tests = 0;
    std::int64_t time_us = 0;

    void write_to(pugi::xml_node node) {
        node.append_attribute("tests") = tests;
        node.append_attribute("failures") = by_element["failure"];
        node.append_attribute("errors") = by_element["error"];
        node.append_attribute("skipped") = by_element["skipped"];
        set(node, "time", seconds(time_us));
    }

    static std::string seconds(std::int64_t us) { return fmt::format("{:.3f}", static_cast<double>(us) / 1e6); }
};

// Empty for a plain pass. Exactly what turns a run red is a failure or an error.
const char* element_of(const Result& result) {
    if (result.is_red()) {
        return result.status == Status::kFail || result.status == Status::kPass ? "failure" : "error";
    }
    return result.status == Status::kPass ? "" : "skipped";
}

std::string summary_of(const Result& result) {
    std::string summary = result.message.substr(0, result.message.find('\n'));
    if (result.unstable) {
        return "unstable: it failed, and then passed in a fresh worker";
    }
    if (!result.expected.empty()) {
        return fmt::format("expected failure ({}): {}", result.expected, summary);
    }
    if (!has_verdict(result.status) || summary.empty()) {
        return fmt::format("{}{}{}{}{}", name_of(result.status), result.rule.empty() ? "" : " ", result.rule,
                           summary.empty() ? "" : ": ", summary);
    }
    return summary;
}

pugi::xml_node add_suite(pugi::xml_node root, const std::string& op, const Run& run) {
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", op);
    set(suite, "timestamp", run.started_at.substr(0, run.started_at.find('Z')));
    pugi::xml_node property = suite.append_child("properties").append_child("property");
    set(property, "name", "device");
    set(property, "value", describe_device(run));
    return suite;
}

class Printer : public pugi::xml_writer {
public:
    explicit Printer(const Export& job) : job_(job) {}
    void write(const void* data, std::size_t size) override { job_.print({static_cast<const char*>(data), size}); }

private:
    const Export& job_;
};

}  // namespace

void write_junit(const Export& job) {
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("testsuites");
    set(root, "name", "sweep on " + describe_device(job.run));
    Totals all;
    std::map<std::string, std::pair<pugi::xml_node, Totals>> suites;
    job.for_each([&](const StoredResult& stored) {
        const Result& result = stored.result;
        auto& [suite, totals] = suites[stored.op];
        suite = suite.empty() ? add_suite(root, stored.op, job.run) : suite;
        const std::int64_t time_us =
            result.upload_us.value_or(0) + result.op_us.value_or(0) + result.download_us.value_or(0);
        pugi::xml_node test = suite.append_child("testcase");
        set(test, "classname", fmt::format("{}.{}", job.run.device, stored.op));
        set(test, "name", fmt::format("{} {}", stored.vector.id, describe(parse_vector_text(stored.vector.json))));
        set(test, "time", Totals::seconds(time_us));
        const char* element = element_of(result);
        if (*element != '\0') {
            pugi::xml_node outcome = test.append_child(element);
            set(outcome, "message", summary_of(result));
            if (result.is_red()) {
                set(outcome, "type", result.unstable ? "unstable" : name_of(result.status));
                outcome.text() =
                    valid_text(fmt::format("{}\nrerun: {}", result.unstable ? result.first_attempt : result.message,
                                           rerun_line(job.run, stored.vector.id, job.database.getFilename())))
                        .c_str();
            }
        }
        for (Totals* counts : {&all, &totals}) {
            ++counts->tests;
            ++counts->by_element[element];
            counts->time_us += time_us;
        }
    });
    for (auto& [op, suite] : suites) {
        suite.second.write_to(suite.first);
    }
    all.write_to(root);
    Printer printer(job);
    document.save(printer, "  ");
}

}  // namespace sweep
