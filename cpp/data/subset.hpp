#pragma once

#include "data/dataset.hpp"

namespace coincide {

struct Subset {
  std::shared_ptr<Dataset> data;
  Buffer<Offset> kept_labels;  // places in the parent's items(), if asked for
};

// Keeps the labels whose item and rater are both marked; an empty mask marks all.
Subset subset(const Dataset& data, std::span<const bool> keep_items,
              std::span<const bool> keep_raters, bool record_labels = false);

}  // namespace coincide
