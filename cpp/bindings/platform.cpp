#include <thread>

#include "bindings/common.hpp"
#include "platform/dispatch.hpp"

namespace coincide::bindings {

namespace {

thread_local PyThreadState* released_state = nullptr;

// At exit, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding its stack,
// which aborts the process here. Like Python 3.14, wait for the exit instead.
void take_gil() {
  try {
    PyEval_RestoreThread(released_state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void poll_signals() {
  take_gil();
  std::optional<py::error_already_set> raised;
  if (PyErr_CheckSignals()) raised.emplace();
  PyEval_SaveThread();
  if (raised) throw *raised;
}

}  // namespace

ReleasedGil::ReleasedGil() : interruptible_(poll_signals), outer_(released_state) {
  released_state = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  take_gil();
  released_state = outer_;
}

void register_platform(py::module_ module) {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      py::set_error(py::module_::import("coincide._errors").attr("InputError"), error.what());
    } catch (const std::length_error&) {
      PyErr_NoMemory();
    }
  });
  module.attr("compiler") = COINCIDE_COMPILER;
  module.def("set_num_threads", set_num_threads);
  module.def("num_threads", num_threads);
  module.def("instruction_sets", instruction_sets);
  module.def("instruction_set", instruction_set);
  module.def("use_instruction_set", use_instruction_set);
}

}  // namespace coincide::bindings
