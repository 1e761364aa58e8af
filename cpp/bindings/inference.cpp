#include "bindings/common.hpp"

namespace coincide::bindings {

void register_inference(py::module_) {}

}  // namespace coincide::bindings
