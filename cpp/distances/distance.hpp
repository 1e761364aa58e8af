// How far apart two labels are. Alpha's levels and kappa's weights are the same thing:
// weight = 1 - distance / largest().
#pragma once

#include "data/read_ahead.hpp"
#include "platform/lazy.hpp"

namespace coincide {

class Distance {
 public:
  explicit Distance(size_t n_categories) : n_categories_(n_categories) {}
  virtual ~Distance() = default;

  size_t n_categories() const { return n_categories_; }
  std::span<const Code> all_codes() const;

  virtual double between(Code a, Code b) const = 0;

  // Over the whole scale. Never 0, so it can always divide.
  virtual double largest() const = 0;

  // out[i] = sum over j of masses[j] * between(codes[i], codes[j]), for ascending codes. This is
  // quadratic in the codes unless a distance knows better.
  virtual void spread(std::span<const Code> codes, const double* masses, double* out) const;
  virtual size_t spread_cost(size_t n_codes) const { return n_codes * n_codes; }

  // The distance that swaps its arguments. Only Cohen's kappa tells them apart.
  virtual const Distance& transposed() const { return *this; }

  // The scores x if between(a, b) is (x[a] - x[b])^2; otherwise empty.
  virtual std::span<const double> squared_scores() const { return {}; }
  virtual bool is_nominal() const { return false; }

  // The sum of distances over all ordered pairs of an item's labels.
  double within(std::span<const LabelCount> profile) const;
  double within(std::span<const Label> labels) const;

  template <class Entry>
  void read_ahead(const Rows<Entry>& rows, size_t row) const {
    for (const auto scores : looked_up_) coincide::read_ahead(rows, row, scores);
  }

 protected:
  std::vector<std::span<const double>> looked_up_;  // what `between` reads, by code

 private:
  size_t n_categories_;
  Lazy<Buffer<Code>> all_codes_;
};

using SharedDistance = std::shared_ptr<const Distance>;

// The mean distance between two categories drawn uniformly, over the largest.
double uniform_disagreement(const Distance& distance);

}  // namespace coincide
