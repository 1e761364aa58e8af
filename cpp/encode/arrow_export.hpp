// Columns handed to other libraries through the Arrow C stream interface.
#pragma once

#include <memory>
#include <string>

#include "encode/arrow_abi.hpp"
#include "platform/buffer.hpp"

namespace coincide {

// An array with its type. It owns its memory, so a consumer may release it from any thread.
struct ArrowNode {
  std::string name, format;
  std::int64_t length, null_count;
  std::vector<Buffer<std::uint64_t>> buffers;  // in words, for their alignment; empty is absent
  std::vector<std::shared_ptr<ArrowNode>> children;
};

// A stream of the one batch.
ArrowArrayStream export_stream(std::shared_ptr<const ArrowNode> batch);

}  // namespace coincide
