#include "platform/buffer.hpp"

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <iterator>

// Faulting in and clearing new memory takes longer than most passes over it. So large buffers are
// made of huge pages, and a few freed pages are kept and moved into the next buffer of any size.
namespace coincide {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20, kSmallPage = std::size_t{64} << 10;

std::atomic<char*> spare_pages[32];  // no lock, which a fork could leave held

// A short tail is not worth a huge page.
std::size_t mapped_size(std::size_t size) {
  const std::size_t page = size % kHugePage < kHugePage / 8 ? kSmallPage : kHugePage;
  return (size + page - 1) / page * page;
}

char* map_aligned(std::size_t size) {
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

}  // namespace

void* allocate_bytes(std::size_t size) {
  if (size < kHugePage) return ::operator new(size);
  size = mapped_size(size);
  char* memory = map_aligned(size);
  std::size_t filled = 0;
  for (auto& spare : spare_pages) {
    if (size - filled < kHugePage) break;
    char* page = spare.exchange(nullptr);
    if (!page) continue;
    if (mremap(page, kHugePage, kHugePage, MREMAP_MAYMOVE | MREMAP_FIXED, memory + filled) ==
        MAP_FAILED) {
      munmap(page, kHugePage);
      munmap(memory, size);
      throw std::bad_alloc();
    }
    filled += kHugePage;
  }
  return memory;
}

void free_bytes(void* memory, std::size_t size) noexcept {
  if (size < kHugePage) return ::operator delete(memory);
  char *page = static_cast<char*>(memory), *const end = page + mapped_size(size);
  for (auto& spare : spare_pages) {
    if (page + kHugePage > end) break;
    char* none = nullptr;
    if (spare.compare_exchange_strong(none, page)) page += kHugePage;
  }
  if (page < end) munmap(page, static_cast<std::size_t>(end - page));
}

void release_tail(void* memory, std::size_t used, std::size_t size) noexcept {
  // A buffer that fits among the spare pages will be used again, so they are best left warm.
  if (size <= std::size(spare_pages) * kHugePage) return;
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
