#include "platform/dispatch.hpp"

#include <algorithm>
#include <atomic>

#include "platform/compiler.hpp"
#include "platform/kernels.hpp"
#include "platform/types.hpp"

namespace coincide {

namespace baseline {
extern const Kernels table;
}
namespace avx2 {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}

namespace {

struct Build {
  const char* name;
  const Kernels* kernels;
};

// Indexed by CpuLevel.
constexpr Build kBuilds[] = {
    {"baseline", &baseline::table},
#ifdef COINCIDE_X86
    {"avx2", &avx2::table},
    {"avx512", &avx512::table},
#endif
};

const size_t n_usable = std::min(static_cast<size_t>(cpu_level()) + 1, std::size(kBuilds));
std::atomic<const Build*> active{&kBuilds[n_usable - 1]};

}  // namespace

const Kernels& kernels() { return *active.load()->kernels; }
std::string instruction_set() { return active.load()->name; }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (size_t i = 0; i < n_usable; ++i) names.emplace_back(kBuilds[i].name);
  return names;
}

void use_instruction_set(const std::string& name) {
  std::string choices;
  for (size_t i = 0; i < n_usable; ++i) {
    if (name == kBuilds[i].name) return active.store(&kBuilds[i]);
    choices += (i ? ", " : "") + std::string(kBuilds[i].name);
  }
  throw InputError("instruction set '" + name + "' is not available here; use one of: " + choices);
}

}  // namespace coincide
