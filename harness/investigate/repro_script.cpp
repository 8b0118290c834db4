#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>
#include "harness/devices/ttnn/workspace.h"
#include "harness/investigate/python_calls.h"
#include "harness/investigate/repro.h"
#include "harness/trial/twins.h"
#include "results/store/damage_json.h"
#include "results/triage/triage.h"
#include "sweeps/vector/ttnn_call.h"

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

constexpr std::string_view kHelpers = R"(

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


def read(tensor):
    """PyTorch may hold an unsigned integer's bits in a signed type."""
    values = ttnn.to_torch(tensor).double()
    span = {ttnn.uint16: 2**16, ttnn.uint32: 2**32}.get(tensor.dtype)
    return values % span if span else values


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
pattern = torch.full_like(values, 64)
before, hole, after = (
    ttnn.from_torch(pattern, {0})
    for _ in range(3)
)
ttnn.deallocate(hole)
)";

constexpr std::string_view kGuardsAfter = R"(for guard in (before, after):
    assert (ttnn.to_torch(guard) == 64).all(), "the op wrote outside its output"
)";

constexpr std::string_view kPoison =
    R"(# Freed memory keeps its data, so an op that writes nothing could pass on an earlier answer.
poison = torch.full_like(values, 123)
ttnn.deallocate(ttnn.from_torch(poison, {0}))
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

std::string load(const Vector& vector, std::string_view targets) {
    return fmt::format("{} = load(\"{}\", [{}], {})\n", targets, repro_data_name(vector),
                       fmt::join(vector.shape.dims, ", "), python_host_dtype(vector.dtype));
}

// `preparation` comes just before the op, and has {0} for the arguments that place a tensor as the output is.
std::string call_and_check(const Vector& vector, std::string_view preparation) {
    // The runtime adds the two-dimensional form of an ND spec that has one.
    const std::string_view part = vector.output_placement().is_nd() ? ".nd_shard_spec" : "";
    return load(vector, "values, low, high") + python_upload(vector) +
           fmt::format(fmt::runtime(preparation), python_output_arguments(vector)) + python_call(vector) +
           fmt::format(
               "assert output.dtype == ttnn.{0}\nassert output.layout == ttnn.{3}_LAYOUT\n"
               "assert output.memory_config(){1} == {2}{1}\ncheck(output, low, high)\n",
               name_of(vector.result_dtype()), part, python_output_config(vector), name_of(vector.layout));
}

// After call_and_check.
std::string compare_with_twin(const Vector& vector) {
    const Vector twin = twin_of(vector);
    return "# The same call on a plain tensor must give the same bits.\nplaced = output\n" + python_upload(twin) +
           python_call(twin) + "want = read(output)\ncheck(placed, want, want)\n";
}

std::string check_input(const Vector& vector) {
    return fmt::format("want = values.double(){}\ncheck(tensor, want, want)\n",
                       vector.dtype == DType::kUint32 ? " % 2**32" : "");
}

// In the input's memory config, and in the output's.
std::string round_trips(const Vector& vector) {
    const std::string check = check_input(vector);
    Vector tensor = vector.tensor();
    std::string text = load(vector, "values, _, _") + python_upload(tensor) + check;
    if (vector.output_memory) {
        tensor.memory = *vector.output_memory;
        text += python_upload(tensor) + check;
    }
    return text;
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

std::string repro_test(const Subject& subject, const std::vector<Vector>& earlier, const std::string& simulator) {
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
    text += python_import(*vector.op) + std::string(kHelpers);

    std::string before;
    for (std::size_t index = 0; index < earlier.size(); ++index) {
        const std::string name = fmt::format("run_earlier_{}", index + 1);
        text += function(name, load(earlier[index], "values, _, _") + python_upload(earlier[index]) +
                                   python_call(earlier[index]) + "ttnn.to_torch(output)\n");
        before += name + "()\n";
    }
    for (const Vector& other : vector.after) {
        text += function("fill_program_cache", python_earlier_call(other));
        before += "fill_program_cache()\n";
    }

    std::vector<std::string> tests;
    const auto add_test = [&](const std::string& name, const std::string& body) {
        tests.push_back("test_" + name);
        text += function(tests.back(), body);
    };
    // No run has taken a vector that `sweep shrink` made, so it gets every check.
    const bool unknown = !subject.result;
    const bool in_transfer = is_failure(result.status) && result.stage.value_or(Stage::kOp) != Stage::kOp;
    const Chip& chip = chip_of(subject.run);
    const bool has_room =
        4 * vector.output_placement().l1_bytes(chip) <= release_for(subject.run.runtime).limits(chip).usable_l1_bytes();
    // Only where the run saw no wrong output: the extra transfers could fail in a way of their own.
    const bool guarded = result.status == Status::kFail && !in_transfer && result.wrong.value_or(0) == 0 && has_room;
    const bool poisoned = !guarded && !in_transfer && (result.status == Status::kFail || !is_failure(result.status));
    const bool has_twin =
        !is_plain(vector) && (unknown || (result.status == Status::kFail && result.blame == Blame::kPlacement));
    const std::optional<Damage> damage = parse_damage(result.damage);
    const bool input_changed = damage && damage->pattern == kInputChangedPattern;
    const std::string op = python_word(*vector.op);
    add_test(op, before +
                     call_and_check(vector, guarded    ? kGuardsBefore
                                            : poisoned ? kPoison
                                                       : "") +
                     std::string(guarded ? kGuardsAfter : "") +
                     (input_changed ? "# The op must leave its input as it was.\n" + check_input(vector) : "") +
                     (has_twin ? compare_with_twin(vector) : ""));
    if (unknown && has_room) {
        add_test(op + "_stays_in_bounds", call_and_check(vector, kGuardsBefore) + std::string(kGuardsAfter));
    }
    if (unknown || (in_transfer && result.status == Status::kFail)) {
        add_test("upload_and_download_alone", round_trips(vector));
    }
    return text + fmt::format(kMain, fmt::join(tests, "()\n        "));
}

}  // namespace sweep
