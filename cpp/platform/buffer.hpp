#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace coincide {

void* allocate_bytes(std::size_t size);
void free_bytes(void* memory, std::size_t size) noexcept;
// Gives the system back what it can of an allocation past its first `used` bytes.
void release_tail(void* memory, std::size_t used, std::size_t size) noexcept;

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

// Like resize and shrink_to_fit, without the copy.
template <class T>
void shrink(Buffer<T>& buffer, std::size_t size) {
  buffer.resize(size);
  release_tail(buffer.data(), size * sizeof(T), buffer.capacity() * sizeof(T));
}

}  // namespace coincide
