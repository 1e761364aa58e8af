#include "summaries/id_hashes.hpp"

#include <bit>
#include <charconv>
#include <cmath>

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

Key hash_integer(Key value) { return mix(value + kGoldenStep); }

std::optional<Key> number_in(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative);
  Key whole = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), whole);
  const auto n_whole = static_cast<size_t>(end - digits.data());
  if (error != std::errc() || (n_whole > 1 && digits[0] == '0')) return std::nullopt;
  if (const std::string_view rest = digits.substr(n_whole); rest.empty() || rest == ".0") {
    if (negative && (whole == 0 || whole > Key{1} << 63)) return std::nullopt;
    return negative ? 0 - whole : whole;
  }
  // Past 15 digits, two texts may be one double.
  if (digits.size() > 16 || digits.back() <= '0') return std::nullopt;
  const double decimal = plain_decimal(text);
  return std::isnan(decimal) ? std::nullopt : std::optional(std::bit_cast<Key>(decimal));
}

}  // namespace

Buffer<Key> hash_integers(std::span<const Key> values) {
  Buffer<Key> hashes(values.size());
  parallel_for(hashes.size(), kLightGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) hashes[i] = hash_integer(values[i]);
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

Buffer<Key> rehash_numerals(const Strings& strings, std::span<const Key> written) {
  Buffer<Key> hashes(strings.size());
  parallel_for(hashes.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const auto number = number_in(strings[i]);
      hashes[i] = number ? hash_integer(*number) : written[i];
    }
  });
  return hashes;
}

}  // namespace coincide
