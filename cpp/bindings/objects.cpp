#include "bindings/objects.hpp"

#include <atomic>
#include <cmath>

namespace coincide::bindings {
namespace {

bool is_missing(PyObject* cell, PyObject* null) {
  return !cell || cell == Py_None || cell == null ||
         (PyFloat_CheckExact(cell) && std::isnan(PyFloat_AS_DOUBLE(cell)));
}

// Nothing if read(cell, out) declines a cell that is not missing.
template <class T, class Read>
std::optional<Numbers> read_all(const Objects& objects, PyObject* null, NumberType type,
                                Read read) {
  const size_t size = objects.size();
  T filler{};  // for the gaps: a number of the column's, to keep its range short
  bool readable = true;
  objects.each(0, std::min<size_t>(size, 8), [&](size_t, PyObject* cell) {
    readable &= is_missing(cell, null) || read(cell, filler);
  });
  if (!readable) return std::nullopt;
  struct Copy {
    Buffer<T> numbers;
    Buffer<std::uint8_t> gaps;
  };
  const auto copy = std::make_shared<Copy>(Copy{Buffer<T>(size), Buffer<std::uint8_t>(size)});
  std::atomic<bool> declined{false}, has_gaps{false};
  parallel_for(size, kLightGrain, [&](size_t begin, size_t end) {
    for_blocks(begin, end, [&](size_t first, size_t n) {
      if (declined.load(std::memory_order_relaxed)) return;
      T* numbers = &copy->numbers[first];
      std::uint8_t* gaps = &copy->gaps[first];
      std::fill_n(gaps, n, 0);
      size_t n_gaps = 0, n_declined = 0;
      objects.each(first, n, [&, numbers, gaps](size_t i, PyObject* cell) {
        if (cell && read(cell, numbers[i])) return;
        ++(is_missing(cell, null) ? n_gaps : n_declined);
        gaps[i] = 1;
        numbers[i] = filler;
      });
      if (n_gaps) has_gaps = true;
      if (n_declined) declined = true;
    });
  });
  if (declined) return std::nullopt;
  if (!has_gaps) copy->gaps = Buffer<std::uint8_t>();
  Numbers numbers{{}, {copy}, type == NumberType::u8};
  numbers.chunks.append({type, reinterpret_cast<const char*>(copy->numbers.data()), size, sizeof(T),
                         has_gaps ? copy->gaps.data() : nullptr});
  return numbers;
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

struct NotReady {};

// Reads the cell's text if it is ASCII, or the interpreter has already made its UTF-8.
inline bool read_text(PyObject* cell, PyObject* null, std::string_view& out) {
  if (cell && PyUnicode_CheckExact(cell) && PyUnicode_IS_COMPACT_ASCII(cell)) [[likely]] {
    const auto* text = reinterpret_cast<PyASCIIObject*>(cell);
    out = {reinterpret_cast<const char*>(text + 1), static_cast<size_t>(text->length)};
    return true;
  }
  if (cell && PyUnicode_Check(cell) && !PyUnicode_IS_COMPACT_ASCII(cell)) {
    const auto* text = reinterpret_cast<PyCompactUnicodeObject*>(cell);
    if (text->utf8) out = {text->utf8, static_cast<size_t>(text->utf8_length)};
    return text->utf8;
  }
  out = {};
  return is_missing(cell, null);
}

// Has the interpreter make the UTF-8 of each text, and tells whether every cell can then be read.
bool make_ready(const Objects& objects, PyObject* null) {
  for (size_t first = 0; first < objects.size(); first += kBlock) {
    const size_t n = std::min(kBlock, objects.size() - first);
    PyObject* cells[kBlock];
    objects.each(first, n, [&](size_t i, PyObject* cell) { cells[i] = cell; });
    for (std::string_view text; PyObject* cell : std::span(cells, n)) {
      if (read_text(cell, null, text)) continue;
      if (!PyUnicode_Check(cell)) return false;
      if (!PyUnicode_AsUTF8AndSize(cell, nullptr)) return PyErr_Clear(), false;
      if (!read_text(cell, null, text)) return false;
    }
  }
  return true;
}

// Any hashable cells, by Python's own equality: the codes, the values, and the codes of the lists.
// Sets become frozensets. Lists and arrays become tuples, but equal no cell that was one. This
// does run Python code, so it takes a tuple.
py::tuple by_equality(const py::tuple& column) {
  const std::span cells(PySequence_Fast_ITEMS(column.ptr()), column.size());
  check_size(cells.size());
  Buffer<Code> codes(cells.size());
  py::dict lists, others;
  py::list values;
  Buffer<Code> list_codes;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i % kLightGrain == 0) raise_if_interrupted();
    codes[i] = kMissing;
    if (is_missing(cells[i], nullptr)) continue;
    auto value = py::reinterpret_borrow<py::object>(cells[i]);
    const bool is_list = PyList_Check(cells[i]) || py::isinstance<py::array>(value);
    if (is_list) value = py::tuple(value);
    if (PySet_Check(cells[i])) value = py::frozenset(value);
    py::dict& known = is_list ? lists : others;
    if (PyObject* code = PyDict_GetItemWithError(known.ptr(), value.ptr())) {
      codes[i] = static_cast<Code>(PyLong_AsSize_t(code));
    } else {
      if (PyErr_Occurred()) throw py::error_already_set();
      known[value] = codes[i] = static_cast<Code>(values.size());
      values.append(value);
      if (is_list) list_codes.push_back(codes[i]);
    }
  }
  return py::make_tuple(to_numpy(std::move(codes)), values, to_numpy(std::move(list_codes)));
}

}  // namespace

