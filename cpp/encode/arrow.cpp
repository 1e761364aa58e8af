#include "encode/arrow.hpp"

#include <cstdlib>
#include <cstring>
#include <deque>

#include "platform/parallel.hpp"

namespace coincide {
namespace {

// Takes over an Arrow structure and releases it at the end.
template <class T>
struct Owned : T {
  Owned() : T{} {}
  explicit Owned(T& source) : T(source) { source.release = nullptr; }
  Owned(const Owned&) = delete;
  ~Owned() {
    if (this->release) this->release(this);
  }
};

struct Storage {
  std::deque<Owned<ArrowSchema>> schemas;
  std::deque<Owned<ArrowArray>> arrays;
};

std::optional<NumberType> number_type(std::string_view format) {
  if (format == "tdD" || format == "tts" || format == "ttm") return NumberType::i32;
  if (format.size() >= 3 && format[0] == 't' && format[1] != 'i') return NumberType::i64;
  if (format == "e") return NumberType::u16;
  if (format == "b") return NumberType::u8;
  const size_t index = format.size() == 1 ? std::string_view("csilCSILfg").find(format) : 10;
  if (index >= 10) return std::nullopt;
  return static_cast<NumberType>(index);
}

// Bytes a value for "w:BYTES" and "d:PRECISION,SCALE[,BITS]"; 0 for other formats.
size_t fixed_width(const std::string& format) {
  if (format.starts_with("w:")) return std::strtoul(format.c_str() + 2, nullptr, 10);
  if (!format.starts_with("d:")) return 0;
  if (format.find(',') == format.rfind(',')) return 16;
  return std::strtoul(format.c_str() + format.rfind(',') + 1, nullptr, 10) / 8;
}

[[noreturn]] void malformed() {
  throw InputError(
      "an Arrow column has offsets or indices outside its buffers; validate the table");
}

// Buffers that came out of a pickle or a stream need not be aligned.
template <class T>
T element(const void* buffer, size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof value, sizeof value);
  return value;
}

// Strings [first, first + n) of a chunk that ends at string `last`.
template <class Position>
void load_by_offsets(const ArrowArray& array, size_t first, size_t n, size_t last,
                     std::string_view* out) {
  const void* offsets = array.buffers[1];
  const auto* data = static_cast<const char*>(array.buffers[2]);
  const auto limit = element<Position>(offsets, last);
  prefetch_page_ahead(static_cast<const char*>(offsets) + first * sizeof limit, n * sizeof limit);
  for (size_t i = 0; i < n; ++i) {
    const auto begin = element<Position>(offsets, first + i);
    const auto end = element<Position>(offsets, first + i + 1);
    if (begin < 0 || begin > end || end > limit) malformed();
    out[i] = {data ? data + begin : "", static_cast<size_t>(end - begin)};
  }
}

// A view is 16 bytes: the length, then up to 12 bytes of text, or a prefix, a buffer and an offset.
std::string_view read_view(const ArrowArray& array, const char* view) {
  std::uint32_t fields[4];
  std::memcpy(fields, view, sizeof fields);
  if (fields[0] <= 12) return {view + 4, fields[0]};
  const void* sizes = array.buffers[array.n_buffers - 1];
  if (fields[2] >= array.n_buffers - 3 ||
      std::int64_t{fields[3]} + fields[0] > element<std::int64_t>(sizes, fields[2])) {
    malformed();
  }
  return {static_cast<const char*>(array.buffers[2 + fields[2]]) + fields[3], fields[0]};
}

}  // namespace

ArrowColumn ArrowColumn::from_stream(ArrowArrayStream& source) {
  if (!source.release) throw InputError("the Arrow stream was already read; pass a fresh one");
  Owned<ArrowArrayStream> stream(source);
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* message = stream.get_last_error(&stream);
    throw InputError(message ? message : "the Arrow stream failed without a message");
  };
  const auto storage = std::make_shared<Storage>();
  check(stream.get_schema(&stream, &storage->schemas.emplace_back()));
  ArrowColumn column(&storage->schemas[0], storage);
  for (;;) {
    checkpoint();
    ArrowArray& array = storage->arrays.emplace_back();
    check(stream.get_next(&stream, &array));
    if (!array.release) return column;
    column.append(&array);
  }
}

ArrowColumn ArrowColumn::from_array(ArrowSchema& schema, ArrowArray& array) {
  if (!array.release) throw InputError("the Arrow array was already read; pass a fresh one");
  const auto storage = std::make_shared<Storage>();
  ArrowColumn column(&storage->schemas.emplace_back(schema), storage);
  column.append(&storage->arrays.emplace_back(array));
  return column;
}

