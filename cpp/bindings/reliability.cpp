#include "bindings/common.hpp"

namespace coincide::bindings {

void register_reliability(py::module_) {}

}  // namespace coincide::bindings
