// Keys -> codes, where one table of the distinct keys would not fit in cache.
#pragma once

#include "encode/factorize.hpp"

namespace coincide {

// The distinct keys come in no particular order.
Factors factorize_many(size_t size, const KeyLoader& load);

struct Appearances {
  Buffer<Code> codes;         // in order of first appearance
  Buffer<Offset> first_rows;  // by code
};

Appearances number_by_appearance(size_t size, const KeyLoader& load);

}  // namespace coincide
