#include "bindings/common.hpp"

namespace coincide::bindings {

void register_platform(py::module_ module);
void register_encode(py::module_ module);
void register_numbers(py::module_ module);
void register_texts(py::module_ module);
void register_objects(py::module_ module);
void register_dataset(py::module_ module);
void register_coefficients(py::module_ module);
void register_resample(py::module_ module);
void register_inference(py::module_ module);
void register_reliability(py::module_ module);
void register_diagnostics(py::module_ module);
void register_judges(py::module_ module);
void register_tallies(py::module_ module);
void register_compat(py::module_ module);

PYBIND11_MODULE(_core, module) {
  register_platform(module);
  register_encode(module);
  register_numbers(module);
  register_texts(module);
  register_objects(module);
  register_dataset(module);
  register_coefficients(module);
  register_resample(module);
  register_inference(module.def_submodule("inference"));
  register_reliability(module.def_submodule("reliability"));
  register_diagnostics(module.def_submodule("diagnostics"));
  register_judges(module.def_submodule("judges"));
  register_tallies(module.def_submodule("tallies"));
  register_compat(module.def_submodule("compat"));
}

}  // namespace coincide::bindings
