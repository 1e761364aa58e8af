#include "platform/buffer.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace coincide {
namespace {
constexpr std::size_t kHugePage = std::size_t{2} << 20;
}

// Faulting in 4 KiB pages takes longer than most passes over the data.
void* allocate_bytes(std::size_t size) {
  if (size < kHugePage) return ::operator new(size);
  void* memory = ::operator new(size, std::align_val_t{kHugePage});
#if defined(__linux__)
  madvise(memory, size, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_bytes(void* memory, std::size_t size) noexcept {
  if (size < kHugePage) return ::operator delete(memory);
  ::operator delete(memory, std::align_val_t{kHugePage});
}

}  // namespace coincide
