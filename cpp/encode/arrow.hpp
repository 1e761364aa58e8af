#pragma once

#include <string>

#include "encode/arrow_abi.hpp"
#include "encode/numbers.hpp"
#include "encode/strings.hpp"

namespace coincide {

// One column of Arrow data, in all its chunks. It keeps the producer's buffers alive.
class ArrowColumn {
 public:
  // Both take over what they are given; a table is a column of structs.
  static ArrowColumn from_stream(ArrowArrayStream& stream);
  static ArrowColumn from_array(ArrowSchema& schema, ArrowArray& array);

  std::string_view format() const { return schema_->format; }
  std::string name() const { return schema_->name ? schema_->name : ""; }
  size_t size() const { return chunks_.size(); }
  std::vector<size_t> chunk_sizes() const;  // of those that are not empty
  bool is_dictionary() const { return schema_->dictionary; }
  bool is_ordered() const { return is_dictionary() && schema_->flags & kArrowDictionaryOrdered; }
  bool holds_numbers() const;  // or booleans, as they are stored
  bool holds_text() const;

  std::vector<ArrowColumn> fields() const;

  // Numbers, booleans, times and dictionary indices as they are stored; nothing for other types.
  std::optional<Numbers> numbers() const;

  // Text, binary and decimal values as their bytes.
  StringLoader string_loader() const;
  EncodedStrings strings() const { return encode_strings(size(), string_loader()); }

  // Every chunk's dictionary, end to end, and the rows' codes given the codes of those entries.
  ArrowColumn dictionary() const;
  Buffer<Code> look_up(std::span<const Code> entry_codes) const;

  // Every list's elements, and the rows given the elements' codes: each value is the bytes of a
  // list's codes.
  ArrowColumn elements() const;
  EncodedStrings lists(std::span<const Code> element_codes) const;

 private:
  struct Chunk {
    const ArrowArray* array;
    size_t offset, size;

    template <class T>
    const T* buffer(size_t index) const {
      return static_cast<const T*>(array->buffers[index]);
    }
    const std::uint8_t* validity() const {
      return array->null_count && array->n_buffers ? buffer<std::uint8_t>(0) : nullptr;
    }
    bool is_null(size_t row) const { return validity() && !bit_at(validity(), offset + row); }
  };

  ArrowColumn(const ArrowSchema* schema, std::shared_ptr<const void> owner)
      : schema_(schema), owner_(std::move(owner)) {}
  void append(const ArrowArray* array, size_t first, size_t size);
  void append(const ArrowArray* array) { append(array, 0, static_cast<size_t>(array->length)); }
  size_t list_offset(const Chunk& chunk, size_t row) const;
  void require(bool condition) const;

  const ArrowSchema* schema_;
  std::shared_ptr<const void> owner_;
  Chunks<Chunk> chunks_;
};

// The values of `ArrowColumn::lists`, each with its codes in ascending order.
EncodedStrings sort_members(const Strings& lists);

}  // namespace coincide
