#include "encode/dictionary.hpp"

#include <charconv>
#include <cstring>
#include <numeric>
#include <sstream>

#include "encode/codes.hpp"
#include "encode/sort.hpp"
#include "platform/parallel.hpp"

namespace coincide {
namespace {

template <class Length, class Write>  // length(i), and write(i, out) of that many bytes
Strings build_strings(size_t size, Length length, Write write) {
  Strings strings{{}, Buffer<size_t>(size + 1)};
  strings.offsets[0] = 0;
  parallel_for(size, 4 * kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) strings.offsets[i + 1] = length(i);
  });
  std::partial_sum(strings.offsets.begin(), strings.offsets.end(), strings.offsets.begin());
  strings.bytes.resize(strings.offsets.back() + 1);  // never a null pointer
  parallel_for(size, 2 * kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) write(i, &strings.bytes[strings.offsets[i]]);
  });
  return strings;
}

template <class View>  // view(i)
Strings copy_each(size_t size, View view) {
  return build_strings(
      size, [&](size_t i) { return view(i).size(); },
      [&](size_t i, char* out) { std::copy_n(view(i).data(), view(i).size(), out); });
}

std::uint32_t character_at(std::string_view cell, size_t i) {
  std::uint32_t character;
  std::memcpy(&character, cell.data() + 4 * i, 4);
  return character;
}

size_t n_characters(std::string_view cell) {
  size_t n = cell.size() / 4;
  while (n && !character_at(cell, n - 1)) --n;
  return n;
}

// How many bytes of UTF-8 follow the first.
std::uint32_t n_trailing(std::uint32_t character) {
  return std::uint32_t{character > 0x7f} + (character > 0x7ff) + (character > 0xffff);
}

void write_utf8(std::string_view cell, size_t n_bytes, char* out) {
  const size_t n = n_characters(cell);
  if (n_bytes == n) {
    for (size_t i = 0; i < n; ++i) out[i] = static_cast<char>(character_at(cell, i));
    return;
  }
  for (size_t i = 0; i < n; ++i) {
    constexpr std::uint32_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
    const std::uint32_t character = character_at(cell, i);
    if (character > 0x10ffff) {
      throw InputError("a text array holds a value that is no character; check its dtype");
    }
    std::uint32_t left = n_trailing(character);
    *out++ = static_cast<char>(kLeads[left] | character >> 6 * left);
    while (left--) *out++ = static_cast<char>(0x80 | (character >> 6 * left & 0x3f));
  }
}

}  // namespace

Strings copy_strings(std::span<const std::string_view> views) {
  return copy_each(views.size(), [views](size_t i) { return views[i]; });
}

Strings select_strings(const Strings& strings, std::span<const Offset> positions) {
  return copy_each(positions.size(), [&](size_t i) { return strings[positions[i]]; });
}

Buffer<Offset> sorted_order(const Strings& strings) {
  Buffer<KeyedIndex> pairs(strings.size());
  size_t shared = pairs.empty() ? 0 : strings[0].size();
  for (size_t i = 1; i < pairs.size(); ++i) {
    const std::string_view a = strings[0].substr(0, shared), b = strings[i];
    shared = static_cast<size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first -
                                 a.begin());
  }
  for (Offset i = 0; i < pairs.size(); ++i) {
    const std::string_view head = strings[i].substr(shared, 8);
    pairs[i] = {0, i};
    for (size_t k = 0; k < head.size(); ++k)
      pairs[i].key |= Key{static_cast<std::uint8_t>(head[k])} << (56 - 8 * k);
  }
  sort_by_key(pairs);
  Buffer<Offset> order(pairs.size());
  for (size_t begin = 0, end = 0; begin < pairs.size(); begin = end) {
    for (; end < pairs.size() && pairs[end].key == pairs[begin].key; ++end)
      order[end] = pairs[end].index;
    std::sort(order.data() + begin, order.data() + end,
              [&](Offset a, Offset b) { return strings[a] < strings[b]; });
  }
  return order;
}

Strings sort_strings(const Strings& strings, std::span<const Code> codes, Code* out) {
  const Buffer<Offset> order = sorted_order(strings);
  Buffer<Code> ranks(order.size());
  for (Code rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  remap(codes, ranks, out);
  return select_strings(strings, order);
}

Strings unpadded(const Strings& cells) {
  return copy_each(cells.size(), [&](size_t i) {
    return cells[i].substr(0, cells[i].find_last_not_of('\0') + 1);
  });
}

Strings to_utf8(const Strings& cells) {
  const auto n_bytes = [&](size_t i) {
    const std::string_view cell = cells[i];
    const size_t n = n_characters(cell);
    std::uint32_t trailing = 0;
    for (size_t k = 0; k < n; ++k) trailing += n_trailing(character_at(cell, k));
    return n + trailing;
  };
  return build_strings(cells.size(), n_bytes,
                       [&](size_t i, char* out) { write_utf8(cells[i], n_bytes(i), out); });
}

double plain_decimal(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-'));
  size_t n_points = 0, n_digits = 0;
  for (const char character : digits) {
    n_points += character == '.';
    n_digits += character >= '0' && character <= '9';
  }
  if (n_points != 1 || n_digits == 0 || n_digits + 1 != digits.size()) return kUndefined;
  double value = kUndefined;  // stays so if it is out of range
#if defined(__cpp_lib_to_chars)
  std::from_chars(text.data(), text.data() + text.size(), value);
#else
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  if (!(stream >> value)) return kUndefined;
#endif
  return value;
}

Buffer<double> plain_decimals(const Strings& strings) {
  Buffer<double> values(strings.size());
  parallel_for(values.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) values[i] = plain_decimal(strings[i]);
  });
  return values;
}

}  // namespace coincide
