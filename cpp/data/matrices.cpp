#include "data/matrices.hpp"

#include <string>

namespace coincide {
namespace {

size_t side_of(const Dataset& data) {
  const size_t side = data.design().n_categories;
  if (side > kMaxMatrixCategories) {
    throw InputError("a dense matrix is limited to 10,000 categories, and the data has " +
                     std::to_string(side) + "; the coefficients need none, or bin the labels");
  }
  return side;
}

}  // namespace

Buffer<double> coincidence_matrix(const Dataset& data) {
  const size_t side = side_of(data);
  const Profiles& profiles = *data.rows<LabelCount>();
  const auto& mirror = data.design().mirror;
  Buffer<double> matrix(side * side, 0.0);
  for (size_t row = 0; row < profiles.size(); ++row) {
    if (row % kBlock == 0 || profiles[row].size() > 100) checkpoint();
    const auto m = static_cast<double>(n_labels_in(profiles[row]));
    if (m < 2) continue;
    const double weight = static_cast<double>(profiles.weight(row)) / (mirror.empty() ? 1 : 2);
    for (const LabelCount& a : profiles[row]) {
      for (const LabelCount& b : profiles[row]) {
        const double pairs =
            static_cast<double>(a.count) * static_cast<double>(b.count - (a.code == b.code));
        const double amount = weight * pairs / (m - 1);
        matrix[a.code * side + b.code] += amount;
        if (!mirror.empty()) matrix[mirror[a.code] * side + mirror[b.code]] += amount;
      }
    }
  }
  return matrix;
}

Buffer<Count> contingency_table(const Dataset& data, RaterId first) {
  const size_t side = side_of(data);
  const Items& items = *data.rows<Label>();
  Buffer<Count> table(side * side, 0);
  for (size_t row = 0; row < items.size(); ++row) {
    const auto labels = items[row];
    if (labels.size() != 2) continue;
    const bool swapped = labels[0].rater != first;
    table[labels[swapped].code * side + labels[!swapped].code] += items.weight(row);
  }
  return table;
}

}  // namespace coincide
