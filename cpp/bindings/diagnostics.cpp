#include "bindings/common.hpp"

namespace coincide::bindings {

void register_diagnostics(py::module_) {}

}  // namespace coincide::bindings
