#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace coincide {

void* allocate_bytes(std::size_t size);
void free_bytes(void* memory, std::size_t size) noexcept;

template <class T>
struct BufferAllocator {
  using value_type = T;
  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>&) {}
  T* allocate(std::size_t n) { return static_cast<T*>(allocate_bytes(n * sizeof(T))); }
  void deallocate(T* memory, std::size_t n) noexcept { free_bytes(memory, n * sizeof(T)); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

// A vector for bulk data: Buffer<T>(n) leaves numbers unset, and large ones use huge pages.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace coincide
