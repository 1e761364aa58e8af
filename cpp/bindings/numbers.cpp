// Columns of numbers in any of their forms: numpy, Arrow and Python objects.
#include <cstring>

#include "bindings/forms.hpp"
#include "bindings/objects.hpp"
#include "encode/arrow.hpp"
#include "encode/bytes.hpp"
#include "encode/halves.hpp"

namespace coincide::bindings {
namespace {

std::shared_ptr<const void> keep(py::object object) {
  return {object.release().ptr(), [](PyObject* held) {
            const py::gil_scoped_acquire acquire;
            Py_DECREF(held);
          }};
}

std::optional<Numbers> array_numbers(py::array array) {
  const char kind = array.dtype().kind();
  if (!std::strchr("biuf", kind) || array.ndim() != 1) return std::nullopt;
  Numbers numbers{{}, {}, kind == 'b'};
  const std::uint8_t* gaps = nullptr;
  const py::object mask =
      is_plain_array(array) ? py::none() : py::getattr(array, "mask", py::none());
  if (py::isinstance<py::array>(mask) && py::array(mask).ndim()) {
    const Array<bool> flags(mask);
    if (flags.size() != array.size()) throw py::type_error("not a mask of the array's size");
    gaps = reinterpret_cast<const std::uint8_t*>(flags.data());
    numbers.owners.push_back(keep(flags));
  }
  if (array.itemsize() > 8) {
    array = Array<double>(array);
  } else if (!is_native(array.dtype())) {
    array = py::array::ensure(array).attr("astype")(array.dtype().attr("newbyteorder")());
  }
  const int step = array.itemsize() == 8 ? 3 : static_cast<int>(array.itemsize() / 2);
  NumberChunk chunk{static_cast<NumberType>(step + (kind == 'i'   ? 0
                                                    : kind == 'f' ? 6
                                                                  : 4)),
                    static_cast<const char*>(array.data()), static_cast<size_t>(array.size()),
                    array.strides(0), gaps};
  if (kind == 'f' && array.itemsize() == 2) {
    numbers.owners.push_back(without_gil([&] { return widen_halves(chunk); }));
  }
  numbers.chunks.append(chunk);
  numbers.owners.push_back(keep(std::move(array)));
  return numbers;
}

std::optional<Numbers> arrow_numbers(const ArrowColumn& column) {
  return column.holds_numbers() ? column.numbers() : std::nullopt;
}

std::optional<Numbers> numbers_of(py::handle column, py::handle null) {
  if (const auto run = ObjectRun::of(column)) return read_numbers(Objects(*run), null);
  if (py::isinstance<py::array>(column)) {
    return array_numbers(py::reinterpret_borrow<py::array>(column));
  }
  const ArrowColumn* arrow = instance_of<ArrowColumn>(column);
  return arrow ? arrow_numbers(*arrow) : std::nullopt;
}

template <class Pieces, class Read>  // read(piece)
std::optional<Numbers> join_numbers(const Pieces& pieces, Read read) {
  std::optional<Numbers> joined;
  for (const auto& piece : pieces) {
    auto numbers = read(piece);
    if (!numbers) return std::nullopt;
    if (!joined) {
      joined = std::move(numbers);
      continue;
    }
    for (const NumberChunk& chunk : numbers->chunks.pieces()) joined->chunks.append(chunk);
    std::move(numbers->owners.begin(), numbers->owners.end(), std::back_inserter(joined->owners));
    joined->is_bool &= numbers->is_bool;
  }
  return joined;
}

// The pieces end to end, if they all hold only numbers and gaps.
std::optional<Numbers> joined_numbers(const py::object& pieces, py::handle null) {
  if (const auto objects = Objects::of_pieces(pieces)) return read_numbers(*objects, null);
  if (!PyList_Check(pieces.ptr())) {
    if (const auto* fields = instance_of<ArrowFields>(pieces)) {
      return join_numbers(fields->columns, arrow_numbers);
    }
  }
  return join_numbers(py::tuple(pieces),
                      [null](py::handle piece) { return numbers_of(piece, null); });
}

py::array as_bools(const py::array& values) { return Array<bool>(values); }

bool has_one_type(const Numbers& numbers) {
  const auto& chunks = numbers.chunks.pieces();
  return std::all_of(chunks.begin(), chunks.end(),
                     [&](const NumberChunk& chunk) { return chunk.type == chunks[0].type; });
}

py::tuple encode_column(const Numbers& numbers) {
  if (!has_one_type(numbers)) throw py::type_error("numbers of several types");
  auto [codes, keys, type] = without_gil([&] { return encode_numbers(numbers); });
  const py::array bits = to_numpy(std::move(keys));
  const py::dtype dtype = type == NumberType::f64   ? py::dtype::of<double>()
                          : type == NumberType::i64 ? py::dtype::of<std::int64_t>()
                                                    : bits.dtype();
  const py::array values(dtype, bits.size(), bits.data(), bits);
  return py::make_tuple(to_numpy(std::move(codes)), numbers.is_bool ? as_bools(values) : values);
}

// Cells for a grid and their values, if the numbers are whole and close together.
py::object as_bytes(const Numbers& numbers) {
  auto bytes = without_gil([&] { return encode_bytes(numbers); });
  if (!bytes) return py::none();
  py::array_t<std::int64_t> values(static_cast<py::ssize_t>(bytes->in_use.size()));
  std::int64_t* out = values.mutable_data();
  for (const std::uint8_t byte : bytes->in_use) *out++ = bytes->base + byte;
  return py::make_tuple(std::move(*bytes), numbers.is_bool ? as_bools(values) : py::array(values));
}

Numbers slice_of(const Numbers& numbers, const py::slice& rows) {
  size_t begin, end, step, n;
  if (!rows.compute(numbers.chunks.size(), &begin, &end, &step, &n)) throw py::error_already_set();
  if (step != 1) throw py::value_error("not consecutive rows");
  Numbers part{{}, numbers.owners, numbers.is_bool};
  numbers.chunks.visit(begin, n, [&](NumberChunk chunk, size_t first, size_t m, size_t) {
    chunk.data += static_cast<std::ptrdiff_t>(first) * chunk.stride;
    chunk.size = m;
    if (chunk.mask) chunk.mask += first;
    chunk.valid_offset += first;
    part.chunks.append(chunk);
  });
  return part;
}

py::array to_floats(const Numbers& numbers) {
  return to_numpy(without_gil([&] { return to_doubles(numbers); }));
}

// Numbers that were read from objects, in the type that numpy would give them; a gap is NaN.
py::array to_array(const Numbers& numbers) {
  const NumberChunk& chunk = numbers.chunks.pieces().at(0);
  if (chunk.mask) return to_floats(numbers);
  const py::dtype dtype =
      with_number_type(chunk.type, []<class T>(T) { return py::dtype::of<T>(); });
  const py::array array(dtype, {chunk.size}, {chunk.stride}, chunk.data, py::cast(numbers));
  if (numbers.is_bool) return as_bools(array);
  return dtype.kind() == 'i' ? py::array(Array<std::int64_t>(array)) : array;
}

}  // namespace

void register_numbers(py::module_ module) {
  py::class_<Numbers>(module, "Numbers")
      .def("__len__", [](const Numbers& numbers) { return numbers.chunks.size(); })
      .def("__getitem__", slice_of)
      .def_property_readonly("has_one_type", has_one_type)
      .def("to_floats", to_floats)
      .def("to_array", to_array)
      .def("as_bytes", as_bytes)
      .def("encode", encode_column);
  module.def("numbers_of", numbers_of);
  module.def("joined_numbers", joined_numbers);
}

}  // namespace coincide::bindings
