#include "encode/halves.hpp"

#include <bit>
#include <cstring>

#include "platform/parallel.hpp"

namespace coincide {
namespace {

// No step meets a subnormal float, which a process may have been told to flush to zero.
float widen(std::uint32_t half) {
  const std::uint32_t magnitude = half & 0x7fff, bias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
  const auto normal = std::bit_cast<float>((magnitude << 13) + (bias << 23));
  const float subnormal = static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24f;
  const auto bits = std::bit_cast<std::uint32_t>(magnitude < 0x400 ? subnormal : normal);
  return std::bit_cast<float>(bits | (half & 0x8000) << 16);
}

}  // namespace

std::shared_ptr<const void> widen_halves(NumberChunk& chunk) {
  const auto floats = std::make_shared<Buffer<float>>(chunk.size);
  parallel_for(chunk.size, 2 * kLightGrain, [&](size_t begin, size_t end) {
    for_blocks(begin, end, [&, stride = chunk.stride](size_t first, size_t n) {
      const char* cell = chunk.data + static_cast<std::ptrdiff_t>(first) * stride;
      std::uint16_t halves[kBlock];
      if (stride == 2) std::memcpy(halves, cell, 2 * n);
      for (size_t i = 0; stride != 2 && i < n; ++i, cell += stride)
        std::memcpy(halves + i, cell, 2);
      std::transform(halves, halves + n, floats->data() + first, widen);
    });
  });
  chunk.type = NumberType::f32;
  chunk.data = reinterpret_cast<const char*>(floats->data());
  chunk.stride = sizeof(float);
  return floats;
}

}  // namespace coincide
