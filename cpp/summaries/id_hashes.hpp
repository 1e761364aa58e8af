// Hashes by which tallies notice an id that they share. Stored tallies hold them, so they are the
// same on every platform and may change only with the format's version.
#pragma once

#include "encode/strings.hpp"

namespace coincide {

// One to one, so different integers never pass for the same.
Buffer<Key> hash_integers(std::span<const Key> values);

Buffer<Key> hash_strings(const Strings& strings);

// The strings' hashes, with each number as programs write it hashed as an integer or as a double's
// bits: 7, -7, 7.0 and 7.5, but not 007, +7 or 7.50, which may be codes.
Buffer<Key> rehash_numerals(const Strings& strings, std::span<const Key> written);

}  // namespace coincide
