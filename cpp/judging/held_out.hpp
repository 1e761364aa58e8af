// How well an item's other labels predict one that is held out. Each figure is the mean over an
// item's labels, then over the items with two or more.
#pragma once

#include "data/dataset.hpp"
#include "judging/measure.hpp"

namespace coincide {

// Against one other label at random: the raw agreement.
Measured held_out_agreement(const Dataset& data);

// Against the others' most frequent label. A tie among t labels scores 1 / t for each.
Measured held_out_accuracy(const Dataset& data);

// The score of each held-out label against the reference label beside it. The pairs are distinct.
using Metric = std::function<Buffer<double>(Buffer<Code> held_out, Buffer<Code> references)>;

// The best, or the mean, of the metric over the other labels. The metric is called once, on the
// calling thread, with the pairs that occur.
Measured held_out_score(const Dataset& data, const Metric& metric, bool best);

}  // namespace coincide
