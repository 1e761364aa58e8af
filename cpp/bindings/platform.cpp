#include "bindings/common.hpp"
#include "platform/dispatch.hpp"

namespace coincide::bindings {

void raise_if_interrupted() {
  const py::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals()) throw py::error_already_set();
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
  module.attr("__version__") = COINCIDE_VERSION;
  module.attr("compiler") = COINCIDE_COMPILER;
  module.def("set_num_threads", set_num_threads);
  module.def("num_threads", num_threads);
  module.def("instruction_sets", instruction_sets);
  module.def("instruction_set", instruction_set);
  module.def("use_instruction_set", use_instruction_set);
}

}  // namespace coincide::bindings
