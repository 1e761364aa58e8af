// A quick look for a row or column that sums or averages the others. It only names suspects.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace coincide {

// Of the first line and the last two, those whose first cells are near enough. cell(line, at) is
// NaN for a gap.
template <class Cell>
std::vector<std::size_t> summary_suspects(std::size_t n_lines, std::size_t length, Cell cell) {
  std::vector<std::size_t> suspects;
  if (n_lines < 3) return suspects;
  for (const std::size_t line : {n_lines - 1, n_lines - 2, std::size_t{0}}) {
    const std::size_t begin = line == 0, end = line == 0 ? n_lines : line;
    bool is_sum = end - begin > 1, is_mean = is_sum;
    for (std::size_t at = 0; at < std::min<std::size_t>(length, 6) && (is_sum || is_mean); ++at) {
      const double own = cell(line, at);
      if (std::isnan(own)) continue;
      double total = 0, n = 0;
      for (std::size_t other = begin; other < end; ++other) {
        const double value = cell(other, at);
        if (!std::isnan(value)) total += value, ++n;
      }
      is_sum &= std::abs(own - total) < 0.51;
      is_mean &= std::abs(own - total / n) < 0.051;
    }
    if (is_sum || is_mean) suspects.push_back(line);
  }
  return suspects;
}

}  // namespace coincide
