#pragma once

#include "encode/numbers.hpp"

namespace coincide {

// Points a chunk of half-precision floats at a single-precision copy, and returns the copy's owner.
std::shared_ptr<const void> widen_halves(NumberChunk& chunk);

}  // namespace coincide
