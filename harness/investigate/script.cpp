#include "harness/investigate/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/devices/ttnn/request.h"
#include "harness/devices/ttnn/workspace.h"
#include "harness/investigate/python_calls.h"
#include "harness/investigate/script_values.h"
#include "harness/trial/twins.h"
#include "results/reports/wording.h"
#include "results/store/damage_json.h"

namespace sweep {
namespace {

// {0} is the worker's own code for a simulator, and {1} a string.
constexpr std::string_view kImports = R"(
import atexit
import faulthandler
import importlib.util
import math
import shutil
import tempfile
{0}

def choose_simulator(usual):
    """The file after --simulator, or else that of $SWEEP_SIMULATOR, or else the usual one if it is there."""
    words = [part for word in sys.argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    given = words[words.index("--simulator") + 1] if "--simulator" in words else os.environ.get("SWEEP_SIMULATOR")
    if library := given or (os.path.isfile(usual) and usual):
        folder = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, folder)
        use_simulator(Path(library), Path(importlib.util.find_spec("ttnn").origin).parent, Path(folder))


choose_simulator({1})

import torch
import ttnn
)";

constexpr std::string_view kTestFunctions = R"(

def setup_module():
    global device
    device = ttnn.open_device(device_id=0)
    if hasattr(device, "enable_program_cache"):
        device.enable_program_cache()
    # A hang ends the process with a traceback. pytest has replaced sys.stderr, so it goes to the descriptor.
    faulthandler.dump_traceback_later(600, exit=True, file=2)


def teardown_module():
    ttnn.close_device(device)
    faulthandler.cancel_dump_traceback_later()


def load(name, shape, dtype):
    """The input, and the least and the greatest right value of each output element."""
    data = bytearray((Path(__file__).parent / name).read_bytes())
    split = len(data) - 16 * math.prod(shape)
    low, high = torch.frombuffer(data[split:], dtype=torch.float64).reshape([2, *shape])
    return torch.frombuffer(data[:split], dtype=dtype).reshape(shape), low, high
)";

constexpr std::string_view kReadFunction = R"(

def read(tensor):
    """PyTorch may hold an unsigned integer's bits in a signed type."""
    values = ttnn.to_torch(tensor).double()
    span = {ttnn.uint16: 2**16, ttnn.uint32: 2**32}.get(tensor.dtype)
    return values % span if span else values
)";

constexpr std::string_view kCheckFunction = R"(

def check(tensor, low, high):
    got = read(tensor)
    assert list(got.shape) == (list(low.shape) or list(got.shape))
    got = got.reshape(low.shape)
    unjudged = (low == -math.inf) & (high == math.inf)
    right = ((got >= low) & (got <= high)) | (got.isnan() & low.isnan()) | unjudged
    if not right.all():
        at = tuple((~right).nonzero()[0].tolist())
        raise AssertionError(
            f"{int((~right).sum()):,} of {right.numel():,} wrong; the first is at {list(at)}: "
            f"got {got[at]:.9g}, want {low[at]:.9g} to {high[at]:.9g}"
        )
)";

constexpr std::string_view kMain = R"(

if __name__ == "__main__":
    setup_module()
    try:
        {}()
    finally:
        teardown_module()
)";

// L1 is handed out in order, so a hole that fits the output lies between the two.
constexpr std::string_view kGuardsBefore = R"(# Two tensors with a hole between them, which the output then takes.
pattern = torch.full(values.shape, 64, dtype={2})
before, hole, after = (
    ttnn.from_torch(pattern, {0})
    for _ in range(3)
)
ttnn.deallocate(hole)
)";

constexpr std::string_view kGuardsAfter = R"(for guard in (before, after):
    assert (ttnn.to_torch(guard) == 64).all(), "the op wrote outside its output"
)";

// {1} is how many tensors an op may take before its output.
constexpr std::string_view kPoison =
    R"(# Freed memory keeps its data, so an op that writes nothing could pass on an earlier answer.
poison = torch.full(values.shape, 123, dtype={2})
for poisoned in [ttnn.from_torch(poison, {0}) for _ in range({1})]:
    ttnn.deallocate(poisoned)
)";

// "experimental.gate" is "experimental_gate".
std::string python_word(const UnaryOp& op) {
    std::string word(op.name);
    std::ranges::replace(word, '.', '_');
    return word;
}

// A path may hold any bytes, and the file only ASCII.
std::string python_path(std::string_view path) {
    std::string bytes;
    for (const unsigned char byte : path) {
        const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        bytes += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
    }
    return fmt::format("os.fsdecode(b\"{}\")", bytes);
}

