#include "bindings/common.hpp"

namespace coincide::bindings {

void register_tallies(py::module_) {}

}  // namespace coincide::bindings