void ArrowColumn::append(const ArrowArray* array, size_t first, size_t size) {
  if (!array || array->length < 0 || array->offset < 0 ||
      first + size > static_cast<size_t>(array->length)) {
    malformed();
  }
  chunks_.append({array, static_cast<size_t>(array->offset) + first, size});
  check_size(chunks_.size());
}

void ArrowColumn::require(bool condition) const {
  if (condition) return;
  throw InputError("column '" + name() + "' has the Arrow type '" + schema_->format +
                   "', which cannot hold labels or ids; cast it to numbers or text");
}

std::vector<size_t> ArrowColumn::chunk_sizes() const {
  std::vector<size_t> sizes;
  for (const Chunk& chunk : chunks_.pieces()) sizes.push_back(chunk.size);
  return sizes;
}

std::vector<ArrowColumn> ArrowColumn::fields() const {
  require(format() == "+s");
  std::vector<ArrowColumn> fields;
  for (std::int64_t index = 0; index < schema_->n_children; ++index) {
    fields.push_back({schema_->children[index], owner_});
    for (const Chunk& chunk : chunks_.pieces()) {
      if (index >= chunk.array->n_children) malformed();
      fields.back().append(chunk.array->children[index], chunk.offset, chunk.size);
    }
  }
  for (const Chunk& chunk : chunks_.pieces()) {
    for (size_t row = 0; chunk.validity() && row < chunk.size; ++row) {
      if (chunk.is_null(row)) throw InputError("the Arrow table has a null row; drop such rows");
    }
  }
  return fields;
}

std::optional<Numbers> ArrowColumn::numbers() const {
  const auto type = number_type(schema_->format);
  if (!type) return std::nullopt;
  const size_t width = with_number_type(*type, [](auto number) { return sizeof number; });
  Numbers numbers{{}, {owner_}, format() == "b"};
  for (const Chunk& chunk : chunks_.pieces()) {
    if (chunk.array->n_buffers != 2) malformed();
    const char* data;
    if (format() == "b") {
      const auto unpacked = std::make_shared<Buffer<char>>(chunk.size);
      for (size_t i = 0; i < chunk.size; ++i) {
        (*unpacked)[i] = bit_at(chunk.buffer<std::uint8_t>(1), chunk.offset + i);
      }
      data = unpacked->data();
      numbers.owners.push_back(unpacked);
    } else {
      data = chunk.buffer<char>(1) + chunk.offset * width;
    }
    numbers.chunks.append({*type, data, chunk.size, static_cast<std::ptrdiff_t>(width), nullptr,
                           chunk.validity(), chunk.offset});
  }
  return numbers;
}

bool ArrowColumn::holds_numbers() const {
  return !is_dictionary() && format().size() == 1 && std::strchr("bcsilCSILfg", format()[0]);
}

bool ArrowColumn::holds_text() const {
  return !is_dictionary() && (format() == "u" || format() == "U" || format() == "vu");
}

StringLoader ArrowColumn::string_loader() const {
  const std::string type(format());
  const bool small = type == "u" || type == "z", large = type == "U" || type == "Z";
  const bool views = type == "vu" || type == "vz";
  const size_t width = fixed_width(type);
  require(small || large || views || width);
  for (const Chunk& chunk : chunks_.pieces()) {
    if (chunk.array->n_buffers < (width ? 2 : 3)) malformed();
  }
  return [=, this](size_t begin, size_t n, std::string_view* all) {
    chunks_.visit(begin, n, [&](const Chunk& chunk, size_t first, size_t m, size_t at) {
      std::string_view* out = all + at;
      const size_t start = chunk.offset + first, end = chunk.offset + chunk.size;
      if (small) load_by_offsets<std::int32_t>(*chunk.array, start, m, end, out);
      if (large) load_by_offsets<std::int64_t>(*chunk.array, start, m, end, out);
      const char* cells = chunk.buffer<char>(1);
      const std::uint8_t* valid = chunk.validity();
      for (size_t i = 0; width && i < m; ++i) out[i] = {cells + width * (start + i), width};
      if (views) {
        prefetch_page_ahead(cells + 16 * start, 16 * m);
        for (size_t i = 0; i < m; ++i) {  // the view of a null may be anything
          const bool null = valid && !bit_at(valid, start + i);
          out[i] = null ? std::string_view() : read_view(*chunk.array, cells + 16 * (start + i));
        }
      } else if (valid) {
        for (size_t i = 0; i < m; ++i) {
          if (!bit_at(valid, start + i)) out[i] = {};
        }
      }
    });
  };
}

