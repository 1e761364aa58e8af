#pragma once

#include "platform/mix.hpp"
#include "platform/types.hpp"

namespace coincide {

// A counter-based generator. Each replicate has its own stream, so no result depends on which
// thread drew it.
struct Random {
  std::uint64_t state;

  Random(std::uint64_t seed, std::uint64_t stream)
      : state(mix(mix(seed + kGoldenStep) ^ mix(stream * 0xd1342543de82ef95 + 1))) {}

  std::uint64_t next() { return mix(state += kGoldenStep); }

  // Strictly between 0 and 1.
  double uniform() {
    return (static_cast<double>(static_cast<std::int64_t>(next() >> 12)) + 0.5) * 0x1p-52;
  }
};

// An exact draw of the successes in n trials.
Count binomial(Random& random, Count n, double p);

}  // namespace coincide
