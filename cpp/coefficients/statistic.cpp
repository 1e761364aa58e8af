#include "coefficients/statistic.hpp"

namespace coincide {

// Not inline, so that adding a term stays a few instructions.
void Terms::grow(size_t n) {
  const size_t used = size();
  terms_.resize(2 * used + n + 48);
  end_ = terms_.data() + used;
  limit_ = terms_.data() + terms_.size();
}

}  // namespace coincide