// One thing that a script checks, as statements.
struct ScriptTest {
    std::string name;
    std::string body;
};

// What shows the subject's failure. A vector that no run has taken gets every check.
class TestWriter {
public:
    TestWriter(const Subject& subject, ScriptValues values)
        : subject_(subject),
          vector_(subject.vector),
          result_(subject.result.value_or(Result{})),
          values_(std::move(values)),
          release_(release_for(subject.run.runtime)) {}

    std::vector<ScriptTest> tests() const {
        const bool unknown = !subject_.result;
        const bool is_wrong = result_.status == Status::kFail;
        const bool in_transfer = is_failure(result_.status) && result_.stage.value_or(Stage::kOp) != Stage::kOp;
        const std::string pattern = parse_damage(result_.damage).value_or(Damage{}).pattern;
        // Only where the run saw no wrong output: the extra transfers could fail in a way of their own.
        const bool guarded = is_wrong && !in_transfer && has_room_for(3) &&
                             (pattern == kTrespassPattern || (pattern.empty() && result_.wrong.value_or(0) == 0));
        const bool poisoned = !guarded && !in_transfer && (is_wrong || !is_failure(result_.status));
        std::string body = call_and_check(guarded ? kGuardsBefore : poisoned ? kPoison : "");
        body += guarded ? kGuardsAfter : "";
        if (pattern == kInputChangedPattern) {
            body += "# The op must leave its input as it was.\n" + check_input(vector_.tensor());
        }
        if (poisoned && !vector_.op->has_reference()) {
            body += "assert not (read(output) == 123).all(), \"the op wrote nothing\"\n";
        }
        if (vector_.op->has_reference() ? !is_plain(vector_) && (unknown || (is_wrong && twin_tells()))
                                        : unknown || is_wrong) {
            const Vector twin = twin_of(vector_);
            body += "# The same call on a plain tensor must give the same bits.\nplaced = output\n" +
                    python_upload(twin) + python_call(twin) + "want = read(output)\ncheck(placed, want, want)\n";
        }
        const std::string op = python_word(*vector_.op);
        std::vector<ScriptTest> all{{op, body}};
        if (unknown && has_room_for(3)) {
            all.push_back({op + "_stays_in_bounds", call_and_check(kGuardsBefore) + std::string(kGuardsAfter)});
        }
        if (unknown || (in_transfer && is_wrong)) {
            all.push_back({"upload_and_download_alone", round_trips()});
        }
        return all;
    }

private:
    bool twin_tells() const { return result_.blame == Blame::kPlacement || values_.checking.empty(); }

    // For the input, and so many tensors like the output.
    bool has_room_for(std::int64_t outputs) const {
        const Chip& chip = chip_of(subject_.run);
        return vector_.input_placement().l1_bytes(chip) + outputs * vector_.output_placement().l1_bytes(chip) <=
               release_.limits(chip).usable_l1_bytes();
    }

    // `preparation` comes just before the op.
    std::string call_and_check(std::string_view preparation) const {
        const std::int64_t spares = describe_call(vector_, Work::kOp, release_).at("poison").at("spares");
        // The runtime adds the two-dimensional form of an ND spec that has one.
        const std::string_view part = vector_.output_placement().is_nd() ? ".nd_shard_spec" : "";
        return values_.making + python_upload(vector_) +
               fmt::format(fmt::runtime(preparation), python_output_arguments(vector_),
                           has_room_for(1 + spares) ? 1 + spares : 1, python_host_dtype(vector_.result_dtype())) +
               python_call(vector_) +
               fmt::format(
                   "assert output.dtype == ttnn.{0}, output.dtype\nassert output.layout == ttnn.{3}_LAYOUT, "
                   "output.layout\nassert output.memory_config(){1} == {2}{1}, output.memory_config()\n",
                   name_of(vector_.result_dtype()), part, python_output_config(vector_), name_of(vector_.layout)) +
               (values_.checking.empty() ? "read(output)\n" : values_.checking);
    }

    std::string check_input(const Vector& tensor) const {
        const std::string want =
            values_.are_exact ? fmt::format("values.double(){}", tensor.dtype == DType::kUint32 ? " % 2**32" : "")
                              : fmt::format("read(ttnn.from_torch(values, dtype=ttnn.{}, layout=ttnn.TILE_LAYOUT))",
                                            name_of(tensor.dtype));
        return fmt::format("want = {}\ncheck(tensor, want, want)\n", want);
    }

