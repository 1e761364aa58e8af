#pragma once

#include "diagnostics/comparisons.hpp"

namespace coincide {

// Alpha within groups without each rater id in turn, from the labels set against their co-raters'.
// A rater changes only the groups in which they worked, so all of them take one pass.
Buffer<double> alpha_without_raters(const Comparisons& comparisons);

}  // namespace coincide