std::optional<Numbers> read_numbers(const Objects& objects, py::handle null) {
  const KeptGil kept;
  const auto as_bool = [](PyObject* cell, std::uint8_t& out) {
    out = cell == Py_True;
    return PyBool_Check(cell);
  };
  const auto as_short = [](PyObject* cell, std::int16_t& out) {
    std::int64_t whole;
    return read_integer(cell, whole) && (out = static_cast<std::int16_t>(whole)) == whole;
  };
  const auto as_integer = [](PyObject* cell, std::int64_t& out) { return read_integer(cell, out); };
  const auto as_double = [](PyObject* cell, double& out) {
    std::int64_t whole;
    if (read_integer(cell, whole)) return std::abs(out = static_cast<double>(whole)) < 0x1p53;
    if (!PyFloat_Check(cell)) return false;
    out = PyFloat_AS_DOUBLE(cell);
    return true;
  };
  auto numbers = read_all<std::uint8_t>(objects, null.ptr(), NumberType::u8, as_bool);
  if (!numbers) numbers = read_all<std::int16_t>(objects, null.ptr(), NumberType::i16, as_short);
  if (!numbers) numbers = read_all<std::int64_t>(objects, null.ptr(), NumberType::i64, as_integer);
  if (!numbers) numbers = read_all<double>(objects, null.ptr(), NumberType::f64, as_double);
  return numbers;
}

bool read_texts(const Objects& objects, py::handle null,
                const std::function<void(const StringLoader&)>& use) {
  const KeptGil kept;
  const StringLoader load = [&objects, null](size_t begin, size_t n, std::string_view* out) {
    objects.each(begin, n, [out, null](size_t i, PyObject* cell) {
      if (!read_text(cell, null.ptr(), out[i])) throw NotReady{};
    });
  };
  try {
    // For a few cells, an exception could cost more than the pass that it saves.
    if (objects.size() > kBlock) return use(load), true;
  } catch (const NotReady&) {
  }
  return make_ready(objects, null.ptr()) && (use(load), true);
}

py::array decode(const Strings& strings, const std::optional<Array<Offset>>& positions,
                 bool as_text) {
  const size_t size = positions ? view(positions).size() : strings.size();
  py::array decoded(py::dtype::of<PyObject*>(), static_cast<py::ssize_t>(size));
  auto** out = static_cast<PyObject**>(decoded.mutable_data());
  for (size_t i = 0; i < size; ++i) {
    const size_t position = positions ? positions->data()[i] : i;
    if (position >= strings.size()) throw py::index_error();
    const std::string_view bytes = strings[position];
    const auto length = static_cast<py::ssize_t>(bytes.size());
    PyObject* value = as_text ? PyUnicode_DecodeUTF8(bytes.data(), length, "surrogatepass")
                              : PyBytes_FromStringAndSize(bytes.data(), length);
    if (!value) throw py::error_already_set();
    Py_XSETREF(out[i], value);
  }
  return decoded;
}

void register_objects(py::module_ module) {
  module.def("is_rectangle",
             [](py::handle rows) { return is_rectangle(ObjectRun::of(rows).value()); });
  module.def("objects_by_equality", by_equality);
}

}  // namespace coincide::bindings
