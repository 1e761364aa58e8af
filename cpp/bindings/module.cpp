#include "bindings/common.hpp"

namespace coincide::bindings {

void register_platform(py::module_ module);
void register_encode(py::module_ module);
void register_numbers(py::module_ module);
void register_texts(py::module_ module);
void register_objects(py::module_ module);
void register_data(py::module_ module);
void register_distances(py::module_ module);
void register_coefficients(py::module_ module);
void register_summaries(py::module_ module);
void register_inference(py::module_ module);
void register_diagnostics(py::module_ module);
void register_judging(py::module_ module);
void register_compat(py::module_ module);

PYBIND11_MODULE(_core, module) {
  module.attr("__version__") = COINCIDE_VERSION;
  register_platform(module.def_submodule("platform"));
  const py::module_ encode = module.def_submodule("encode");
  register_encode(encode);
  register_numbers(encode);
  register_texts(encode);
  register_objects(encode);
  register_data(module.def_submodule("data"));
  register_distances(module.def_submodule("distances"));
  register_coefficients(module.def_submodule("coefficients"));
  register_summaries(module.def_submodule("summaries"));
  register_inference(module.def_submodule("inference"));
  register_diagnostics(module.def_submodule("diagnostics"));
  register_judging(module.def_submodule("judging"));
  register_compat(module.def_submodule("compat"));
}

}  // namespace coincide::bindings
