#include "kernels/judge/judge.h"

#include <cmath>
#include <cstring>

#include "kernels/formats/formats.h"
#include "kernels/judge/damage.h"
#include "kernels/judge/precedents.h"

namespace sweep {
namespace {

constexpr std::int64_t kStretch = Precedents::kStretch;
// An error past this is not a tie that float arithmetic broke the other way.
constexpr double kMisroundedUlp = 0.55;

double finite_or_zero(double value) {
    return std::isfinite(value) ? value : 0;
}

bool is_constant(const HostTensor& tensor) {
    const std::int64_t size = element_bytes(tensor.dtype);
    return std::memcmp(tensor.data, tensor.data + size, tensor.bytes() - size) == 0;
}

class Comparison {
public:
    Comparison(const Expected& expected, const HostTensor& got, const Tolerance& tolerance)
        : expected_(expected), got_(got), tolerance_(tolerance) {
        for (std::int64_t i = 0; i < got.elements; ++i) {
            if (expected.is_judged(i) && std::isfinite(got[i]) && std::isfinite(expected.want[i])) {
                origins_ = {got[i], expected.want[i]};
                break;
            }
        }
    }

    void look_quickly() {
        const std::int64_t whole = got_.elements - got_.elements % kBlockElements;
        for (std::int64_t first = 0; first < whole; first += kStretch) {
            const std::int64_t count = std::min(kStretch, whole - first);
            const auto cleared = expected_.precedents != nullptr
                                     ? expected_.precedents->screen(expected_, got_, tolerance_, origins_, first, count)
                                     : screen(expected_, got_, tolerance_, origins_, first, count);
            if (cleared) {
                take(*cleared, first, first + count);
                judgement_.judged += count;
            } else {
                look_closely(first, first + count);
            }
        }
        look_closely(whole, got_.elements);
    }

    void look_closely(std::int64_t first, std::int64_t end) {
        Screened figures;
        for (std::int64_t i = first; i < end; ++i) {
            const double got = got_[i];
            const double want = expected_.want[i];
            const bool finite = std::isfinite(got) && std::isfinite(want);
            const bool judged = expected_.is_judged(i);
            const double error = finite ? std::abs(got - want) : kInfinity;
            if (finite && judged) {
                figures.moments.add(got - origins_.got, want - origins_.want);
                figures.max_abs_error = std::max(figures.max_abs_error, error);
            } else {
                others_.add(finite_or_zero(got) - origins_.got, finite_or_zero(want) - origins_.want);
            }
            const Expected::Measure measure =
                judged && error > 0 ? expected_.measure_of(i, got) : Expected::Measure::kNone;
            if (measure == Expected::Measure::kUlps) {
                figures.max_ulp_error = std::max(figures.max_ulp_error, error / expected_.unit(i));
            }
            figures.lost += measure == Expected::Measure::kLost ? 1 : 0;
            judgement_.judged += judged ? 1 : 0;
            if (judged && error > 0 && !expected_.is_right(i, got, tolerance_)) {
                mark_wrong(i, error);
            }
        }
        take(figures, first, end);
    }

    // The screen's sums of the output come from those of the reference and the error, and cancel if it hardly varies.
    bool lost_precision() const { return moments_.got_spread() < 1e-3 * moments_.want_spread(); }

    Judgement conclude() && {
        judgement_.pcc = moments_.correlation();
        if (moments_.count > 0) {
            judgement_.max_abs_error = max_abs_error_;
            judgement_.max_ulp_error = max_ulp_error_;
        }
        judgement_.tt_metal_pcc = tt_metal_pcc();
        for (std::size_t i = 0; i < judgement_.marks.size(); ++i) {
            if (!expected_.is_judged(static_cast<std::int64_t>(i))) {
                judgement_.marks[i] = MarkedOutput::kUnjudged;
            }
        }
        return std::move(judgement_);
    }

private:
    void take(const Screened& figures, std::int64_t first, std::int64_t end) {
        moments_ += figures.moments;
        judgement_.lost += figures.lost;
        max_abs_error_ = std::max(max_abs_error_, figures.max_abs_error);
        max_ulp_error_ = std::max(max_ulp_error_, figures.max_ulp_error);
        if (got_.dtype != DType::kBfloat16 || figures.max_ulp_error <= kMisroundedUlp) {
            return;
        }
        for (std::int64_t i = first; i < end; ++i) {
            const double growth = (std::abs(got_[i]) - std::abs(expected_.want[i])) / expected_.unit(i);
            if (std::abs(growth) > kMisroundedUlp && std::abs(growth) < 1 && expected_.is_judged(i)) {
                ++(growth < 0 ? judgement_.rounded_toward_zero : judgement_.rounded_away_from_zero);
            }
        }
    }

