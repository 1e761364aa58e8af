// Columns of text in any of their forms. Pieces are read end to end, and give None unless they all
// hold only text and gaps.
#include "bindings/forms.hpp"
#include "bindings/objects.hpp"
#include "encode/arrow.hpp"
#include "encode/bytes.hpp"

namespace coincide::bindings {
namespace {

struct TextPiece {
  size_t size;
  StringLoader load;
};

// What make(size, loader, finish) returns, where finish(strings) turns its values into UTF-8. The
// pieces must be of one form, and numpy's also of one width: its padding is hashed with the text.
template <class Make>
auto with_texts(py::handle pieces, py::handle null, Make make) {
  const std::function<Strings(Strings)> as_read = [](Strings strings) { return strings; };
  std::optional<decltype(make(0, StringLoader(), as_read))> made;
  if (const auto objects = Objects::of_pieces(pieces)) {
    read_texts(*objects, null,
               [&](const StringLoader& load) { made = make(objects->size(), load, as_read); });
    return made;
  }
  py::list held;  // by index, as the end of an iteration over ArrowFields is a slow exception
  for (size_t i = 0, n = py::len(pieces); i < n; ++i) held.append(pieces[py::int_(i)]);
  Chunks<TextPiece> texts;
  std::optional<size_t> shared_width;  // 0 for UTF-8
  for (const py::handle piece : held) {
    size_t width = 0;
    if (is_plain_array(piece)) {
      const auto array = py::reinterpret_borrow<py::array>(piece);
      const py::dtype dtype = array.dtype();
      if (dtype.kind() != 'U' || !is_native(dtype) || array.ndim() != 1) return made;
      width = static_cast<size_t>(array.itemsize());
      texts.append(
          {static_cast<size_t>(array.size()),
           fixed_width_strings(static_cast<const char*>(array.data()), width, array.strides(0))});
    } else if (const Strings* strings = instance_of<Strings>(piece)) {
      texts.append({strings->size(), stored_strings(*strings)});
    } else if (const ArrowColumn* arrow = instance_of<ArrowColumn>(piece);
               arrow && arrow->holds_text()) {
      texts.append({arrow->size(), arrow->string_loader()});
    } else {
      return made;
    }
    if (shared_width.value_or(width) != width) return made;
    shared_width = width;
  }
  const StringLoader load = [&texts](size_t begin, size_t n, std::string_view* out) {
    texts.visit(begin, n, [out](const TextPiece& piece, size_t first, size_t m, size_t at) {
      piece.load(first, m, out + at);
    });
  };
  const auto finish = *shared_width ? [](Strings cells) { return to_utf8(cells); } : as_read;
  made = without_gil([&] { return make(texts.size(), load, finish); });
  return made;
}

py::object encode_texts(py::handle pieces, py::handle null) {
  auto encoded = with_texts(pieces, null, [](size_t size, auto&& load, auto& finish) {
    auto [codes, values] = encode_strings(size, load);
    return EncodedStrings{std::move(codes), finish(std::move(values))};
  });
  if (!encoded) return py::none();
  return py::make_tuple(to_numpy(std::move(encoded->codes)), std::move(encoded->values));
}

// Cells for a grid, as bytes if they fit and else as codes, and their values in order.
py::object text_cells(py::handle pieces, py::handle null) {
  struct Cells {
    std::optional<Bytes> bytes;
    Buffer<Code> codes;
    Strings values;
  };
  auto cells = with_texts(pieces, null, [](size_t size, auto&& load, auto& finish) {
    if (auto few = encode_strings_as_bytes(size, load)) {
      const Strings values = finish(std::move(few->values));
      const Buffer<Offset> order = sorted_order(values);
      return Cells{Bytes{std::move(few->codes), {order.begin(), order.end()}},
                   {},
                   select_strings(values, order)};
    }
    auto [codes, values] = encode_strings(size, load);
    Strings sorted = sort_strings(finish(std::move(values)), codes, codes.data());
    return Cells{{}, std::move(codes), std::move(sorted)};
  });
  if (!cells) return py::none();
  return py::make_tuple(
      cells->bytes ? py::cast(std::move(*cells->bytes)) : to_numpy(std::move(cells->codes)),
      decode(cells->values, std::nullopt, true));
}

}  // namespace

void register_texts(py::module_ module) {
  module.def("encode_texts", encode_texts);
  module.def("text_cells", text_cells);
  module.def("encode_padded_bytes", [](const py::array& array) {
    if (array.ndim() != 1) throw py::type_error("not a flat array");
    const auto load = fixed_width_strings(static_cast<const char*>(array.data()),
                                          static_cast<size_t>(array.itemsize()), array.strides(0));
    auto [codes, values] = without_gil([&] {
      EncodedStrings cells = encode_strings(static_cast<size_t>(array.size()), load);
      return EncodedStrings{std::move(cells.codes), unpadded(cells.values)};
    });
    return py::make_tuple(to_numpy(std::move(codes)), std::move(values));
  });
}

}  // namespace coincide::bindings
