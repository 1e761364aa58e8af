#pragma once

#include "distances/distance.hpp"

namespace coincide {

// Some labels, and the summed distance to them from any label that was added. One pool serves many
// sets in turn, each in time that is its own and not the whole scale's.
class LabelPool {
 public:
  // With a mirror, each label counts half as it is and half as its image.
  LabelPool(const Distance& distance, std::span<const Code> mirror);

  void clear();
  void add(Code code, double mass);
  // With `transposed`, the pool's labels are the first argument of the distance.
  void finish(bool transposed = false);

  double mass() const { return mass_; }
  double distance_from(Code code) const;

  // The same for a pool of one label.
  double between(Code code, Code other, bool transposed = false) const;

 private:
  void add_plain(Code code, double mass);

  const Distance& distance_;
  std::span<const Code> mirror_;
  std::span<const double> scores_;  // for squared differences, which need only moments
  double mass_ = 0, origin_ = 0, sum_ = 0, squares_ = 0;
  Buffer<double> by_code_;  // the masses, then the distances; NaN for codes not added
  std::vector<Code> codes_;
  std::vector<double> masses_, spreads_;
};

}  // namespace coincide
