// Everything that differs between compilers. The kernels include this file, so its functions
// have internal linkage: a copy compiled for AVX must never stand in for the baseline one.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

namespace coincide {

enum class CpuLevel { baseline, avx2, avx512 };

#if defined(_MSC_VER) && !defined(__clang__)

namespace {
struct FourDoubles {
  double lane[4];
  double operator[](int i) const { return lane[i]; }
  void operator+=(const FourDoubles& other) {
    for (int i = 0; i < 4; ++i) lane[i] += other.lane[i];
  }
};
}  // namespace

static inline void prefetch([[maybe_unused]] const void* address) {
#if defined(_M_X64)
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

static inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) { return __umulh(a, b); }

static inline std::uint32_t count_bits(std::uint64_t x) {
  x -= x >> 1 & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
  return static_cast<std::uint32_t>(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >>
                                    56);
}

static inline CpuLevel cpu_level() {
#if defined(_M_X64)
  int basic[4], extended[4];
  __cpuid(basic, 1);
  if (!(basic[2] & (1 << 27))) return CpuLevel::baseline;  // OSXSAVE
  __cpuidex(extended, 7, 0);
  const auto saved_registers = _xgetbv(0);
  const auto features = static_cast<unsigned>(extended[1]);
  constexpr unsigned f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
  if ((saved_registers & 0xe6) == 0xe6 && (features & f_dq_bw_vl) == f_dq_bw_vl) {
    return CpuLevel::avx512;
  }
  if ((saved_registers & 6) == 6 && (features & 1u << 5)) return CpuLevel::avx2;
#endif
  return CpuLevel::baseline;
}

#else

using FourDoubles = double __attribute__((vector_size(32)));

static inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");  // or GCC deletes a loop that only prefetches
}

static inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>(static_cast<unsigned __int128>(a) * b >> 64);
}

static inline std::uint32_t count_bits(std::uint64_t x) {
  return static_cast<std::uint32_t>(__builtin_popcountll(x));
}

static inline CpuLevel cpu_level() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return CpuLevel::avx512;
  }
  if (__builtin_cpu_supports("avx2")) return CpuLevel::avx2;
#endif
  return CpuLevel::baseline;
}

#endif

// Calls body(begin, size) on stretches of n elements, and asks for the memory a page further on. A
// loop that does much with each line outruns the CPU's own prefetching.
template <class T, class Body>
static inline void stream_over(const void* elements, std::size_t n, Body body) {
  constexpr std::size_t kStretch = 128, kLine = 64, kAhead = 4096;
  auto ahead = reinterpret_cast<std::uintptr_t>(elements) + kAhead;
  std::size_t begin = 0;
  for (; begin + kStretch <= n; begin += kStretch) {
    for (std::size_t line = 0; line < kStretch * sizeof(T) / kLine; ++line, ahead += kLine) {
      prefetch(reinterpret_cast<const void*>(ahead));
    }
    body(begin, kStretch);
  }
  body(begin, n - begin);
}

}  // namespace coincide
