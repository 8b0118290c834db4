// The gradients of the ops that are made of straight lines. At a kink each takes the side that PyTorch takes.
#include "kernels/ops/gradient.h"

namespace sweep {
namespace {

template <int kSlope>
double constant_slope(const Point& /*p*/) {
    return kSlope;
}

// A bound that is left out is NaN, which nothing lies beyond. On a bound PyTorch 2.14 gives 0 and 2.6 gave 1, and
// neither is a mistake, so the older is the second right answer.
double clamp_slope(const Point& p) {
    if (p.x == p.scalars[0] || p.x == p.scalars[1]) {
        return p.dtype ? 1 : 0;
    }
    return p.x < p.scalars[0] || p.x > p.scalars[1] ? 0 : 1;
}

double shrink_slope(const Point& p) {
    return std::abs(p.x) <= p.scalars[0] ? 0 : 1;
}

void pass_by_position(UnaryOp& op) {
    for (ScalarSpec& spec : op.scalars) {
        spec.positional = true;
    }
}

void add_constant_slopes(Family& ops) {
    using enum Slope;
    for (const std::string_view name : {"ceil_bw", "floor_bw", "round_bw", "sign_bw", "trunc_bw"}) {
        add_gradient(ops, {name, "trunc", kExact}, constant_slope<0>);
    }
    add_gradient(ops, {"fill_bw", "identity", kExact, false, "input_grad"}, constant_slope<0>);
    add_gradient(ops, {"fill_zero_bw", "identity", kExact}, constant_slope<0>);
    add_gradient(ops, {"assign_bw", "identity", kExact, false, "input_a_grad"}, constant_slope<1>);
    add_gradient(ops, {"add_bw", "add", kExact, true, "input_grad"}, constant_slope<1>);
    add_gradient(ops, {"sub_bw", "subtract", kExact, true, "input_grad"}, constant_slope<1>);
    add_gradient(ops, {"neg_bw", "neg", kExact, true, "input_grad"}, constant_slope<-1>);
    for (const std::string_view name : {"fmod_bw", "frac_bw", "remainder_bw"}) {
        add_gradient(ops, {.name = name, .slope = kExact}, constant_slope<1>);
    }
    add_gradient(ops, {.name = "deg2rad_bw", .takes_blocks = true},
                 [](const Point&) { return std::numbers::pi / 180; });
    add_gradient(ops, {.name = "rad2deg_bw", .takes_blocks = true},
                 [](const Point&) { return 180 / std::numbers::pi; });
    add_gradient(ops, {"mul_bw", "multiply", kProduct, true, "input_grad"},
                 [](const Point& p) { return p.scalars[0]; });
    add_gradient(ops, {"div_bw", "div", kProduct, true, "input_grad"},
                 [](const Point& p) -> double { return std::isnan(p.scalars[1]) ? 1 / p.scalars[0] : 0; });
    add_gradient(ops, {.name = "div_no_nan_bw", .takes_blocks = true}, [](const Point& p) -> double {
        return p.scalars[0] == 0 ? 0 : 1 / p.scalars[0];
    }).hard_scalars = {{0}};
}

}  // namespace

void add_piecewise_gradients(Family& ops) {
    using enum Slope;
    add_constant_slopes(ops);
    add_gradient(ops, {"abs_bw", "abs", kExact, true},
                 [](const Point& p) -> double { return p.x == 0 ? 0 : std::copysign(1, p.x); });
    for (const std::string_view name : {"clamp_bw", "clip_bw"}) {
        add_gradient(ops, {.name = name, .slope = kExact}, clamp_slope).hard_scalars = {{0, 0}};
    }
    for (const std::string_view name : {"hardshrink_bw", "softshrink_bw"}) {
        add_gradient(ops, {.name = name, .slope = kExact, .takes_blocks = true}, shrink_slope).hard_scalars = {{0}};
    }
    add_gradient(ops, {"hardsigmoid_bw"}, [](const Point& p) -> double { return std::abs(p.x) < 3 ? 1.0 / 6 : 0; });
    // Up to 2.6, PyTorch took the middle piece at -3 and 3.
    add_gradient(ops, {.name = "hardswish_bw", .slope = kCancels}, [](const Point& p) -> double {
        return p.x <= -3 ? 0 : p.x < 3 ? p.x / 3 + 0.5 : 1;
    });
    UnaryOp& hardtanh = add_gradient(ops, {"hardtanh_bw", "hardtanh", kExact, true}, [](const Point& p) -> double {
        return p.x <= p.scalars[0] || p.x >= p.scalars[1] ? 0 : 1;
    });
    hardtanh.scalars[0].ttnn_name = "min";
    hardtanh.scalars[1].ttnn_name = "max";
    add_gradient(ops, {.name = "leaky_relu_bw", .takes_blocks = true},
                 [](const Point& p) -> double { return p.x > 0 ? 1 : p.scalars[0]; });
    add_gradient(ops, {"relu_bw", "relu", kExact, true}, [](const Point& p) -> double { return p.x > 0 ? 1 : 0; });
    add_gradient(ops, {.name = "relu6_bw", .slope = kExact},
                 [](const Point& p) -> double { return p.x > 0 && p.x < 6 ? 1 : 0; });
    pass_by_position(add_gradient(ops, {.name = "threshold_bw", .slope = kExact},
                                  [](const Point& p) -> double { return p.x > p.scalars[0] ? 1 : 0; }));
}

}  // namespace sweep
