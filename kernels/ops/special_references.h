// Special functions in double precision, which the standard library lacks or makes slow.
#pragma once

namespace sweep::reference {

// Of order 0 or 1.
double bessel_i(int order, double x);
double digamma(double x);
double erfinv(double x);
// std::lgamma writes a global, and so cannot run on several threads.
double log_gamma(double x);
// NaN below 0, where TT-NN does not define it.
double polygamma(int order, double x);

}  // namespace sweep::reference
