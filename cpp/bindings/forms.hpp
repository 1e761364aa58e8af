// Telling apart the forms in which a column comes from Python.
#pragma once

#include <bit>

#include "bindings/common.hpp"
#include "encode/arrow.hpp"

namespace coincide::bindings {

// A table's columns, which become Python objects only one by one: there may be thousands.
struct ArrowFields {
  std::vector<ArrowColumn> columns;
};

// An ndarray and no subclass of it, so without a mask.
inline bool is_plain_array(py::handle column) {
  return Py_TYPE(column.ptr()) == py::detail::npy_api::get().PyArray_Type_;
}

template <class T>
const T* instance_of(py::handle column) {
  py::detail::make_caster<T> caster;
  return !column.is_none() && caster.load(column, false) ? static_cast<T*>(caster) : nullptr;
}

inline bool is_native(const py::dtype& dtype) {
  return dtype.byteorder() != (std::endian::native == std::endian::little ? '>' : '<');
}

}  // namespace coincide::bindings
