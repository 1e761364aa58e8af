// 64-bit keys -> codes. Numbers, strings and profiles all become keys and pass through here.
#pragma once

#include <functional>
#include <optional>

#include "platform/buffer.hpp"
#include "platform/types.hpp"

namespace coincide {

// Fills out[0, n) with the keys from `begin` on; n <= kBlock. It is called from several threads,
// and may answer differently a second time (the user's array can change) without harm.
using KeyLoader = std::function<void(size_t begin, size_t n, Key* out)>;

struct Factors {
  Buffer<Code> codes;
  Buffer<Key> keys;  // distinct; keys[codes[i]] is key i
};

// The distinct keys ascend.
Factors factorize(size_t size, const KeyLoader& load);

// The same, and faster where the keys span a short range, as integer ids do.
Factors factorize_integers(size_t size, const KeyLoader& load);

// The same, and faster where the keys are either few or nearly all different, as scores are.
Factors factorize_scores(size_t size, const KeyLoader& load);

}  // namespace coincide
