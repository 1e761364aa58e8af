#pragma once

#include "data/rows.hpp"

namespace coincide {

// Replaces some items by their mirror images (see Design), such that an item and its image come
// out the same. No coefficient changes, and random draws over the rows no longer depend on which
// response was called the first. The labels then no longer say which response won.
Items fold(const Items& items, std::span<const Code> mirror);

}  // namespace coincide
