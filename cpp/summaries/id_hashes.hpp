// Hashes by which tallies notice an id that they share. Stored tallies hold them, so they are the
// same on every platform and may change only with the format's version.
#pragma once

#include "encode/strings.hpp"

namespace coincide {

// One to one, so different integers never pass for the same.
Buffer<Key> hash_integers(std::span<const Key> values);

Buffer<Key> hash_strings(const Strings& strings);

}  // namespace coincide