    // In the input's memory config, and in the output's.
    std::string round_trips() const {
        Vector tensor = vector_.tensor();
        std::string text = values_.making + python_upload(tensor) + check_input(tensor);
        if (vector_.output_memory) {
            tensor.memory = *vector_.output_memory;
            text += python_upload(tensor) + check_input(tensor);
        }
        return text;
    }

    const Subject& subject_;
    const Vector& vector_;
    Result result_;
    ScriptValues values_;
    const Release& release_;
};

// The calls without which the subject's is right, and then its tests.
std::vector<ScriptTest> script_parts(const ScriptPlan& plan,
                                     const std::function<ScriptValues(const Vector&, const Result&)>& values_of) {
    std::vector<ScriptTest> parts;
    parts.reserve(plan.earlier.size());
    for (const Vector& other : plan.earlier) {
        parts.push_back({fmt::format("run_earlier_{}", parts.size() + 1),
                         values_of(other, {}).making + python_upload(other) + python_call(other) + "read(output)\n"});
    }
    for (const Vector& other : plan.subject.vector.after) {
        parts.push_back({"fill_program_cache", python_earlier_call(other)});
    }
    const Subject& subject = plan.subject;
    for (const auto& [name, body] :
         TestWriter(subject, values_of(subject.vector, subject.result.value_or(Result{}))).tests()) {
        parts.push_back({"test_" + name, body});
    }
    return parts;
}

std::string function(std::string_view name, std::string_view body) {
    std::string text = fmt::format("\n\ndef {}():\n", name);
    for (std::size_t start = 0; start < body.size();) {
        const std::size_t end = body.find('\n', start) + 1;
        text += fmt::format("    {}", body.substr(start, end - start));
        start = end;
    }
    return text;
}

// A comment, so that nothing in a device's message can be taken for code. Only ASCII, so that the file is UTF-8.
std::string comment(std::string_view text) {
    std::string line = printable(text);
    std::ranges::replace_if(
        line, [](unsigned char letter) { return letter > '~'; }, '?');
    return "# " + line + "\n";
}

}  // namespace

std::string repro_test_name(const Vector& vector) {
    return fmt::format("test_{}_{}.py", python_word(*vector.op), short_id(vector_id(vector)));
}

std::string inline_script(const ScriptPlan& plan) {
    std::string body;
    const auto values_of = [&](const Vector& vector, const Result& result) {
        return inline_values(vector, plan.criteria, result);
    };
    for (const auto& [name, statements] : script_parts(plan, values_of)) {
        body += name.starts_with("test_") ? statements + "\n"
                                          : "# An earlier call, without which the last one is right.\n" + statements +
                                                "del tensor, output\n\n";
    }
    return fmt::format(
        "{}import torch\nimport ttnn\n{}{}{}\n\ndevice = "
        "ttnn.open_device(device_id=0)\n\n{}ttnn.close_device(device)\n",
        body.find("math.") != std::string::npos || body.find("check(") != std::string::npos ? "import math\n\n" : "",
        python_import(*plan.subject.vector.op), kReadFunction,
        body.find("check(") == std::string::npos ? "" : kCheckFunction, body);
}

std::string repro_test(const ScriptPlan& plan, const std::string& simulator) {
    const Subject& subject = plan.subject;
    const Vector& vector = subject.vector;
    const Result result = subject.result.value_or(Result{});
    // Python takes a comment on the first two lines for the file's encoding, so these two are ours alone.
    std::string text =
        comment(fmt::format("{} {}", vector.op->name, describe(vector))) +
        comment(fmt::format("Written by `sweep repro {}`. Run it with pytest, or as a script.", subject.stored.id));
    if (subject.result) {
        text += comment(fmt::format("On {}: {}", describe_device(subject.run), describe_status(result)));
        text += result.message.empty() ? "" : comment(result.message);
    }
    const std::string_view code = worker_files().at("simulator.py");
    text += fmt::format(kImports, code.substr(code.find("\nimport ") + 1), python_path(simulator));
    text += fmt::format("{}{}{}{}", python_import(*vector.op), kTestFunctions, kReadFunction, kCheckFunction);
    std::string before;
    std::vector<std::string> tests;
    for (const auto& [name, body] :
         script_parts(plan, [](const Vector&one, const Result&) { return values_from_file(one); })) {
        if (name.starts_with("test_")) {
            text += function(name, std::exchange(before, {}) + body);
            tests.push_back(name);
        } else {
            text += function(name, body);
            before += name + "()\n";
        }
    }
    return text + fmt::format(kMain, fmt::join(tests, "()\n        "));
}

}  // namespace sweep
