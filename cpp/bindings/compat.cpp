#include <cmath>

#include "bindings/common.hpp"
#include "compat/table_kappa.hpp"
#include "compat/tables.hpp"
#include "platform/compiler.hpp"

namespace coincide::bindings {
namespace {

py::object owned(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

bool is_plain(const py::object& value) {
  return PyUnicode_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr());
}

bool is_nan(const py::object& label) {
  if (PyFloat_Check(label.ptr())) return std::isnan(PyFloat_AS_DOUBLE(label.ptr()));
  return py::bool_(owned(PyObject_RichCompare(label.ptr(), label.ptr(), Py_NE)));
}

Code find_code(const py::dict& codes, const py::object& value) {
  PyObject* known = PyDict_GetItemWithError(codes.ptr(), value.ptr());
  if (!known && PyErr_Occurred()) throw py::error_already_set();
  return known ? static_cast<Code>(PyLong_AsSize_t(known)) : kMissing;
}

Code add_code(const py::dict& codes, const py::object& value) {
  const auto code = static_cast<Code>(codes.size());
  codes[value] = code;
  return code;
}

// The rows of a shuffled list, and their cells, lie all over memory.
void prefetch_rows(PyObject* rows, py::ssize_t current) {
  if (!PyList_CheckExact(rows) || current + 16 >= PyList_GET_SIZE(rows)) return;
  prefetch(PyList_GET_ITEM(rows, current + 16));
  PyObject* row = PyList_GET_ITEM(rows, current + 8);
  if (!PyTuple_CheckExact(row) && !PyList_CheckExact(row)) return;
  const py::ssize_t n = std::min<py::ssize_t>(PySequence_Fast_GET_SIZE(row), 3);
  for (py::ssize_t i = 0; i < n; ++i) prefetch(PySequence_Fast_ITEMS(row)[i]);
}

// NLTK's (coder, item, label) rows as the coders' codes, the items, and the labels' codes. New
// coders and labels join their dicts. Rows whose label is NaN, `null` or in `missing` are skipped.
py::tuple split_triples(const py::iterable& rows, const py::dict& coder_codes,
                        const py::dict& label_codes, const py::frozenset& missing,
                        const py::handle& null) {
  Buffer<Code> coders, labels;
  py::list items;
  py::ssize_t n_rows = 0;
  for (const py::handle row : rows) {
    if (++n_rows % 65536 == 0) raise_if_interrupted();
    prefetch_rows(rows.ptr(), n_rows);
    const py::object cells = owned(PySequence_Fast(row.ptr(), "a row is not (coder, item, label)"));
    if (PySequence_Fast_GET_SIZE(cells.ptr()) != 3) {
      throw py::value_error("a row must hold three values: (coder, item, label)");
    }
    const auto cell = [&](size_t i) {  // owned, as hashing one may run code that changes the row
      return py::reinterpret_borrow<py::object>(PySequence_Fast_ITEMS(cells.ptr())[i]);
    };
    const py::object coder = cell(0), item = cell(1), label = cell(2);
    if (!missing.empty() && missing.contains(label)) continue;
    const Code known_label = find_code(label_codes, label);
    if (known_label == kMissing && !label.is_none() && (label.is(null) || is_nan(label))) continue;
    if (!is_plain(item)) py::hash(item);  // refuses a list
    const Code known_coder = find_code(coder_codes, coder);
    coders.push_back(known_coder == kMissing ? add_code(coder_codes, coder) : known_coder);
    labels.push_back(known_label == kMissing ? add_code(label_codes, label) : known_label);
    items.append(item);
  }
  return py::make_tuple(to_numpy(std::move(coders)), items, to_numpy(std::move(labels)));
}

void require(bool holds, const char* message) {
  if (!holds) throw py::value_error(message);
}

}  // namespace

void register_compat(py::module_ module) {
  module.def("split_triples", split_triples);
  module.def("counts_by_item", [](const Dataset& data) {
    return to_numpy(without_gil([&] { return counts_by_item(data); }));
  });
  module.def("merge_counts", [](const Array<std::int64_t>& counts) -> std::shared_ptr<Dataset> {
    require(counts.ndim() == 2 && counts.size() > 0, "not a table");
    const auto width = static_cast<size_t>(counts.shape(1));
    auto rows = without_gil([&] { return merge_counts(view(counts), width); });
    return rows ? std::make_shared<Dataset>(share(std::move(*rows)), Design{width}) : nullptr;
  });
  module.def("cross_table", [](const Dataset& data, const std::optional<Array<double>>& weights) {
    require(!weights || view(weights).size() == data.n_item_ids(), "not one an item");
    return to_numpy(without_gil([&] { return cross_table(data, view(weights)); }));
  });
  module.def("table_kappa",
             [](const Array<double>& table, const SharedDistance& distance, bool with_variance) {
               const size_t side = distance->n_categories();
               require(view(table).size() == side * side, "not the distance's size");
               const auto [value, variance] =
                   without_gil([&] { return table_kappa(view(table), distance, with_variance); });
               return std::pair(value, variance);
             });
}

}  // namespace coincide::bindings
