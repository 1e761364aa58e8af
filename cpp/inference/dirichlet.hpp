// Rubin's (1981) Bayesian bootstrap: a coefficient under Dirichlet weights on its rows.
#pragma once

#include <array>
#include <optional>

#include "coefficients/statistic.hpp"

namespace coincide {

// A row that joins the sample as one more unit, in this share of the draws.
struct Guest {
  size_t row;
  double chance;
};

template <class T>
using BothSides = std::array<T, 2>;  // for the lower limit, and for the upper

struct Draws {
  BothSides<Buffer<double>> values;  // with each side's guests; undefined ones are left out
  double mean = 0, deviation = 0;    // without guests
};

// A fixed set of draws; nothing if it would take more than about ten milliseconds.
std::optional<Draws> dirichlet_draws(const Statistic& statistic,
                                     const BothSides<std::vector<Guest>>& guests);

}  // namespace coincide