ArrowColumn ArrowColumn::dictionary() const {
  require(is_dictionary());
  ArrowColumn entries(schema_->dictionary, owner_);
  for (const Chunk& chunk : chunks_.pieces()) {
    if (!chunk.array->dictionary) malformed();
    entries.append(chunk.array->dictionary);
  }
  return entries;
}

Buffer<Code> ArrowColumn::look_up(std::span<const Code> entry_codes) const {
  const auto indices = numbers();
  require(indices && dictionary().size() == entry_codes.size());
  Buffer<Code> codes(size());
  size_t row = 0;
  for (const Chunk& chunk : chunks_.pieces()) {
    const auto entries = entry_codes.first(static_cast<size_t>(chunk.array->dictionary->length));
    entry_codes = entry_codes.subspan(entries.size());
    parallel_for(chunk.size, kLightGrain, [&](size_t begin, size_t end) {
      double index[kBlock];
      for_blocks(row + begin, row + end, [&](size_t first, size_t n) {
        load_doubles(*indices, first, n, index);
        for (size_t i = 0; i < n; ++i) {
          if (index[i] < 0 || index[i] >= static_cast<double>(entries.size())) malformed();
          codes[first + i] = index[i] >= 0 ? entries[static_cast<Code>(index[i])] : kMissing;
        }
      });
    });
    row += chunk.size;
  }
  return codes;
}

size_t ArrowColumn::list_offset(const Chunk& chunk, size_t row) const {
  const bool fixed_size = schema_->format[1] == 'w';
  if (chunk.array->n_buffers != (fixed_size ? 1 : 2) || chunk.array->n_children != 1) malformed();
  if (fixed_size) return (chunk.offset + row) * std::strtoul(schema_->format + 3, nullptr, 10);
  const std::int64_t offset =
      schema_->format[1] == 'l' ? element<std::int32_t>(chunk.buffer<void>(1), chunk.offset + row)
                                : element<std::int64_t>(chunk.buffer<void>(1), chunk.offset + row);
  if (offset < 0) malformed();
  return static_cast<size_t>(offset);
}

ArrowColumn ArrowColumn::elements() const {
  require((format() == "+l" || format() == "+L" || format().starts_with("+w:")) &&
          schema_->n_children == 1);
  ArrowColumn elements(schema_->children[0], owner_);
  for (const Chunk& chunk : chunks_.pieces()) {
    const size_t begin = list_offset(chunk, 0), end = list_offset(chunk, chunk.size);
    if (end < begin) malformed();
    elements.append(chunk.array->children[0], begin, end - begin);
  }
  return elements;
}

EncodedStrings ArrowColumn::lists(std::span<const Code> element_codes) const {
  require(elements().size() == element_codes.size());
  std::vector<std::string_view> rows;
  rows.reserve(size());
  // A null pointer would be a missing row.
  const char* begin = element_codes.empty() ? "" : reinterpret_cast<const char*>(&element_codes[0]);
  for (const Chunk& chunk : chunks_.pieces()) {
    const size_t last = list_offset(chunk, chunk.size);
    for (size_t row = 0; row < chunk.size; ++row) {
      const size_t from = list_offset(chunk, row), to = list_offset(chunk, row + 1);
      if (to < from || to > last) malformed();
      const size_t bytes = sizeof(Code) * (to - from);
      rows.push_back(chunk.is_null(row) ? std::string_view() : std::string_view(begin, bytes));
      begin += bytes;
    }
  }
  return encode_strings(rows.size(), [&](size_t first, size_t n, std::string_view* out) {
    std::copy_n(rows.data() + first, n, out);
  });
}

EncodedStrings sort_members(const Strings& lists) {
  Strings sorted{Buffer<char>(lists.offsets.back() + 1), lists.offsets};  // never a null pointer
  parallel_for(lists.size(), kHeavyGrain, [&](size_t begin, size_t end) {
    std::vector<Code> members;
    for (size_t i = begin; i < end; ++i) {
      members.resize(lists[i].size() / sizeof(Code));
      if (members.empty()) continue;
      const size_t bytes = sizeof(Code) * members.size();
      std::memcpy(members.data(), lists[i].data(), bytes);
      std::sort(members.begin(), members.end());
      std::memcpy(&sorted.bytes[lists.offsets[i]], members.data(), bytes);
    }
  });
  return encode_strings(sorted.size(), stored_strings(sorted));
}

}  // namespace coincide
