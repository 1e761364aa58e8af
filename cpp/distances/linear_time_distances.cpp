// Distances whose spread needs no table of pairs.
#include <cmath>
#include <numbers>
#include <numeric>

#include "distances/distances.hpp"

namespace coincide {
namespace {

class LinearTime : public Distance {
 public:
  using Distance::Distance;
  size_t spread_cost(size_t n_codes) const final { return 3 * n_codes; }
};

class Nominal final : public LinearTime {
 public:
  using LinearTime::LinearTime;
  bool is_nominal() const override { return true; }
  double between(Code a, Code b) const override { return a != b; }
  double largest() const override { return 1; }
  void spread(std::span<const Code> codes, const double* masses, double* out) const override {
    const double total = std::accumulate(masses, masses + codes.size(), 0.0);
    for (size_t i = 0; i < codes.size(); ++i) out[i] = total - masses[i];
  }
};

class Scored : public LinearTime {
 public:
  explicit Scored(Scores scores) : LinearTime(scores.size()), x_(std::move(scores)) {
    looked_up_ = {x_};
  }

 protected:
  // Measuring from a score in use keeps large offsets out, and makes no spread exactly 0.
  double heaviest_score(std::span<const Code> codes, const double* masses) const {
    return codes.empty() ? 0 : x_[codes[std::max_element(masses, masses + codes.size()) - masses]];
  }

  double range() const {
    return range_.get([&] {
      const auto [low, high] = std::minmax_element(x_.begin(), x_.end());
      return !x_.empty() && *high > *low ? *high - *low : 1.0;
    });
  }

  Scores x_;

 private:
  Lazy<double> range_;
};

class Quadratic final : public Scored {
 public:
  using Scored::Scored;
  std::span<const double> squared_scores() const override { return x_; }
  double between(Code a, Code b) const override { return (x_[a] - x_[b]) * (x_[a] - x_[b]); }
  double largest() const override { return range() * range(); }

  // sum of m (x - y)^2 = total * (x - mean)^2 + sum of m (y - mean)^2
  void spread(std::span<const Code> codes, const double* masses, double* out) const override {
    const double origin = heaviest_score(codes, masses);
    double total = 0, moment = 0, squares = 0;
    for (size_t i = 0; i < codes.size(); ++i) {
      total += masses[i];
      moment += masses[i] * (x_[codes[i]] - origin);
    }
    const double mean = total > 0 ? moment / total : 0;
    for (size_t i = 0; i < codes.size(); ++i) {
      const double deviation = x_[codes[i]] - origin - mean;
      out[i] = deviation * deviation;
      squares += masses[i] * out[i];
    }
    for (size_t i = 0; i < codes.size(); ++i) out[i] = total * out[i] + squares;
  }
};

class Linear final : public Scored {
 public:
  explicit Linear(Scores scores)
      : Scored(std::move(scores)), ascending_(std::is_sorted(x_.begin(), x_.end())) {}
  double between(Code a, Code b) const override { return std::abs(x_[a] - x_[b]); }
  double largest() const override { return range(); }

  // Each step along the scale moves away from all the mass behind it; once up, once down.
  void spread(std::span<const Code> codes, const double* masses, double* out) const override {
    const size_t n = codes.size();
    Buffer<size_t> order(n);
    std::iota(order.begin(), order.end(), size_t{0});
    if (!ascending_) {
      std::sort(order.begin(), order.end(),
                [&](size_t a, size_t b) { return x_[codes[a]] < x_[codes[b]]; });
    }
    std::fill_n(out, n, 0.0);
    for (int pass = 0; pass < 2; ++pass, std::reverse(order.begin(), order.end())) {
      double behind = 0, total = 0;
      for (size_t k = 1; k < n; ++k) {
        behind += masses[order[k - 1]];
        total += behind * between(codes[order[k]], codes[order[k - 1]]);
        out[order[k]] += total;
      }
    }
  }

 private:
  bool ascending_;
};

// sin^2 of half the angle is a quarter of the squared chord, so it decomposes like Quadratic in
// the plane.
class Circular final : public LinearTime {
 public:
  Circular(const Scores& scores, double period)
      : LinearTime(scores.size()),
        turns_(to_turns(scores, period)),
        across_(coordinate([](double angle) { return std::sin(angle) / 2; })),
        along_(coordinate([](double angle) { return std::pow(std::sin(angle / 2), 2); })) {
    looked_up_ = {across_.squared_scores(), along_.squared_scores()};
  }

  double between(Code a, Code b) const override {
    return across_.between(a, b) + along_.between(a, b);
  }

  // The widest pair is some point and the first one at least half a turn on from it.
  double largest() const override {
    Scores turns = turns_;
    std::sort(turns.begin(), turns.end());
    double widest = 0;
    for (const double turn : turns) {
      const auto next = std::lower_bound(turns.begin(), turns.end(), turn + 0.5);
      if (next != turns.end()) widest = std::max(widest, 1 - (*next - turn));
      widest = std::max(widest, next[-1] - turn);
    }
    return widest > 0 ? std::pow(std::sin(std::numbers::pi * widest), 2) : 1;
  }

  void spread(std::span<const Code> codes, const double* masses, double* out) const override {
    Buffer<double> other(codes.size());
    across_.spread(codes, masses, out);
    along_.spread(codes, masses, other.data());
    for (size_t i = 0; i < codes.size(); ++i) out[i] += other[i];
  }

 private:
  static Scores to_turns(Scores scores, double period) {
    const double low = scores.empty() ? 0 : *std::min_element(scores.begin(), scores.end());
    for (double& score : scores) score = std::fmod(score - low, period) / period;
    return scores;
  }

  template <class Project>
  Scores coordinate(Project project) const {
    Scores result(turns_.size());
    parallel_for(result.size(), 4 * kHeavyGrain, [&](size_t i, size_t end) {
      for (; i < end; ++i) result[i] = project(2 * std::numbers::pi * turns_[i]);
    });
    return result;
  }

  Scores turns_;
  Quadratic across_, along_;
};

}  // namespace

SharedDistance nominal_distance(size_t n_categories) {
  return std::make_shared<Nominal>(n_categories);
}
SharedDistance linear_distance(Scores scores) {
  return std::make_shared<Linear>(std::move(scores));
}
SharedDistance quadratic_distance(Scores scores) {
  return std::make_shared<Quadratic>(std::move(scores));
}
SharedDistance circular_distance(Scores scores, double period) {
  return std::make_shared<Circular>(scores, period);
}

}  // namespace coincide
