// Columns of Python objects. The GIL stays held and no Python code runs while the cells are read,
// so nothing can change them, and worker threads may read them too.
#include <atomic>
#include <cmath>

#include "bindings/common.hpp"
#include "encode/strings.hpp"
#include "platform/compiler.hpp"

namespace coincide::bindings {
namespace {

using Cells = std::span<PyObject* const>;

Cells cells_of(const py::handle& column) {
  if (PyList_Check(column.ptr()) || PyTuple_Check(column.ptr())) {
    return {PySequence_Fast_ITEMS(column.ptr()),
            static_cast<size_t>(PySequence_Fast_GET_SIZE(column.ptr()))};
  }
  const auto array = column.cast<py::array>();
  if (!array.is(column) || array.dtype().kind() != 'O' || !(array.flags() & py::array::c_style)) {
    throw py::type_error("not a list, a tuple or a contiguous array of objects");
  }
  return {static_cast<PyObject* const*>(array.data()), static_cast<size_t>(array.size())};
}

// `null` is one more object that means no value, such as pandas.NA.
bool is_missing(PyObject* cell, PyObject* null) {
  return !cell || cell == Py_None || cell == null ||
         (PyFloat_CheckExact(cell) && std::isnan(PyFloat_AS_DOUBLE(cell)));
}

// The numbers and a mask of the gaps; None at the first cell that read(cell, out) declines.
template <class T, class Read>
py::object read_all(Cells cells, PyObject* null, Read read) {
  Buffer<T> numbers(cells.size());
  Buffer<std::uint8_t> gaps;
  for (size_t i = 0; i < cells.size(); ++i) {
    prefetch(cells[std::min(i + 16, cells.size() - 1)]);
    if (cells[i] && read(cells[i], numbers[i])) continue;
    if (!is_missing(cells[i], null)) return py::none();
    gaps.resize(cells.size(), 0);
    gaps[i] = 1;
    numbers[i] = i ? numbers[i - 1] : T{};
  }
  const py::object mask =
      gaps.empty() ? py::object(py::none()) : to_numpy(std::move(gaps)).view("?");
  return py::make_tuple(to_numpy(std::move(numbers)), mask);
}

bool read_integer(PyObject* cell, std::int64_t& out) {
  if (!PyLong_CheckExact(cell) && !PyBool_Check(cell)) return false;
  // Most labels and ids fit one digit, which needs no call.
#if PY_VERSION_HEX >= 0x030C0000
  if (const auto* number = reinterpret_cast<PyLongObject*>(cell);
      PyUnstable_Long_IsCompact(number)) {
    out = PyUnstable_Long_CompactValue(number);
    return true;
  }
#else
  if (const py::ssize_t sign = Py_SIZE(cell); -1 <= sign && sign <= 1) {
    out = sign * static_cast<std::int64_t>(reinterpret_cast<PyLongObject*>(cell)->ob_digit[0]);
    return true;
  }
#endif
  int overflow;
  out = PyLong_AsLongLongAndOverflow(cell, &overflow);
  return !overflow;
}

// An array and a mask, of the narrowest of bool, int64 and float64 that holds every cell exactly.
py::object as_numbers(const py::handle& column, const py::handle& null) {
  const Cells cells = cells_of(column);
  py::object found = read_all<std::uint8_t>(cells, null.ptr(), [](PyObject* cell, auto& out) {
    out = cell == Py_True;
    return PyBool_Check(cell);
  });
  if (found.is_none())
    found = read_all<std::int64_t>(
        cells, null.ptr(), [](PyObject* cell, auto& out) { return read_integer(cell, out); });
  if (!found.is_none()) return found;
  return read_all<double>(cells, null.ptr(), [](PyObject* cell, double& out) {
    std::int64_t whole;
    if (read_integer(cell, whole)) return std::abs(out = static_cast<double>(whole)) < 0x1p53;
    if (!PyFloat_Check(cell)) return false;
    out = PyFloat_AS_DOUBLE(cell);
    return true;
  });
}

struct NotAscii {};

// Codes and UTF-8 values if every cell is a string or missing.
py::object as_strings(const py::handle& column, const py::handle& null) {
  const Cells cells = cells_of(column);
  EncodedStrings encoded;
  try {
    encoded = encode_strings(cells.size(), [&](size_t begin, size_t n, std::string_view* out) {
      for (size_t i = 0; i < n; ++i) {
        prefetch(cells[std::min(begin + i + 16, cells.size() - 1)]);
        PyObject* cell = cells[begin + i];
        if (cell && PyUnicode_CheckExact(cell) && PyUnicode_IS_COMPACT_ASCII(cell)) {
          out[i] = {static_cast<const char*>(PyUnicode_DATA(cell)),
                    static_cast<size_t>(PyUnicode_GET_LENGTH(cell))};
        } else if (is_missing(cell, null.ptr())) {
          out[i] = {};
        } else {
          throw NotAscii{};
        }
      }
    });
  } catch (const NotAscii&) {  // other text needs the interpreter, hence this thread, to convert it
    Buffer<std::string_view> views(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      if (is_missing(cells[i], null.ptr())) continue;
      py::ssize_t size;
      const char* text =
          PyUnicode_Check(cells[i]) ? PyUnicode_AsUTF8AndSize(cells[i], &size) : nullptr;
      if (!text) return PyErr_Clear(), py::none();
      views[i] = {text, static_cast<size_t>(size)};
    }
    encoded = encode_strings(cells.size(), [&](size_t begin, size_t n, std::string_view* out) {
      std::copy_n(views.data() + begin, n, out);
    });
  }
  return py::make_tuple(to_numpy(std::move(encoded.codes)), std::move(encoded.values));
}

// Any hashable cells, by Python's own equality; lists, sets and arrays become frozensets. This
// does run Python code, so it takes a tuple.
py::tuple by_equality(const py::tuple& column) {
  const Cells cells = cells_of(column);
  check_size(cells.size());
  Buffer<Code> codes(cells.size());
  py::dict known;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i % kLightGrain == 0) raise_if_interrupted();
    codes[i] = kMissing;
    if (is_missing(cells[i], nullptr)) continue;
    auto value = py::reinterpret_borrow<py::object>(cells[i]);
    if (PyList_Check(cells[i]) || PySet_Check(cells[i]) || py::isinstance<py::array>(value)) {
      value = py::frozenset(value);
    }
    if (PyObject* code = PyDict_GetItemWithError(known.ptr(), value.ptr())) {
      codes[i] = static_cast<Code>(PyLong_AsSize_t(code));
    } else {
      if (PyErr_Occurred()) throw py::error_already_set();
      known[value] = codes[i] = static_cast<Code>(known.size());
    }
  }
  return py::make_tuple(to_numpy(std::move(codes)), py::list(known));
}

// The cells of rows that are lists or tuples of one length, end to end; None for other rows.
py::object flatten(const py::handle& grid) {
  py::ssize_t width = 0;
  py::list flat;  // made first: an allocation can run a collection, and so Python code
  const Cells rows = cells_of(grid);
  for (size_t i = 0; i < rows.size(); ++i) {
    prefetch(rows[std::min(i + 16, rows.size() - 1)]);
    if (!PyList_Check(rows[i]) && !PyTuple_Check(rows[i])) return py::none();
    if (i == 0) width = PySequence_Fast_GET_SIZE(rows[i]);
    if (PySequence_Fast_GET_SIZE(rows[i]) != width) return py::none();
    for (PyObject* cell : cells_of(rows[i])) {
      if (PyList_Append(flat.ptr(), cell)) throw py::error_already_set();
    }
  }
  return flat;
}

}  // namespace

void register_objects(py::module_ module) {
  module.def("flatten", flatten);
  module.def("objects_as_numbers", as_numbers);
  module.def("objects_as_strings", as_strings);
  module.def("objects_by_equality", by_equality);
}

}  // namespace coincide::bindings
