#include "platform/buffer.hpp"

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#include <sys/mman.h>

#include <cstdint>

// Faulting in small pages takes longer than most passes over them, so large buffers are made of
// huge ones.
namespace coincide {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20, kSmallPage = std::size_t{64} << 10;

// A short tail is not worth a huge page.
std::size_t mapped_size(std::size_t size) {
  const std::size_t page = size % kHugePage < kHugePage / 8 ? kSmallPage : kHugePage;
  return (size + page - 1) / page * page;
}

}  // namespace

void* allocate_bytes(std::size_t size) {
  if (size < kHugePage) return ::operator new(size);
  size = mapped_size(size);
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % kHugePage;
  char* memory = static_cast<char*>(mapped) + lead;
  if (lead) munmap(mapped, lead);
  munmap(memory + size, kHugePage - lead);
  madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

void free_bytes(void* memory, std::size_t size) noexcept {
  if (size < kHugePage) return ::operator delete(memory);
  munmap(memory, mapped_size(size));
}

void release_tail(void* memory, std::size_t used, std::size_t size) noexcept {
  const std::size_t kept = (used + kHugePage - 1) / kHugePage * kHugePage;
  if (kept < size) madvise(static_cast<char*>(memory) + kept, size - kept, MADV_DONTNEED);
}

}  // namespace coincide

#else

namespace coincide {
void* allocate_bytes(std::size_t size) { return ::operator new(size); }
void free_bytes(void* memory, std::size_t) noexcept { ::operator delete(memory); }
void release_tail(void*, std::size_t, std::size_t) noexcept {}
}  // namespace coincide

#endif
