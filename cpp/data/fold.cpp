#include "data/fold.hpp"

namespace coincide {
namespace {

// The lowest code whose count differs from its image's decides, so that profiles are folded too.
// Failing that, the lowest rater who took a side does. `lead` is zero before and after.
bool leans_up(std::span<const Label> labels, std::span<const Code> mirror, std::int64_t* lead) {
  Label decider{kMissing, 0};
  for (const Label label : labels) {
    const Code image = mirror[label.code];
    lead[std::min(label.code, image)] += (label.code > image) - (label.code < image);
    if (label.code != image) decider = std::min(decider, label);
  }
  bool up = decider.code > mirror[decider.code];
  Code lowest = kMissing;
  for (const Label label : labels) {
    const Code code = std::min(label.code, mirror[label.code]);
    if (lead[code] != 0 && code < lowest) {
      lowest = code;
      up = lead[code] > 0;
    }
    lead[code] = 0;
  }
  return up;
}

}  // namespace

Items fold(const Items& items, std::span<const Code> mirror) {
  Items folded = items;
  parallel_for(items.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    std::vector<std::int64_t> lead(mirror.size(), 0);
    for (size_t item = begin; item < end; ++item) {
      if (!leans_up(items[item], mirror, lead.data())) continue;
      for (Offset place = items.offsets[item]; place < items.offsets[item + 1]; ++place) {
        folded.entries[place].code = mirror[items.entries[place].code];
      }
    }
  });
  return folded;
}

}  // namespace coincide
