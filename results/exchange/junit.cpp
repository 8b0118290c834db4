#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "results/exchange/export.h"
#include "results/reports/rates.h"
#include "results/store/call_sites_json.h"
#include "sweeps/import/call_sites.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// GitLab refuses a file of 30 MB. What is left over is for the suites, and the cases that stand for many.
constexpr std::int64_t kMostCaseBytes = 28'000'000;
// Kept for messages, however many cases there are.
constexpr std::int64_t kLeastDetailBytes = 1'000'000;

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
    if (result.unstable && result.status == Status::kPass) {
        return "unstable: it failed, and then passed in a fresh worker";
    }
    if (!result.expected.empty()) {
        return fmt::format("expected failure ({}): {}", result.expected, summary);
    }
    if (!has_verdict(result.status) || summary.empty()) {
        const std::string_view why = result.not_run_cause ? name_of(*result.not_run_cause) : result.rule;
        return fmt::format("{}{}{}{}{}", name_of(result.status), why.empty() ? "" : " ", why,
                           summary.empty() ? "" : ": ", summary);
    }
    return summary;
}

struct Case {
    std::string op{};
    std::string dtype{};
    std::string name{};
    std::string_view element{};
    // The status, or "unstable".
    std::string_view type{};
    std::int64_t time_us = 0;
    // Its place among its op's cases with the same element, so that each op gets its share of the room.
    std::int64_t rank = 0;
    // The details, which are left out when there is no room.
    std::string message{};
    std::string body{};

    bool is_red() const { return element == "failure" || element == "error"; }
};

// At least its length in XML.
std::int64_t escaped_bytes(std::string_view text) {
    return std::ssize(text) + 5 * std::ranges::count_if(text, [](unsigned char letter) {
                                  return letter < ' ' || letter == '&' || letter == '<' || letter == '>' ||
                                         letter == '"';
                              });
}

std::int64_t bare_bytes(const Case& test, std::int64_t device_bytes) {
    constexpr std::string_view kCase = "<testcase classname='.' name='' time='0.000' />\n";
    constexpr std::string_view kOutcome = "< type='' />\n</testcase>\n";
    return std::ssize(kCase) + device_bytes + std::ssize(test.op) + escaped_bytes(test.name) +
           (test.element.empty() ? 0 : std::ssize(kOutcome) + std::ssize(test.element) + std::ssize(test.type));
}

std::int64_t detail_bytes(const Case& test) {
    constexpr std::string_view kMarkup = " message=''</failure>";
    return test.element.empty() ? 0 : std::ssize(kMarkup) + escaped_bytes(test.message) + escaped_bytes(test.body);
}

Case make_case(const Export& job, const StoredResult& stored) {
    const Result& result = stored.result;
    const Vector vector = parse_vector_text(stored.vector.json);
    Case test{.op = stored.op,
              .dtype = std::string(name_of(vector.dtype)),
              .name = fmt::format("{} {}", stored.vector.id, describe(vector)),
              .element = element_of(result),
              .type = result.unstable ? "unstable" : name_of(result.status),
              .time_us = result.upload_us.value_or(0) + result.op_us.value_or(0) + result.download_us.value_or(0)};
    if (!test.element.empty()) {
        test.message = valid_text(summary_of(result));
    }
    if (result.is_red()) {
        const std::string sites = name_call_sites(call_sites_of(result));
        test.body = valid_text(fmt::format("{}{}\nrerun: {}",
                                           result.status == Status::kPass ? result.first_attempt : result.message,
                                           sites.empty() ? "" : "\ncalled at: " + sites,
                                           rerun_line(job.run, stored.vector.id, job.database.getFilename())));
    }
    return test;
}

