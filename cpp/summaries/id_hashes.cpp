#include "summaries/id_hashes.hpp"

#include "platform/mix.hpp"
#include "platform/parallel.hpp"

namespace coincide {
namespace {

Key hash_text(std::string_view text) {
  Key hash = mix(~Key{text.size()});
  for (size_t first = 0; first < text.size(); first += 8) {
    Key word = 0;
    for (size_t i = std::min(first + 8, text.size()); i > first; --i) {
      word = word << 8 | static_cast<unsigned char>(text[i - 1]);
    }
    hash = mix((hash ^ word) + kGoldenStep);
  }
  return hash;
}

}  // namespace

Buffer<Key> hash_integers(std::span<const Key> values) {
  Buffer<Key> hashes(values.size());
  parallel_for(hashes.size(), kLightGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) hashes[i] = mix(values[i] + kGoldenStep);
  });
  return hashes;
}

Buffer<Key> hash_strings(const Strings& strings) {
  Buffer<Key> hashes(strings.size());
  parallel_for(hashes.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) hashes[i] = hash_text(strings[i]);
  });
  return hashes;
}

}  // namespace coincide
