#include "diagnostics/crosstab.hpp"

#include <cmath>
#include <tuple>

#include "platform/compiler.hpp"

namespace coincide {
namespace {

double square(double x) { return x * x; }

// A cell leads to its reference through two more reads. Starting each step for a whole batch
// lets the waits for memory overlap.
void fetch(const Comparisons& comparisons, std::span<const Code> cells) {
  for (const Code cell : cells) prefetch(&comparisons.cells[cell]);
  if (!comparisons.gaps.empty()) {
    for (const Code cell : cells) prefetch(&comparisons.gaps[cell]);
    return;
  }
  const Profiles& references = *comparisons.references;
  for (const Code cell : cells) prefetch(&references.offsets[comparisons.cells[cell].reference]);
  for (const Code cell : cells) {
    const auto reference = references[comparisons.cells[cell].reference];
    prefetch(&reference.front());
    prefetch(&reference.back());
  }
}

}  // namespace

Crosstab::Crosstab(const Distance& distance, std::span<const Code> mirror)
    : distance_(distance), mirror_(mirror), is_long_(distance.n_categories() > kShortScale) {
  if (has_many_scores(distance, mirror)) {
    scores_ = distance.squared_scores();
    return;
  }
  const size_t q = distance.n_categories();
  for (auto* by_code : {&own_, &other_, &to_own_, &to_other_}) by_code->resize(q);
  in_use_.resize(q);
  if (!is_long_) codes_.assign(distance.all_codes().begin(), distance.all_codes().end());
}

void Crosstab::clear() {
  for (const Code code : codes_) own_[code] = other_[code] = in_use_[code] = 0;
  if (is_long_) codes_.clear();
  n_ = total_ = 0;
  own_scores_ = other_scores_ = {};
  last_reference_ = kMissing;
}

// The mean squared distance to a reference is the squared gap to its mean plus its variance.
void Crosstab::add_scores(double own, double gap, double distance, double weight) {
  if (n_ == 0) origin_ = own;
  const double x = own - origin_, y = x - gap;
  own_scores_.sum += weight * x;
  own_scores_.squares += weight * x * x;
  other_scores_.sum += weight * y;
  other_scores_.squares += weight * (y * y + (distance - gap * gap));
}

void Crosstab::add(Code own, Code other, double weight) {
  const double distance = distance_.between(own, other);
  if (scores_.empty()) {
    touch(own);
    touch(other);
    own_[own] += weight;
    other_[other] += weight;
  } else {
    add_scores(scores_[own], scores_[own] - scores_[other], distance, weight);
  }
  n_ += weight;
  total_ += weight * distance;
}

void Crosstab::add(const Comparisons& comparisons, Code cell, double weight) {
  const auto [own, reference, share, distance] = comparisons.cells[cell];
  if (scores_.empty()) {
    touch(own);
    own_[own] += weight;
    comparisons.for_each_share(comparisons.cells[cell], [&](Code code, double part) {
      touch(code);
      other_[code] += weight * part;
    });
  } else {
    add_scores(scores_[own], comparisons.gaps[cell], distance, weight);
  }
  n_ += weight;
  total_ += weight * distance;
}

// Every cell is the same work, with no branch to mispredict.
void Crosstab::add_few(const Comparisons& comparisons, std::span<const Code> cells) {
  Comparisons::Shares others{};
  double total = 0;
  for (const Code cell : cells) {
    ++own_[comparisons.cells[cell].code];
    total += comparisons.cells[cell].distance;
    for (size_t code = 0; code < others.size(); ++code)
      others[code] += comparisons.shares[cell][code];
  }
  for (const Code code : codes_) other_[code] += others[code];
  n_ += static_cast<double>(cells.size());
  total_ += total;
}

void Crosstab::add(const Comparisons& comparisons, std::span<const Code> cells) {
  if (!comparisons.shares.empty()) return add_few(comparisons, cells);
  constexpr size_t kBatch = 64;
  for (size_t first = 0; first < cells.size(); first += kBatch) {
    const auto batch = cells.subspan(first, std::min(kBatch, cells.size() - first));
    if (comparisons.cells.size() > kFewCells) fetch(comparisons, batch);
    for (const Code cell : batch) add(comparisons, cell, 1);
  }
}

Crosstab::Favourite Crosstab::favourite() const {
  Code best = kMissing;
  double most = 0;
  const double rounding = 1e-11 * n_;
  for (const Code code : codes_) {
    const double excess = own_[code] - other_[code];
    const bool ties = best != kMissing && excess >= most - rounding && code < best;
    if (excess > most + rounding || ties) std::tie(best, most) = std::pair(code, excess);
  }
  if (best == kMissing) return {kMissing, kUndefined, kUndefined};
  return {best, own_[best] / n_, other_[best] / n_};
}

void Crosstab::mirror_margins() {
  for (size_t i = 0, n = codes_.size(); i < n; ++i) touch(mirror_[codes_[i]]);
  for (const Code code : codes_) {
    const Code image = mirror_[code];
    own_[code] = own_[image] = (own_[code] + own_[image]) / 2;
    other_[code] = other_[image] = (other_[code] + other_[image]) / 2;
  }
}

void Crosstab::spread(const std::vector<double>& margin, std::vector<double>& out) {
  masses_.resize(codes_.size());
  spreads_.resize(codes_.size());
  for (size_t i = 0; i < codes_.size(); ++i) masses_[i] = margin[codes_[i]];
  distance_.spread(codes_, masses_.data(), spreads_.data());
  const double per_label = 1 / n_;
  for (size_t i = 0; i < codes_.size(); ++i) out[codes_[i]] = spreads_[i] * per_label;
}

Disagreement Crosstab::finish() {
  if (n_ == 0) return {0, kUndefined, kUndefined};
  if (scores_.empty()) {
    if (!mirror_.empty()) mirror_margins();
    if (is_long_ && !distance_.is_nominal()) std::sort(codes_.begin(), codes_.end());
    spread(other_, to_other_);
    expected_ = 0;
    for (const Code code : codes_) expected_ += own_[code] * to_other_[code];
    expected_ /= n_;
  } else {
    expected_ = (own_scores_.squares + other_scores_.squares) / n_ -
                2 * own_scores_.sum * other_scores_.sum / square(n_);
  }
  return {n_, total_ / n_ / distance_.largest(), expected_ / distance_.largest()};
}

double Crosstab::residual(const Comparisons& comparisons, Code cell) {
  if (!(expected_ > 0)) return 0;
  const auto [own, reference, share, distance] = comparisons.cells[cell];
  double by_chance;  // from the label to all references, plus from its reference to all labels
  if (scores_.empty()) {
    if (last_reference_ == kMissing) spread(own_, to_own_);
    if (last_reference_ != reference) {
      last_reference_ = reference;
      last_to_own_ = 0;
      for (const auto [code, count] : (*comparisons.references)[reference]) {
        last_to_own_ += static_cast<double>(count) * to_own_[code];
      }
    }
    by_chance =
        to_other_[own] + share * (last_to_own_ - (comparisons.includes_own ? to_own_[own] : 0));
  } else {
    const double gap = comparisons.gaps[cell], x = scores_[own] - origin_, y = x - gap;
    by_chance = x * x + y * y + (distance - gap * gap) +
                (own_scores_.squares + other_scores_.squares -
                 2 * (x * other_scores_.sum + y * own_scores_.sum)) /
                    n_;
  }
  return (distance - total_ / n_ / expected_ * (by_chance - expected_)) / distance_.largest();
}

}  // namespace coincide
