// Rubin's (1981) Bayesian bootstrap: a coefficient under Dirichlet weights on its rows.
#pragma once

#include <array>
#include <optional>

#include "coefficients/statistic.hpp"

namespace coincide {

// A row that joins the sample as one more unit, in this share of the draws.
struct PseudoItem {
  size_t row;
  double chance;
};

template <class T>
using BothSides = std::array<T, 2>;  // for the lower limit, and for the upper

struct Draws {
  BothSides<Buffer<double>> values;  // with each side's pseudo-items; undefined ones are left out
  double mean = 0, deviation = 0;    // without pseudo-items
};

// A fixed set of draws; nothing if it would take more than about ten milliseconds.
std::optional<Draws> dirichlet_draws(const Statistic& statistic,
                                     const BothSides<std::vector<PseudoItem>>& pseudo_items);

}  // namespace coincide
