// Telling apart the forms in which a column comes from Python.
#pragma once

#include <bit>

#include "bindings/common.hpp"
#include "encode/arrow.hpp"

namespace coincide::bindings {

// An ndarray and no subclass of it, so without a mask.
inline bool is_plain_array(py::handle column) {
  return Py_TYPE(column.ptr()) == py::detail::npy_api::get().PyArray_Type_;
}

inline const ArrowColumn* as_arrow(py::handle column) {
  py::detail::make_caster<ArrowColumn> caster;
  return caster.load(column, false) ? static_cast<ArrowColumn*>(caster) : nullptr;
}

inline bool is_native(const py::dtype& dtype) {
  return dtype.byteorder() != (std::endian::native == std::endian::little ? '>' : '<');
}

}  // namespace coincide::bindings
