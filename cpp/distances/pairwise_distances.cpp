// Distances that must be taken pair by pair.
#include <cmath>
#include <numeric>
#include <string>

#include "distances/distances.hpp"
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

class OfSets final : public Distance {
 public:
  // From the Jaccard index of two unequal sets, and whether one holds the other.
  using Similarity = double (*)(double jaccard, bool nested);

  OfSets(Rows<Code> sets, Similarity similarity)
      : Distance(sets.size()), sets_(std::move(sets)), similarity_(similarity) {}
  double largest() const override { return 1; }
  size_t spread_cost(size_t n_codes) const override { return 10 * n_codes * n_codes; }

  double between(Code a, Code b) const override {
    const auto x = sets_[a], y = sets_[b];
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < x.size() && j < y.size();) {
      const Code left = x[i], right = y[j];
      shared += left == right;
      i += left <= right;
      j += right <= left;
    }
    const size_t joint = x.size() + y.size() - shared;
    if (shared == joint) return 0;
    return 1 - similarity_(static_cast<double>(shared) / static_cast<double>(joint),
                           shared == std::min(x.size(), y.size()));
  }

 private:
  Rows<Code> sets_;
  Similarity similarity_;
};

// A formula of two scores, whose spread is a loop that the compiler can vectorise.
template <class Formula>
class OfScores final : public Distance {
 public:
  OfScores(Scores scores, double largest, Formula formula)
      : Distance(scores.size()), x_(std::move(scores)), formula_(formula), largest_(largest) {}
  double between(Code a, Code b) const override { return apart(x_[a], x_[b]); }
  double largest() const override { return largest_; }

  void spread(std::span<const Code> codes, const double* masses, double* out) const override {
    const size_t n = codes.size(), padded = (n + kLanes - 1) / kLanes * kLanes;
    Buffer<double> x(padded, x_[0]), m(padded, 0.0);
    for (size_t i = 0; i < n; ++i) x[i] = x_[codes[i]], m[i] = masses[i];
    parallel_for(n, 4 * kLightGrain / (n + 1) + 1, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        double totals[kLanes] = {};
        for (size_t j = 0; j < padded; j += kLanes) {
          for (size_t k = 0; k < kLanes; ++k) totals[k] += m[j + k] * apart(x[i], x[j + k]);
        }
        out[i] = std::accumulate(totals, totals + kLanes, 0.0);
      }
    });
  }

 private:
  static constexpr size_t kLanes = 32;

  double apart(double x, double y) const {
    const double distance = formula_(x, y);  // 0 / 0 for equal scores at an end of the scale
    return x == y ? 0 : distance;
  }

  Scores x_;
  Formula formula_;
  double largest_;
};

SharedDistance pairwise(SharedDistance computed) {
  const size_t side = computed->n_categories();
  if (side > kMaxPairwiseCategories) {
    throw InputError(
        "this level or weighting compares every pair of distinct labels and is limited to 10,000 "
        "of them, but the data has " +
        std::to_string(side) + "; round or bin the labels, or use the interval or ordinal level");
  }

  if (side > kMaxTabulated) return computed;
  Buffer<double> cells(side * side);
  for (Code a = 0; a < side; ++a) {
    for (Code b = 0; b <= a; ++b)
      cells[a * side + b] = cells[b * side + a] = computed->between(a, b);
  }
  return matrix_distance(std::move(cells), side, computed->largest());
}

// For formulas of two scores that are largest between the ends of the scale.
template <class Formula>
SharedDistance scored(Scores scores, Formula formula) {
  const auto [low, high] = std::minmax_element(scores.begin(), scores.end());
  const double largest = !scores.empty() && *low < *high ? formula(*low, *high) : 1;
  return pairwise(std::make_shared<OfScores<Formula>>(std::move(scores), largest, formula));
}

SharedDistance on_sets(Rows<Code> sets, OfSets::Similarity similarity) {
  return pairwise(std::make_shared<OfSets>(std::move(sets), similarity));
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
