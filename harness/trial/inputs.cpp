#include "harness/trial/inputs.h"

#include <atomic>

namespace sweep {

std::size_t Inputs::source_for(const InputSpec& spec) const {
    const std::size_t other = 1 - latest_;
    return sources_.at(latest_).oracle.serves(spec) || (is_idle_ && !sources_.at(other).oracle.serves(spec)) ? latest_
                                                                                                             : other;
}

const Expected& Inputs::expected_for(const Job& job) {
    static std::atomic<std::uint64_t> last_key{0};
    const InputSpec spec = job.vector.input_spec();
    Source& source = sources_.at(source_for(spec));
    if (!source.oracle.serves(spec)) {
        source.key = ++last_key;
        source.asked.reset();
    }
    if (!source.asked || source.asked->first != job.vector.shape || source.asked->second != job.work) {
        // A user's reference may throw.
        source.asked.reset();
        source.expected = source.oracle.expect(spec, job.vector.shape, job.work);
        source.asked.emplace(job.vector.shape, job.work);
    }
    return source.expected;
}

Call Inputs::call_for(const Job& job) {
    const Expected& expected = expected_for(job);
    latest_ = source_for(job.vector.input_spec());
    is_idle_ = false;
    return {.vector = job.vector,
            .work = job.work,
            .input = expected.input,
            .input_key = expected.precedents == nullptr ? 0 : sources_.at(latest_).key,
            .reads_back = job.standard.surroundings && job.vector.output != OutputMode::kInPlace,
            .perf = job.perf};
}

}  // namespace sweep
