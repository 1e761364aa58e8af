#include "bindings/common.hpp"
#include "encode/arrow.hpp"
#include "encode/bytes.hpp"
#include "encode/codes.hpp"

namespace coincide::bindings {
namespace {

std::shared_ptr<const void> keep(py::object object) {
  return {object.release().ptr(), [](PyObject* held) {
            const py::gil_scoped_acquire acquire;
            Py_DECREF(held);
          }};
}

NumberType number_type(const py::dtype& dtype) {
  const int step = dtype.itemsize() == 8 ? 3 : static_cast<int>(dtype.itemsize() / 2);
  if (dtype.kind() == 'i') return static_cast<NumberType>(step);
  if (dtype.kind() == 'u' || dtype.kind() == 'b') return static_cast<NumberType>(4 + step);
  if (dtype.char_() == 'f') return NumberType::f32;
  if (dtype.kind() == 'f' && dtype.itemsize() == 8) return NumberType::f64;
  throw py::type_error("not an array of native numbers");
}

Numbers view_numbers(const py::array& array, const std::optional<Array<bool>>& mask) {
  if (array.ndim() != 1 || (mask && mask->size() != array.size())) {
    throw py::type_error("not a flat array with a mask of its size");
  }
  Numbers numbers{{}, {keep(array)}};
  if (mask) numbers.owners.push_back(keep(*mask));
  numbers.chunks.append({number_type(array.dtype()), static_cast<const char*>(array.data()),
                         static_cast<size_t>(array.size()), array.strides(0),
                         mask ? reinterpret_cast<const std::uint8_t*>(mask->data()) : nullptr});
  return numbers;
}

py::tuple to_python(EncodedStrings&& encoded) {
  return py::make_tuple(to_numpy(std::move(encoded.codes)), std::move(encoded.values));
}

template <class T>
T& open_capsule(const py::capsule& capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (!pointer) throw py::error_already_set();
  return *static_cast<T*>(pointer);
}

void register_numbers(py::module_& module) {
  py::class_<Numbers>(module, "Numbers")
      .def(py::init(&view_numbers), "array"_a, "mask"_a = py::none())
      .def("__len__", [](const Numbers& numbers) { return numbers.chunks.size(); })
      .def("to_floats",
           [](const Numbers& numbers) {
             return to_numpy(without_gil([&] { return to_doubles(numbers); }));
           })
      .def("encode", [](const Numbers& numbers) {
        auto [codes, values, type] = without_gil([&] { return encode_numbers(numbers); });
        const char* dtype = type == NumberType::f64 ? "f8" : type == NumberType::i64 ? "i8" : "u8";
        return py::make_tuple(to_numpy(std::move(codes)), to_numpy(std::move(values)).view(dtype));
      });

  py::classh<Bytes>(module, "Bytes")
      .def_static("encode",
                  [](const std::vector<const Numbers*>& columns) {
                    Numbers joined;
                    for (const Numbers* column : columns) {
                      for (const auto& chunk : column->chunks.pieces()) joined.chunks.append(chunk);
                    }
                    return without_gil([&] { return encode_bytes(joined); });
                  })
      .def_static("from_codes", [](const Array<Code>& codes) { return narrow(view(codes)); })
      .def_static(
          "join",
          [](const std::vector<const Bytes*>& pieces, const std::vector<Array<Code>>& maps) {
            std::vector<std::span<const Code>> views;
            for (const auto& map : maps) views.push_back(view(map));
            return without_gil([&] { return join(pieces, views); });
          })
      .def("numbers", [](const Bytes& bytes) {
        py::array_t<std::int64_t> numbers(static_cast<py::ssize_t>(bytes.in_use.size()));
        std::int64_t* out = numbers.mutable_data();
        for (const std::uint8_t byte : bytes.in_use) *out++ = bytes.base + byte;
        return numbers;
      });
}

void register_strings(py::module_& module) {
  py::class_<Strings>(module, "Strings")
      .def("__len__", &Strings::size)
      .def("sorted_order",
           [](const Strings& strings) {
             return to_numpy(without_gil([&] { return sorted_order(strings); }));
           })
      .def("edge_bytes",  // which byte values begin or end some string
           [](const Strings& strings) {
             Buffer<std::uint8_t> seen(256, 0);
             for (size_t i = 0; i < strings.size(); ++i) {
               if (strings[i].empty()) continue;
               seen[static_cast<std::uint8_t>(strings[i].front())] = 1;
               seen[static_cast<std::uint8_t>(strings[i].back())] = 1;
             }
             return to_numpy(std::move(seen)).view("?");
           })
      .def("decode", [](const Strings& strings, const char* encoding, size_t begin, size_t end) {
        py::list decoded;
        for (size_t i = begin; i < std::min(end, strings.size()); ++i) {
          const auto size = static_cast<py::ssize_t>(strings[i].size());
          PyObject* value =
              encoding ? PyUnicode_Decode(strings[i].data(), size, encoding, "surrogatepass")
                       : PyBytes_FromStringAndSize(strings[i].data(), size);
          if (!value) throw py::error_already_set();
          decoded.append(py::reinterpret_steal<py::object>(value));
        }
        return decoded;
      });

  module.def("encode_padded", [](const py::array& array) {
    if (!(array.flags() & py::array::c_style)) throw py::type_error("not a contiguous array");
    const auto load =
        padded_strings(static_cast<const char*>(array.data()),
                       static_cast<size_t>(array.itemsize()), array.dtype().kind() == 'U' ? 4 : 1);
    const auto size = static_cast<size_t>(array.size());
    return to_python(without_gil([&] { return encode_strings(size, load); }));
  });
}

void register_arrow(py::module_& module) {
  py::class_<ArrowColumn>(module, "ArrowColumn")
      .def_static("from_stream",
                  [](const py::capsule& capsule) {
                    auto& stream = open_capsule<ArrowArrayStream>(capsule, "arrow_array_stream");
                    return without_gil([&] { return ArrowColumn::from_stream(stream); });
                  })
      .def_static("from_array",
                  [](const py::capsule& schema, const py::capsule& array) {
                    return ArrowColumn::from_array(
                        open_capsule<ArrowSchema>(schema, "arrow_schema"),
                        open_capsule<ArrowArray>(array, "arrow_array"));
                  })
      .def("__len__", &ArrowColumn::size)
      .def_property_readonly("format", &ArrowColumn::format)
      .def_property_readonly("name", &ArrowColumn::name)
      .def_property_readonly("is_dictionary", &ArrowColumn::is_dictionary)
      .def_property_readonly("is_ordered", &ArrowColumn::is_ordered)
      .def("fields", &ArrowColumn::fields)
      .def("numbers", &ArrowColumn::numbers)
      .def("dictionary", &ArrowColumn::dictionary)
      .def("elements", &ArrowColumn::elements)
      .def("strings",
           [](const ArrowColumn& column) {
             return to_python(without_gil([&] { return column.strings(); }));
           })
      .def("look_up",
           [](const ArrowColumn& column, const Array<Code>& codes) {
             return to_numpy(without_gil([&] { return column.look_up(view(codes)); }));
           })
      .def("sets", [](const ArrowColumn& column, const Array<Code>& codes) {
        return to_python(without_gil([&] { return column.sets(view(codes)); }));
      });
}

void register_codes(py::module_& module) {
  module.def("remap", [](const Array<Code>& codes, const Array<Code>& map) {
    Buffer<Code> out(view(codes).size());
    without_gil([&] { remap(view(codes), view(map), out.data()); });
    return to_numpy(std::move(out));
  });
  module.def("count_codes", [](const Array<Code>& codes, size_t n_values) {
    return to_numpy(without_gil([&] { return count_codes(view(codes), n_values); }));
  });
  module.def("per_item", [](const Array<Code>& items, size_t n_items, const Array<Code>& values) {
    if (items.size() != values.size()) throw py::value_error("columns of unequal length");
    PerItem result = without_gil([&] { return per_item(view(items), n_items, view(values)); });
    const auto row = result.conflict == kMissing ? std::nullopt : std::optional(result.conflict);
    return py::make_tuple(to_numpy(std::move(result.values)), row);
  });
}

}  // namespace

void register_encode(py::module_ module) {
  register_numbers(module);
  register_strings(module);
  register_arrow(module);
  register_codes(module);
}

}  // namespace coincide::bindings
