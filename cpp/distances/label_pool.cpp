#include "distances/label_pool.hpp"

#include <cmath>

namespace coincide {

LabelPool::LabelPool(const Distance& distance, std::span<const Code> mirror)
    : distance_(distance),
      mirror_(mirror),
      scores_(distance.squared_scores()),
      by_code_(scores_.empty() ? distance.n_categories() : 0, kUndefined) {}

void LabelPool::clear() {
  for (const Code code : codes_) by_code_[code] = kUndefined;
  codes_.clear();
  mass_ = sum_ = squares_ = 0;
}

void LabelPool::add(Code code, double mass) {
  if (mirror_.empty()) return add_plain(code, mass);
  add_plain(code, mass / 2);
  add_plain(mirror_[code], mass / 2);
}

void LabelPool::add_plain(Code code, double mass) {
  if (!scores_.empty()) {
    if (mass_ == 0) origin_ = scores_[code];
    const double x = scores_[code] - origin_;
    sum_ += mass * x;
    squares_ += mass * x * x;
  } else if (std::isnan(by_code_[code])) {
    codes_.push_back(code);
    by_code_[code] = mass;
  } else {
    by_code_[code] += mass;
  }
  mass_ += mass;
}

void LabelPool::finish(bool transposed) {
  if (!distance_.is_nominal()) std::sort(codes_.begin(), codes_.end());
  masses_.resize(codes_.size());
  spreads_.resize(codes_.size());
  if (codes_.empty()) return;
  for (size_t i = 0; i < codes_.size(); ++i) masses_[i] = by_code_[codes_[i]];
  (transposed ? distance_.transposed() : distance_).spread(codes_, masses_.data(), spreads_.data());
  for (size_t i = 0; i < codes_.size(); ++i) by_code_[codes_[i]] = spreads_[i];
}

double LabelPool::distance_from(Code code) const {
  if (scores_.empty()) return by_code_[code];
  const double x = scores_[code] - origin_;
  return squares_ + x * (mass_ * x - 2 * sum_);
}

double LabelPool::between(Code code, Code other, bool transposed) const {
  const auto to = [&](Code each) {
    return transposed ? distance_.between(each, code) : distance_.between(code, each);
  };
  return mirror_.empty() ? to(other) : (to(other) + to(mirror_[other])) / 2;
}

}  // namespace coincide
