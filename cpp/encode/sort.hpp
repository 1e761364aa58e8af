#pragma once

#include "platform/buffer.hpp"
#include "platform/types.hpp"

namespace coincide {

struct KeyedIndex {
  Key key;
  Offset index;
};

// A stable radix sort by key.
void sort_by_key(Buffer<KeyedIndex>& pairs);

}  // namespace coincide
