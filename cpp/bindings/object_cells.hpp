// The cells of lists, tuples and arrays of objects, borrowed. The GIL stays held and no Python code
// runs while they are read, so nothing can change them, and worker threads may read them too.
#pragma once

#include <atomic>

#include "bindings/forms.hpp"
#include "encode/chunks.hpp"
#include "platform/compiler.hpp"

namespace coincide::bindings {

struct ObjectRun {
  PyObject* const* cells;
  size_t size;
  std::ptrdiff_t step = 1;

  static bool is_sequence(PyObject* column) {
    return PyList_Check(column) || PyTuple_Check(column);
  }

  static ObjectRun of_sequence(PyObject* column) {
    return {PySequence_Fast_ITEMS(column), static_cast<size_t>(Py_SIZE(column))};
  }

  static std::optional<ObjectRun> of(py::handle column) {
    if (is_sequence(column.ptr())) return of_sequence(column.ptr());
    if (!is_plain_array(column)) return std::nullopt;
    const auto array = py::reinterpret_borrow<py::array>(column);
    constexpr auto width = static_cast<std::ptrdiff_t>(sizeof(PyObject*));
    if (array.dtype().kind() != 'O' || array.ndim() != 1 || array.strides(0) % width ||
        reinterpret_cast<std::uintptr_t>(array.data()) % width) {
      return std::nullopt;
    }
    return ObjectRun{static_cast<PyObject* const*>(array.data()), static_cast<size_t>(array.size()),
                     array.strides(0) / width};
  }

  PyObject* operator[](size_t i) const { return cells[static_cast<std::ptrdiff_t>(i) * step]; }

  // Asks for the object that a loop now at `i` will soon reach.
  void look_ahead(size_t i) const {
    if (i + 64 < size) prefetch((*this)[i + 64]);
  }
};

// Whether the rows are all lists or tuples of one length.
inline bool is_rectangle(const ObjectRun rows) {
  if (rows.size && !ObjectRun::is_sequence(rows[0])) return false;
  const KeptGil kept;
  std::atomic<bool> ragged{false};
  parallel_for(rows.size, kLightGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      rows.look_ahead(i);
      if (!ObjectRun::is_sequence(rows[i]) || Py_SIZE(rows[i]) != Py_SIZE(rows[0])) {
        return void(ragged = true);
      }
    }
  });
  return !ragged;
}

// Runs of cells, end to end.
class Objects {
 public:
  explicit Objects(ObjectRun run) { runs_.append(run); }

  // Nothing unless every piece holds objects.
  static std::optional<Objects> of_pieces(py::handle list) {
    if (!ObjectRun::is_sequence(list.ptr())) return std::nullopt;
    const ObjectRun pieces = ObjectRun::of_sequence(list.ptr());
    Objects objects({nullptr, 0});
    if (pieces.size && is_rectangle(pieces)) {  // there may be millions, so they are not listed
      objects.rows_ = pieces;
      objects.width_ = static_cast<size_t>(Py_SIZE(pieces[0]));
    }
    for (size_t i = objects.rows_.size; i < pieces.size; ++i) {
      const auto run = ObjectRun::of(pieces[i]);
      if (!run) return std::nullopt;
      objects.runs_.append(*run);
    }
    check_size(objects.size());
    return objects;
  }

  size_t size() const { return runs_.size() + rows_.size * width_; }

  // Calls body(i, cell) on cells [begin, begin + n), with i counted from `begin`.
  template <class Body>
  void each(size_t begin, size_t n, Body body) const {
    const auto on_run = [&body](const ObjectRun run, size_t first, size_t m, size_t at) {
      for (size_t i = 0; i < m; ++i) {
        run.look_ahead(first + i);
        body(at + i, run[first + i]);
      }
    };
    if (width_ == 0) return runs_.visit(begin, n, on_run);
    for (size_t row = begin / width_, first = begin % width_, at = 0; at < n; ++row, first = 0) {
      rows_.look_ahead(row);
      if (row + 16 < rows_.size) prefetch(PySequence_Fast_ITEMS(rows_[row + 16]));
      const size_t m = std::min(width_ - first, n - at);
      on_run(ObjectRun::of_sequence(rows_[row]), first, m, at);
      at += m;
    }
  }

 private:
  Chunks<ObjectRun> runs_;
  ObjectRun rows_{nullptr, 0};
  size_t width_ = 0;
};

}  // namespace coincide::bindings
