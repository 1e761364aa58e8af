// Distances that must be taken pair by pair.
#include <cmath>
#include <string>

#include "coefficients/distances.hpp"
#include "platform/lazy.hpp"

namespace coincide {
namespace {

constexpr size_t kMaxTabulated = 1024;  // 8 MB

class Matrix final : public Distance {
 public:
  Matrix(Buffer<double> cells, size_t side, double largest)
      : Distance(side), cells_(std::move(cells)), largest_(largest > 0 ? largest : 1) {}

  double between(Code a, Code b) const override { return cells_[a * n_categories() + b]; }
  double largest() const override { return largest_; }

  void spread(std::span<const Code> codes, const double* masses, double* out) const override {
    for (size_t i = 0; i < codes.size(); ++i) {
      const double* row = &cells_[codes[i] * n_categories()];
      double totals[4] = {};
      for (size_t j = 0; j < codes.size(); ++j) totals[j % 4] += masses[j] * row[codes[j]];
      out[i] = (totals[0] + totals[1]) + (totals[2] + totals[3]);
    }
  }

  const Distance& transposed() const override {
    return *transposed_.get([&] {
      const size_t side = n_categories();
      Buffer<double> cells(cells_.size());
      for (size_t i = 0; i < cells.size(); ++i) cells[i] = cells_[i % side * side + i / side];
      return matrix_distance(std::move(cells), side, largest_);
    });
  }

 private:
  Buffer<double> cells_;
  double largest_;
  Lazy<SharedDistance> transposed_;
};

template <class Formula>
class Computed final : public Distance {
 public:
  Computed(size_t n_categories, double largest, Formula formula)
      : Distance(n_categories), formula_(std::move(formula)), largest_(largest > 0 ? largest : 1) {}
  double between(Code a, Code b) const override { return a == b ? 0 : formula_(a, b); }
  double largest() const override { return largest_; }
  size_t spread_cost(size_t n_codes) const override { return 4 * n_codes * n_codes; }

 private:
  Formula formula_;
  double largest_;
};

template <class Formula>
SharedDistance pairwise(size_t side, double largest, Formula formula) {
  if (side > kMaxPairwiseCategories) {
    throw InputError(
        "this level or weighting compares every pair of distinct labels and is limited to 10,000 "
        "of them, but the data has " +
        std::to_string(side) + "; round or bin the labels, or use the interval or ordinal level");
  }
  auto computed = std::make_shared<Computed<Formula>>(side, largest, std::move(formula));
  if (side > kMaxTabulated) return computed;
  Buffer<double> cells(side * side);
  for (Code a = 0; a < side; ++a) {
    for (Code b = 0; b <= a; ++b)
      cells[a * side + b] = cells[b * side + a] = computed->between(a, b);
  }
  return matrix_distance(std::move(cells), side, largest);
}

// For formulas of two scores that are largest between the ends of the scale.
template <class Formula>
SharedDistance scored(Scores scores, Formula formula) {
  const size_t side = scores.size();
  const auto [low, high] = std::minmax_element(scores.begin(), scores.end());
  const double largest = side > 1 ? formula(*low, *high) : 1;
  return pairwise(side, largest, [x = std::move(scores), formula](Code a, Code b) {
    return x[a] == x[b] ? 0 : formula(x[a], x[b]);
  });
}

// similarity(Jaccard index, whether one set holds the other), for unequal sets.
template <class Similarity>
SharedDistance on_sets(Rows<Code> members, Similarity similarity) {
  const size_t side = members.size();
  return pairwise(side, 1, [sets = std::move(members), similarity](Code a, Code b) {
    const auto x = sets[a], y = sets[b];
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < x.size() && j < y.size();) {
      const Code left = x[i], right = y[j];
      shared += left == right;
      i += left <= right;
      j += right <= left;
    }
    const size_t joint = x.size() + y.size() - shared;
    if (shared == joint) return 0.0;
    return 1 - similarity(static_cast<double>(shared) / static_cast<double>(joint),
                          shared == std::min(x.size(), y.size()));
  });
}

}  // namespace

SharedDistance matrix_distance(Buffer<double> matrix, size_t n_categories, double largest) {
  if (matrix.size() != n_categories * n_categories) throw std::logic_error("not a square matrix");
  return std::make_shared<Matrix>(std::move(matrix), n_categories, largest);
}

SharedDistance rank_distance(size_t n_categories) {
  Scores ranks(n_categories);
  for (size_t rank = 0; rank < n_categories; ++rank) ranks[rank] = static_cast<double>(rank);
  return scored(std::move(ranks),
                [](double x, double y) { return std::abs(x - y) * (std::abs(x - y) + 1) / 2; });
}

SharedDistance radical_distance(Scores scores) {
  return scored(std::move(scores), [](double x, double y) { return std::sqrt(std::abs(x - y)); });
}

SharedDistance ratio_distance(Scores scores) {
  return scored(std::move(scores), [](double x, double y) {
    const double relative = (x - y) / (x + y);
    return relative * relative;
  });
}

SharedDistance polar_distance(Scores scores, double low, double high) {
  return scored(std::move(scores), [low, high](double x, double y) {
    return (x - y) / ((x - low) + (y - low)) * ((x - y) / ((high - x) + (high - y)));
  });
}

SharedDistance jaccard_distance(Rows<Code> sets) {
  return on_sets(std::move(sets), [](double jaccard, bool) { return jaccard; });
}

// Passonneau (2006): Jaccard times 2/3 if one set holds the other, else 1/3.
SharedDistance masi_distance(Rows<Code> sets) {
  return on_sets(std::move(sets),
                 [](double jaccard, bool nested) { return jaccard * (nested ? 2 : 1) / 3; });
}

}  // namespace coincide
