#include "encode/bytes.hpp"

#include <array>
#include <atomic>
#include <cmath>
#include <cstring>

#include "platform/parallel.hpp"

namespace coincide {
namespace {

constexpr std::int64_t kSpan = 254;
constexpr size_t kStep = 8 * kBlock;
using Marks = std::array<std::uint8_t, 256>;

// Guesses the window from a sample; the pass itself checks every cell.
std::optional<std::int64_t> guess_base(const Numbers& numbers) {
  const size_t size = numbers.chunks.size(), n_runs = std::clamp<size_t>(size / kStep, 1, 16);
  double low = INFINITY, high = -INFINITY, sample[64];
  for (size_t run = 0; run < n_runs; ++run) {
    const size_t begin = size * run / n_runs, n = std::min(std::size(sample), size - begin);
    load_doubles(numbers, begin, n, sample);
    for (size_t i = 0; i < n; ++i) {
      low = std::min(low, sample[i]);
      high = std::max(high, sample[i]);
    }
  }
  if (low > high) low = high = 0;
  // Single-precision floats take the kernel's shortcut only for numbers this small.
  if (!(high - low <= kSpan && std::abs(low) < 0x1p20)) return std::nullopt;

  double base = low >= 0 && high <= 127 ? -64 : std::floor((low + high - kSpan) / 2);
  for (const NumberChunk& chunk : numbers.chunks.pieces()) {
    with_number_type(chunk.type, [&]<class T>(T) {
      base = std::clamp(base, static_cast<double>(std::numeric_limits<T>::lowest()),
                        static_cast<double>(std::numeric_limits<T>::max()) - kSpan);
    });
  }
  for (const NumberChunk& chunk : numbers.chunks.pieces()) {
    const bool holds_window = with_number_type(chunk.type, [&]<class T>(T) {
      return base >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
             base + kSpan <= static_cast<double>(std::numeric_limits<T>::max());
    });
    if (!holds_window) return std::nullopt;
  }
  return static_cast<std::int64_t>(base);
}

bool convert(const NumberChunk& chunk, size_t first, size_t n, std::int64_t base,
             std::uint8_t* out) {
  const char* data = chunk.data + static_cast<std::ptrdiff_t>(first) * chunk.stride;
  const bool masked = chunk.mask || chunk.valid;
  return with_number_type(chunk.type, [&]<class T>(T) {
    if (!masked && chunk.stride == sizeof(T) &&
        reinterpret_cast<std::uintptr_t>(data) % alignof(T) == 0) {
      return kernels().to_bytes(chunk.type, data, n, base, out);
    }
    bool fits = true;
    for_blocks(0, n, [&, stride = chunk.stride](size_t begin, size_t m) {
      const char* cell = data + static_cast<std::ptrdiff_t>(begin) * chunk.stride;
      T packed[kBlock];
      for (size_t i = 0; i < m; ++i, cell += stride) std::memcpy(packed + i, cell, sizeof(T));
      std::uint8_t gaps[kBlock];
      if (masked) {
        chunk.mark_gaps(first + begin, m, gaps);
        const auto filler = static_cast<T>(base);
        for (size_t i = 0; i < m; ++i) {
          const T number = packed[i];
          packed[i] = gaps[i] ? filler : number;
        }
      }
      std::uint8_t* bytes = out + begin;
      fits &= kernels().to_bytes(chunk.type, packed, m, base, bytes);
      if (!masked) return;
      for (size_t i = 0; i < m; ++i) bytes[i] |= gaps[i];
    });
    return fits;
  });
}

// Once the usual labels are known, this costs one vector pass.
void mark_in_use(const std::uint8_t* cells, size_t n, Marks& marks) {
  const ByteRange range = kernels().byte_range(cells, n);
  if (range.low > range.high) return;
  if (std::count(&marks[range.low], &marks[range.high] + 1, 0) > 12) {
    for (size_t i = 0; i < n; ++i) marks[cells[i]] = 1;
    return;
  }
  for (int byte = range.low; byte <= range.high; ++byte) {
    if (!marks[byte] && std::memchr(cells, byte, n)) marks[byte] = 1;
  }
}

// The number of pieces, if they are the columns of a slice of a row-major array; otherwise 1.
size_t interleaved_pieces(const Numbers& numbers) {
  const auto& pieces = numbers.chunks.pieces();
  if (pieces.size() < 2) return 1;
  const auto address = [&](size_t i) { return reinterpret_cast<std::intptr_t>(pieces[i].data); };
  const auto is_alike = [&](const NumberChunk& piece) { return piece.size == pieces[0].size; };
  const bool share_rows = std::abs(address(1) - address(0)) < std::abs(pieces[0].stride);
  return share_rows && std::all_of(pieces.begin(), pieces.end(), is_alike) ? pieces.size() : 1;
}

std::vector<std::uint8_t> marked(const Marks& marks) {
  std::vector<std::uint8_t> bytes;
  for (std::uint8_t byte = 0; byte < kMissingByte; ++byte) {
    if (marks[byte]) bytes.push_back(byte);
  }
  return bytes;
}

}  // namespace

std::optional<Bytes> encode_bytes(const Numbers& numbers) {
  const size_t size = numbers.chunks.size();
  check_size(size);
  const auto base = guess_base(numbers);
  if (!base) return std::nullopt;

  Bytes bytes{Buffer<std::uint8_t>(size), {}, *base};
  // Columns that share their rows advance together, so that each row is fetched once.
  const size_t n_lanes = interleaved_pieces(numbers), length = size / n_lanes;
  const size_t step = std::max<size_t>(kStep / n_lanes, 256);
  const Split split = Split::fixed(length, 4 * kLightGrain / n_lanes + 1, 8 * num_threads());
  std::vector<Marks> marks(split.n_parts);
  std::atomic<bool> fits{true};
  split.run([&](size_t part, size_t begin, size_t end) {
    Marks own{};
    for (; begin < end && fits.load(std::memory_order_relaxed); begin += step) {
      const size_t n = std::min(step, end - begin);
      for (size_t cell = begin; cell < size; cell += length) {
        std::uint8_t* out = bytes.cells.data() + cell;
        numbers.chunks.visit(cell, n, [&](auto& chunk, size_t first, size_t m, size_t at) {
          if (!convert(chunk, first, m, *base, out + at)) fits = false;
        });
        mark_in_use(out, n, own);
      }
    }
    marks[part] = own;
  });
  if (!fits) return std::nullopt;
  for (const Marks& own : marks) {
    for (size_t byte = 0; byte < kMissingByte; ++byte) marks[0][byte] |= own[byte];
  }
  bytes.in_use = marked(marks[0]);
  return bytes;
}

Bytes narrow(std::span<const Code> codes) {
  Bytes bytes{Buffer<std::uint8_t>(codes.size()), {}};
  std::transform(codes.begin(), codes.end(), bytes.cells.begin(),
                 [](Code code) { return static_cast<std::uint8_t>(code); });
  return bytes;
}

Bytes join(std::span<const Bytes* const> pieces, std::span<const std::span<const Code>> maps) {
  std::vector<size_t> starts{0};
  for (const Bytes* piece : pieces) starts.push_back(starts.back() + piece->cells.size());
  check_size(starts.back());
  Bytes bytes{Buffer<std::uint8_t>(starts.back()), {}};
  const Split split = Split::fixed(pieces.size(), 1, starts.back() / (4 * kLightGrain));
  split.run([&](size_t, size_t begin, size_t end) {
    for (size_t piece = begin; piece < end; ++piece) {
      Marks map;
      for (size_t byte = 0; byte < map.size(); ++byte) {
        map[byte] =
            static_cast<std::uint8_t>(byte < maps[piece].size() ? maps[piece][byte] : kMissing);
      }
      std::transform(pieces[piece]->cells.begin(), pieces[piece]->cells.end(),
                     bytes.cells.data() + starts[piece], [&](size_t byte) { return map[byte]; });
    }
  });
  Marks marks{};
  for (const auto& map : maps) {
    for (const Code code : map) marks[static_cast<std::uint8_t>(code)] = 1;
  }
  bytes.in_use = marked(marks);
  return bytes;
}

}  // namespace coincide
