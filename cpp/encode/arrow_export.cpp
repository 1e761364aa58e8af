#include "encode/arrow_export.hpp"

#include <cerrno>

namespace coincide {
namespace {

using SharedNode = std::shared_ptr<const ArrowNode>;

constexpr std::int64_t kNullable = 2;

// What an ArrowSchema or ArrowArray points to. A consumer may move a child out, so each has its
// own.
template <class Struct>
struct Holder {
  SharedNode node;
  std::vector<Struct> children;
  std::vector<Struct*> pointers;
  std::vector<const void*> buffers;

  explicit Holder(SharedNode source)
      : node(std::move(source)), children(node->children.size(), Struct{}) {}
  ~Holder() {
    for (Struct& child : children) {
      if (child.release) child.release(&child);
    }
  }
};

template <class Struct>
void release(Struct* exported) {
  delete static_cast<Holder<Struct>*>(exported->private_data);
  exported->release = nullptr;
}

template <class Struct>
Struct exported(const SharedNode& node) {
  auto holder = std::make_unique<Holder<Struct>>(node);
  for (size_t i = 0; i < node->children.size(); ++i) {
    holder->children[i] = exported<Struct>(node->children[i]);
    holder->pointers.push_back(&holder->children[i]);
  }
  Struct out{};
  if constexpr (std::is_same_v<Struct, ArrowSchema>) {
    out.format = node->format.c_str();
    out.name = node->name.c_str();
    out.flags = kNullable;
  } else {
    for (const auto& buffer : node->buffers)
      holder->buffers.push_back(buffer.empty() ? nullptr : buffer.data());
    out.length = node->length;
    out.null_count = node->null_count;
    out.n_buffers = std::ssize(holder->buffers);
    out.buffers = holder->buffers.data();
  }
  out.n_children = std::ssize(holder->pointers);
  out.children = holder->pointers.data();
  out.release = release<Struct>;
  out.private_data = holder.release();
  return out;
}

struct Stream {
  SharedNode batch;
  bool is_read = false;
};

template <class Struct>
int fill(ArrowArrayStream* stream, Struct* out) {
  Stream& state = *static_cast<Stream*>(stream->private_data);
  try {
    const bool has_ended = std::is_same_v<Struct, ArrowArray> && std::exchange(state.is_read, true);
    *out = has_ended ? Struct{} : exported<Struct>(state.batch);
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

ArrowArrayStream export_stream(SharedNode batch) {
  return {fill<ArrowSchema>, fill<ArrowArray>, [](ArrowArrayStream*) { return "out of memory"; },
          [](ArrowArrayStream* stream) {
            delete static_cast<Stream*>(stream->private_data);
            stream->release = nullptr;
          },
          new Stream{std::move(batch)}};
}

}  // namespace coincide
