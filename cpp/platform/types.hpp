#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace coincide {

using std::size_t;
using Code = std::uint32_t;  // a value's position in its dictionary
using ItemId = Code;
using RaterId = Code;
using Offset = std::uint32_t;  // a position among the rows or labels of one data set
using Count = std::uint64_t;
using Key = std::uint64_t;

inline constexpr Code kMissing = std::numeric_limits<Code>::max();
inline constexpr std::uint8_t kMissingByte = 255;
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr Count kMaxCount = Count{1} << 53;  // doubles hold every count up to here

// The caller's data or options are at fault; the message names the cause and the remedy.
struct InputError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

inline void check_size(size_t n) {
  if (n >= kMissing) {
    throw InputError(
        "the data has more than 4,294,967,294 cells; split it by item and add up the tallies");
  }
}

}  // namespace coincide
