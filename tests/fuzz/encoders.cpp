// A libFuzzer target. The input describes an Arrow column, with chunks, offsets and nulls, in
// buffers of exactly the needed size; the codes must lead back to the cells.
#include <fuzzer/FuzzedDataProvider.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <set>

#include "encode/arrow.hpp"
#include "encode/bytes.hpp"

using namespace coincide;
using Cell = std::optional<std::string>;

namespace {

void expect(bool condition) {
  if (!condition) std::abort();
}

struct Producer {
  std::string format;
  std::deque<std::vector<char>> memory{};
  std::deque<std::vector<const void*>> buffers{};
  std::deque<ArrowArray> chunks{};

  const void* keep(const std::string& bytes) {
    return memory.emplace_back(bytes.begin(), bytes.end()).data();
  }

  template <class T>
  static std::string raw(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  // With `damaged`, one offset or view in the middle points anywhere.
  void add_chunk(const std::vector<Cell>& cells, size_t skipped, size_t width,
                 std::optional<std::int32_t> damaged) {
    std::string valid((cells.size() + 7) / 8, 0), first, text;
    const auto position = [&](size_t row) {
      return damaged && row && row == cells.size() / 2 ? *damaged
                                                       : static_cast<std::int32_t>(text.size());
    };
    for (size_t row = 0; row < cells.size(); ++row) {
      if (cells[row]) valid[row / 8] |= static_cast<char>(1 << row % 8);
      const std::string value = cells[row].value_or(std::string(width, '\x7f'));
      if (width) {
        first += value;
      } else if (format != "vu") {
        first += format == "u" ? raw(position(row)) : raw(std::int64_t{position(row)});
        text += value;
      } else {
        std::string view = raw(static_cast<std::int32_t>(value.size()));
        view += value.size() <= 12 ? value : value.substr(0, 4) + raw(0) + raw(position(row));
        text += value;
        first += view + std::string(16 - view.size(), 0);
      }
    }
    if (format == "u") first += raw(static_cast<std::int32_t>(text.size()));
    if (format == "U") first += raw(static_cast<std::int64_t>(text.size()));
    auto& own = buffers.emplace_back(std::vector{keep(valid), keep(first)});
    if (!width) own.push_back(keep(text));
    if (format == "vu") own.push_back(keep(raw(static_cast<std::int64_t>(text.size()))));
    const auto wide = [](size_t n) { return static_cast<std::int64_t>(n); };
    chunks.push_back({wide(cells.size() - skipped), -1, wide(skipped), wide(own.size()), 0,
                      own.data(), nullptr, nullptr, [](ArrowArray*) {}, nullptr});
  }

  ArrowColumn column() {
    ArrowArrayStream stream{[](ArrowArrayStream* self, ArrowSchema* out) {
                              *out = {};
                              out->format =
                                  static_cast<Producer*>(self->private_data)->format.c_str();
                              return 0;
                            },
                            [](ArrowArrayStream* self, ArrowArray* out) {
                              auto& left = static_cast<Producer*>(self->private_data)->chunks;
                              *out = left.empty() ? ArrowArray{} : left.front();
                              if (!left.empty()) left.pop_front();
                              return 0;
                            },
                            nullptr, [](ArrowArrayStream*) {}, this};
    return ArrowColumn::from_stream(stream);
  }
};

void check_strings(const ArrowColumn& column, const std::vector<Cell>& cells) {
  const auto [codes, values] = column.strings();
  std::set<std::string_view> distinct;
  for (size_t row = 0; row < cells.size(); ++row) {
    expect(cells[row] ? values[codes[row]] == *cells[row] : codes[row] == kMissing);
    if (cells[row]) distinct.insert(*cells[row]);
  }
  expect(distinct.size() == values.size());
}

template <class T>
void check_numbers(const Numbers& numbers, const std::vector<Cell>& cells) {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double,
                                  std::conditional_t<std::is_signed_v<T>, std::int64_t, Key>>;
  const EncodedNumbers encoded = encode_numbers(numbers);
  const auto bytes = encode_bytes(numbers);
  std::set<Wide> distinct;
  for (size_t row = 0; row < cells.size(); ++row) {
    T number{};
    if (cells[row]) std::memcpy(&number, cells[row]->data(), sizeof number);
    const bool missing = !cells[row] || number != number;
    expect(missing == (encoded.codes[row] == kMissing));
    expect(!bytes || missing == (bytes->cells[row] == kMissingByte));
    if (missing) continue;
    distinct.insert(number);
    expect(std::bit_cast<Wide>(encoded.values[encoded.codes[row]]) == number);
    expect(!bytes ||
           static_cast<double>(bytes->base + bytes->cells[row]) == static_cast<double>(number));
  }
  expect(std::equal(distinct.begin(), distinct.end(), encoded.values.begin(), encoded.values.end(),
                    [](Wide a, Key b) { return a == std::bit_cast<Wide>(b); }));
  expect(!bytes || bytes->in_use.size() == distinct.size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const char* formats[] = {"c", "s", "i", "l", "C", "S", "I", "L", "f", "g", "u", "U", "vu"};
  const auto choice = input.ConsumeIntegralInRange<size_t>(0, std::size(formats) - 1);
  const bool numeric = choice < 10, damage = !numeric && input.ConsumeIntegral<char>() == 1;
  const auto type = static_cast<NumberType>(choice % 10);
  const std::string prefix = input.ConsumeRandomLengthString(20);

  const auto next_cell = [&]() -> Cell {
    const auto kind = input.ConsumeIntegral<std::uint8_t>() % 8;
    if (kind == 7) return std::nullopt;
    if (!numeric) return (kind == 6 ? "" : prefix) + input.ConsumeRandomLengthString(kind * 3);
    return with_number_type(type, [&]<class T>(T) {
      const auto small = static_cast<T>(input.ConsumeIntegral<std::int8_t>() + (kind == 5) * 200);
      std::string bytes = kind == 6 ? input.ConsumeBytesAsString(sizeof(T)) : Producer::raw(small);
      bytes.resize(sizeof(T));
      return bytes;
    });
  };

  Producer producer{formats[choice]};
  std::vector<Cell> cells;
  while (input.remaining_bytes()) {
    std::vector<Cell> chunk(input.ConsumeIntegralInRange<size_t>(0, 200));
    for (Cell& cell : chunk) cell = next_cell();
    const auto skipped = input.ConsumeIntegralInRange<size_t>(0, chunk.size());
    const size_t width = with_number_type(type, [](auto number) { return sizeof number; });
    producer.add_chunk(
        chunk, skipped, numeric ? width : 0,
        damage ? std::optional(input.ConsumeIntegral<std::int32_t>()) : std::nullopt);
    cells.insert(cells.end(), chunk.begin() + static_cast<std::ptrdiff_t>(skipped), chunk.end());
  }
  const ArrowColumn column = producer.column();
  if (numeric) {
    with_number_type(type, [&]<class T>(T) { check_numbers<T>(*column.numbers(), cells); });
  } else if (!damage) {
    check_strings(column, cells);
  } else {
    try {
      expect(column.strings().codes.size() == cells.size());
    } catch (const InputError&) {  // refusing is right; reading out of bounds is not
    }
  }
  return 0;
}
