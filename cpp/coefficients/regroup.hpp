// Statistics made from other statistics by changing what a row is.
#pragma once

#include "coefficients/statistic.hpp"

namespace coincide {

// Binds a coefficient to rows. With a mirror (see Design), each row counts half as it is and half
// with its sides swapped, so no result depends on which response was called the first.
template <class Entry>
SharedStatistic bind_rows(const Binder<Entry>& binder, SharedRows<Entry> rows,
                          std::span<const Code> mirror);

// The same coefficient with one row a cluster, whose codes are rows of `items`.
SharedStatistic by_cluster(SharedStatistic items, SharedRows<LabelCount> clusters);

}  // namespace coincide
