#include <numeric>

#include "distances/distances.hpp"

namespace coincide {
namespace {

class Joined final : public Distance {
 public:
  Joined(std::vector<SharedDistance> scales, std::vector<size_t> starts)
      : Distance(starts.back()), scales_(std::move(scales)), starts_(std::move(starts)) {}

  double largest() const override { return 1; }

  double between(Code a, Code b) const override {
    const size_t scale = scale_of(a);
    if (b < starts_[scale] || b >= starts_[scale + 1]) return 1;
    return scales_[scale]->between(within_scale(a, scale), within_scale(b, scale)) /
           scales_[scale]->largest();
  }

  void spread(std::span<const Code> codes, const double* masses, double* out) const override {
    const double total = std::accumulate(masses, masses + codes.size(), 0.0);
    thread_local std::vector<Code> own;
    for (size_t first = 0, last = 0; first < codes.size(); first = last) {
      const size_t scale = scale_of(codes[first]);
      for (own.clear(); last < codes.size() && codes[last] < starts_[scale + 1]; ++last) {
        own.push_back(within_scale(codes[last], scale));
      }
      scales_[scale]->spread(own, masses + first, out + first);
      const double others = total - std::accumulate(masses + first, masses + last, 0.0);
      const double largest = scales_[scale]->largest();
      for (size_t i = first; i < last; ++i) out[i] = out[i] / largest + others;
    }
  }

 private:
  size_t scale_of(Code code) const {
    return static_cast<size_t>(std::upper_bound(starts_.begin(), starts_.end(), code) -
                               starts_.begin()) -
           1;
  }
  Code within_scale(Code code, size_t scale) const {
    return static_cast<Code>(code - starts_[scale]);
  }

  std::vector<SharedDistance> scales_;
  std::vector<size_t> starts_;
};

}  // namespace

SharedDistance joined_distance(std::vector<SharedDistance> scales) {
  std::vector<size_t> starts{0};
  for (const SharedDistance& scale : scales)
    starts.push_back(starts.back() + scale->n_categories());
  check_size(starts.back());
  return std::make_shared<Joined>(std::move(scales), std::move(starts));
}

}  // namespace coincide
