#include "bindings/common.hpp"

namespace coincide::bindings {

void register_judges(py::module_) {}

}  // namespace coincide::bindings
