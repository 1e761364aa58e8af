// Agreement over time, for each rater or for the whole pool: a "series" of windows.
#pragma once

#include "diagnostics/comparisons.hpp"
#include "encode/factorize.hpp"

namespace coincide {

inline constexpr Key kNoTime = std::numeric_limits<Key>::max();

// Each label's window, as floor((time - origin) / width). Unknown times, which are NaN or the
// lowest integer, get the key kNoTime.
Factors to_windows(std::span<const double> times, double origin, double width);
Factors to_windows(std::span<const std::int64_t> times, std::int64_t origin, std::int64_t width);

struct WindowAgreement {
  Code series, window;
  std::int64_t n_labels, n_compared;
  double observed, expected;  // as in Disagreement
};

// The stretch of windows that is most clearly worse than all before it.
struct Fall {
  double p_value;    // allows for the stretches tried; NaN if none had labels enough
  double size;       // the rise in disagreement over that expected by chance: a fall in kappa
  Code first, last;  // windows
};

struct Drift {
  Buffer<WindowAgreement> windows;  // those with a label, by series and then by time
  Buffer<Fall> falls;               // one a series
};

// A fall needs `min_labels` comparisons both in it and before it.
Drift rater_drift(const Comparisons& comparisons, const Factors& windows, double min_labels);
Drift pool_drift(const Comparisons& comparisons, const Factors& windows, double min_labels);

}  // namespace coincide