    void mark_wrong(std::int64_t index, double error) {
        judgement_.marks.resize(got_.elements, MarkedOutput::kRight);
        judgement_.marks[index] = MarkedOutput::kWrong;
        ++judgement_.wrong;
        judgement_.wrong_non_finite += std::isinf(error) ? 1 : 0;
        if (error > worst_error_) {
            worst_error_ = error;
            judgement_.worst = index;
        }
    }

    template <typename Test>
    static bool all_of(const HostTensor& tensor, Test test) {
        const std::int64_t end = is_constant(tensor) ? 1 : tensor.elements;
        for (std::int64_t i = 0; i < end; ++i) {
            if (!test(tensor[i])) {
                return false;
            }
        }
        return true;
    }

    // torch.allclose against the reference as the host form holds it.
    bool all_close() const {
        const std::int64_t end = is_constant(got_) && is_constant(expected_.want) ? 1 : got_.elements;
        for (std::int64_t i = 0; i < end; ++i) {
            double want = expected_.want[i];
            if (record_of(got_.dtype).host == DType::kBfloat16) {
                want = from_bfloat16(to_bfloat16(static_cast<float>(want)));
            }
            const double got = finite_or_zero(got_[i]);
            if (std::abs(got - finite_or_zero(want)) > 1e-4 + 1e-5 * std::abs(got)) {
                return false;
            }
        }
        return true;
    }

    double tt_metal_pcc() const {
        if (others_.count == 0 && max_abs_error_ == 0) {
            return 1;
        }
        const auto is_nan = [](double value) { return std::isnan(value); };
        const auto is_zero = [](double value) { return value == 0; };
        const bool got_nan = all_of(got_, is_nan);
        const bool want_nan = all_of(expected_.want, is_nan);
        if (got_nan || want_nan) {
            return got_nan && want_nan ? 1 : 0;
        }
        if (all_of(got_, is_zero) != all_of(expected_.want, is_zero)) {
            return 0;
        }
        Moments all = moments_;
        all += others_;
        if (const std::optional<double> pcc = all.correlation()) {
            return *pcc;
        }
        return all_close() ? 1 : 0;
    }

    const Expected& expected_;
    const HostTensor& got_;
    const Tolerance& tolerance_;
    Origins origins_;
    Judgement judgement_;
    Moments moments_;
    // The elements that are unjudged or not finite, as tt-metal counts them.
    Moments others_;
    double max_abs_error_ = 0;
    double max_ulp_error_ = 0;
    double worst_error_ = 0;
};

}  // namespace

bool Judgement::rounds_to_one_side() const {
    const auto [fewer, more] = std::minmax(rounded_toward_zero, rounded_away_from_zero);
    return more >= 32 && more * 50 >= judged && more >= fewer * 50;
}

Judgement judge(const Expected& expected, const HostTensor& got, const Tolerance& tolerance) {
    if (!is_integer(got.dtype) && got.dtype == expected.input.dtype && expected.known) {
        Comparison quick(expected, got, tolerance);
        quick.look_quickly();
        if (!quick.lost_precision()) {
            return std::move(quick).conclude();
        }
    } else if (got.dtype == expected.input.dtype && got.dtype == expected.want.dtype && expected.known &&
               std::memcmp(got.data, expected.want.data, got.bytes()) == 0) {
        return {.judged = got.elements,
                .pcc = is_constant(got) ? std::nullopt : std::optional(1.0),
                .max_abs_error = 0,
                .max_ulp_error = 0,
                .tt_metal_pcc = 1};
    }
    Comparison close(expected, got, tolerance);
    close.look_closely(0, got.elements);
    return std::move(close).conclude();
}

Judgement compare_bits(const HostTensor& got, const HostTensor& twin, Zeros zeros) {
    Judgement difference{.judged = got.elements};
    if (std::memcmp(got.data, twin.data, got.bytes()) == 0) {
        return difference;
    }
    difference.marks.resize(got.elements, MarkedOutput::kRight);
    double worst_error = -1;
    for (std::int64_t i = 0; i < got.elements; ++i) {
        if (same_bits(got[i], twin[i]) || (zeros == Zeros::kAlike && got[i] == twin[i])) {
            continue;
        }
        const double error = std::isfinite(got[i] - twin[i]) ? std::abs(got[i] - twin[i]) : kInfinity;
        difference.marks[i] = MarkedOutput::kWrong;
        ++difference.wrong;
        difference.wrong_non_finite += std::isinf(error) ? 1 : 0;
        if (error > worst_error) {
            worst_error = error;
            difference.worst = i;
        }
    }
    return difference;
}

}  // namespace sweep
