#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

#include "platform/buffer.hpp"
#include "platform/parallel.hpp"

namespace coincide::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

template <class T>
std::span<const T> view(const std::optional<Array<T>>& array) {
  return array ? view(*array) : std::span<const T>();
}

template <class T>
Buffer<T> copy_of(const Array<T>& array) {
  return Buffer<T>(array.data(), array.data() + array.size());
}

// Hands the buffer to numpy without copying it.
template <class T>
py::array_t<T> to_numpy(Buffer<T>&& values) {
  auto owned = std::make_unique<Buffer<T>>(std::move(values));
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<Buffer<T>*>(held); });
  const Buffer<T>& kept = *owned.release();
  return py::array_t<T>(static_cast<py::ssize_t>(kept.size()), kept.data(), owner);
}

// Needs the GIL.
inline void raise_if_interrupted() {
  if (PyErr_CheckSignals()) throw py::error_already_set();
}

class ReleasedGil {
 public:
  ReleasedGil();
  ~ReleasedGil();

 private:
  InterruptScope interruptible_;
  PyThreadState* outer_;
};

// For core work that keeps the GIL. A callback from an outer call may have led here, whose
// checkpoints would wait for the GIL for ever.
class KeptGil {
  InterruptScope silent_{[] {}};
  WorkerScope workers_;
};

// Runs work() with other Python threads free to run and Ctrl-C honoured.
template <class Work>
auto without_gil(Work&& work) {
  const ReleasedGil released;
  const WorkerScope workers;
  return work();
}

}  // namespace coincide::bindings
