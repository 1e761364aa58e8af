#pragma once

#include <cstdint>

namespace coincide {

inline constexpr std::uint64_t kGoldenStep = 0x9e3779b97f4a7c15;

// SplitMix64's output function (Steele, Lea and Flood 2014): the nth random word of a stream is
// mix(start + n * kGoldenStep). Internal linkage, because the kernels include it.
static inline std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace coincide
