#include "bindings/common.hpp"

namespace coincide::bindings {

void register_compat(py::module_) {}

}  // namespace coincide::bindings
