#include "bindings/objects.hpp"
#include "encode/arrow.hpp"
#include "encode/arrow_export.hpp"
#include "encode/bytes.hpp"
#include "encode/codes.hpp"
#include "encode/summary_lines.hpp"

namespace coincide::bindings {
namespace {

py::tuple to_python(EncodedStrings&& encoded) {
  return py::make_tuple(to_numpy(std::move(encoded.codes)), std::move(encoded.values));
}

template <class T>
T& open_capsule(const py::capsule& capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (!pointer) throw py::error_already_set();
  return *static_cast<T*>(pointer);
}

using Raw = std::optional<Array<std::uint8_t>>;

ArrowNode make_node(std::string name, std::string format, std::int64_t length,
                    std::int64_t null_count, const std::vector<Raw>& buffers,
                    std::vector<std::shared_ptr<ArrowNode>> children) {
  ArrowNode node{std::move(name), std::move(format), length, null_count, {}, std::move(children)};
  for (const Raw& bytes : buffers) {
    auto& words = node.buffers.emplace_back(bytes ? view(bytes).size() / 8 + 1 : 0, 0);
    std::copy(view(bytes).begin(), view(bytes).end(),
              reinterpret_cast<std::uint8_t*>(words.data()));
  }
  return node;
}

py::capsule to_stream(std::shared_ptr<ArrowNode> batch) {
  return py::capsule(
      new ArrowArrayStream(export_stream(std::move(batch))), "arrow_array_stream", [](void* held) {
        const std::unique_ptr<ArrowArrayStream> stream(static_cast<ArrowArrayStream*>(held));
        if (stream->release) stream->release(stream.get());
      });
}

void register_bytes(py::module_& module) {
  module.def("summary_suspects", [](py::handle cells, const Array<double>& values, size_t n_lines,
                                    size_t length, size_t step, size_t along) {
    const auto among = [&](auto code_at) {
      return summary_suspects(n_lines, length, [&](size_t line, size_t at) {
        const Code code = code_at(line * step + at * along);
        return code < view(values).size() ? view(values)[code] : std::nan("");
      });
    };
    if (py::isinstance<Bytes>(cells)) return among(CodeAt(cells.cast<const Bytes&>()));
    const auto codes = cells.cast<Array<Code>>();
    return among([&](size_t at) { return at < view(codes).size() ? view(codes)[at] : kMissing; });
  });
  py::classh<Bytes>(module, "Bytes")
      .def("codes",
           [](const Bytes& bytes, size_t start, size_t step, size_t n) {
             const CodeAt code_at(bytes);
             Buffer<Code> codes(n);
             for (size_t i = 0; i < n; ++i) codes[i] = code_at(start + i * step);
             return to_numpy(std::move(codes));
           })
      .def_static("from_codes", [](const Array<Code>& codes) { return narrow(view(codes)); })
      .def_static("join", [](const std::vector<const Bytes*>& pieces,
                             const std::vector<Array<Code>>& maps) {
        std::vector<std::span<const Code>> views;
        for (const auto& map : maps) views.push_back(view(map));
        return without_gil([&] { return join(pieces, views); });
      });
}

void register_strings(py::module_& module) {
  py::class_<Strings>(module, "Strings")
      .def("__len__", &Strings::size)
      .def("sorted",
           [](const Strings& strings, const Array<Code>& codes) {
             EncodedStrings sorted{Buffer<Code>(view(codes).size()), {}};
             sorted.values = without_gil(
                 [&] { return sort_strings(strings, view(codes), sorted.codes.data()); });
             return to_python(std::move(sorted));
           })
      .def("sort_members",
           [](const Strings& lists) {
             return to_python(without_gil([&] { return sort_members(lists); }));
           })
      .def("plain_decimals",
           [](const Strings& strings) {
             return to_numpy(without_gil([&] { return plain_decimals(strings); }));
           })
      .def("among",
           [](const Strings& strings, const std::vector<std::string>& few) {
             Buffer<std::uint8_t> found(strings.size());
             for (size_t i = 0; i < strings.size(); ++i) {
               found[i] = std::find(few.begin(), few.end(), strings[i]) != few.end();
             }
             return to_numpy(std::move(found)).view("?");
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
      .def("decode", decode);
}

void register_arrow(py::module_& module) {
  py::class_<ArrowFields>(module, "ArrowFields")
      .def("__len__", [](const ArrowFields& fields) { return fields.columns.size(); })
      .def("__getitem__", [](const ArrowFields& fields, size_t i) { return fields.columns.at(i); });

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
      .def_property_readonly("is_dictionary", &ArrowColumn::is_dictionary)
      .def_property_readonly("is_ordered", &ArrowColumn::is_ordered)
      .def("fields",
           [](const ArrowColumn& table) {
             ArrowFields fields{table.fields()};
             py::list names;
             for (const ArrowColumn& field : fields.columns) names.append(field.name());
             return py::make_tuple(names, std::move(fields));
           })
      .def("chunk_sizes", &ArrowColumn::chunk_sizes)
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
      .def("lists", [](const ArrowColumn& column, const Array<Code>& codes) {
        return to_python(without_gil([&] { return column.lists(view(codes)); }));
      });
}

void register_codes(py::module_& module) {
  module.def("remap", [](const Array<Code>& codes, const Array<Code>& map) {
    Buffer<Code> out(view(codes).size());
    without_gil([&] { remap(view(codes), view(map), out.data()); });
    return to_numpy(std::move(out));
  });
  module.def("any_missing", [](const Array<Code>& codes) {
    return without_gil([&] { return any_missing(view(codes)); });
  });
  module.def("count_codes", [](const Array<Code>& codes, size_t n_values) {
    return to_numpy(without_gil([&] { return count_codes(view(codes), n_values); }));
  });
  module.def(
      "combine_codes", [](const std::vector<Array<Code>>& columns, const std::vector<Key>& sizes) {
        std::vector<std::span<const Code>> views;
        for (const auto& column : columns) views.push_back(view(column));
        const auto is_unequal = [&](auto column) { return column.size() != views[0].size(); };
        if (views.empty() || sizes.size() != views.size() ||
            std::any_of(views.begin(), views.end(), is_unequal)) {
          throw py::value_error("columns of unequal length");
        }
        auto [codes, keys] = without_gil([&] { return combine_codes(views, sizes); });
        return py::make_tuple(to_numpy(std::move(codes)), to_numpy(std::move(keys)));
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
  py::classh<ArrowNode>(module, "ArrowNode").def(py::init(&make_node)).def("to_stream", to_stream);
  register_bytes(module);
  register_strings(module);
  register_arrow(module);
  register_codes(module);
}

}  // namespace coincide::bindings