// Leaves out details until the cases fit, those of red ones last. If that is not enough, cases that ended alike become
// one. Returns whether anything was left out.
bool fit(std::vector<Case>& cases, std::int64_t device_bytes) {
    std::vector<Case*> by_need;
    by_need.reserve(cases.size());
    for (Case& test : cases) {
        by_need.push_back(&test);
    }
    std::ranges::stable_sort(by_need, {}, [](const Case* test) { return std::pair(!test->is_red(), test->rank); });
    std::int64_t room = kMostCaseBytes;
    std::size_t kept = 0;
    for (; kept < by_need.size() && room > kLeastDetailBytes; ++kept) {
        room -= bare_bytes(*by_need[kept], device_bytes);
    }
    bool shortened = kept < by_need.size();
    for (Case* test : std::span(by_need).first(kept)) {
        if (const std::int64_t bytes = detail_bytes(*test); bytes <= room) {
            room -= bytes;
        } else {
            test->message = test->body = "";
            shortened = true;
        }
    }
    std::map<std::tuple<std::string, std::string, std::string_view, std::string_view>, std::vector<Case*>> alike;
    for (Case* test : std::span(by_need).subspan(kept)) {
        alike[{test->op, test->dtype, test->element, test->type}].push_back(test);
    }
    for (const auto& [key, tests] : alike) {
        Case& first = *tests.front();
        for (Case* other : std::span(tests).subspan(1)) {
            first.time_us += other->time_us;
            other->name.clear();
        }
        first.name = fmt::format("{} more {} vectors: {}", with_commas(std::ssize(tests)), first.dtype, first.type);
        first.message = first.body = "";
    }
    std::erase_if(cases, [](const Case& test) { return test.name.empty(); });
    return shortened;
}

void add_case(pugi::xml_node suite, const Case& test, const Run& run) {
    pugi::xml_node node = suite.append_child("testcase");
    set(node, "classname", fmt::format("{}.{}", run.device, test.op));
    set(node, "name", test.name);
    set(node, "time", Totals::seconds(test.time_us));
    if (test.element.empty()) {
        return;
    }
    pugi::xml_node outcome = node.append_child(std::string(test.element).c_str());
    if (!test.message.empty()) {
        set(outcome, "message", test.message);
    }
    if (test.is_red()) {
        set(outcome, "type", test.type);
    }
    if (!test.body.empty()) {
        outcome.text() = test.body.c_str();
    }
}

struct Suite {
    UnjudgedTally unjudged{};
    Counts counts{};
    std::map<std::string_view, std::int64_t> next_rank{};
    pugi::xml_node node{};
    Totals totals{};
};

void start_suite(pugi::xml_node root, const std::string& op, Suite& suite, const Run& run, bool shortened) {
    suite.node = root.append_child("testsuite");
    set(suite.node, "name", op);
    set(suite.node, "timestamp", run.started_at.substr(0, run.started_at.find('Z')));
    pugi::xml_node properties = suite.node.append_child("properties");
    const auto add = [&](std::string_view name, std::string_view value) {
        pugi::xml_node property = properties.append_child("property");
        set(property, "name", name);
        set(property, "value", value);
    };
    add("device", describe_device(run));
    add("state", name_of(run.state));
    add("judged",
        fmt::format("{} of {}", suite.counts.judged(), suite.counts.judged() + suite.counts.of(Status::kNotRun)));
    for (const Unjudged& group : suite.unjudged.groups()) {
        add("unjudged " + group.name, describe(group));
    }
    if (shortened) {
        add("shortened", "some details are left out to keep the file under 30 MB; `sweep show ID` has them");
    }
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
    std::vector<Case> cases;
    std::map<std::string, Suite> suites;
    job.for_each([&](const StoredResult& stored) {
        Case& test = cases.emplace_back(make_case(job, stored));
        Suite& suite = suites[stored.op];
        test.rank = suite.next_rank[test.element]++;
        suite.counts.add(stored.result);
        suite.unjudged.add(test.op, test.dtype, stored.result);
    });
    const bool shortened = fit(cases, escaped_bytes(valid_text(job.run.device)));
    Totals all;
    for (const Case& test : cases) {
        Suite& suite = suites.at(test.op);
        if (suite.node.empty()) {
            start_suite(root, test.op, suite, job.run, shortened);
        }
        add_case(suite.node, test, job.run);
        for (Totals* totals : {&all, &suite.totals}) {
            ++totals->tests;
            ++totals->by_element[test.element];
            totals->time_us += test.time_us;
        }
    }
    for (auto& [op, suite] : suites) {
        suite.totals.write_to(suite.node);
    }
    all.write_to(root);
    Printer printer(job);
    document.save(printer, "");
}

}  // namespace sweep
