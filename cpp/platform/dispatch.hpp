#pragma once

#include <string>
#include <vector>

namespace coincide {

// The instruction sets that this build and this CPU both have; the last is the default.
std::vector<std::string> instruction_sets();
std::string instruction_set();
void use_instruction_set(const std::string& name);

}  // namespace coincide
