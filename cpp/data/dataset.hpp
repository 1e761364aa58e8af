#pragma once

#include <tuple>
#include <variant>

#include "data/score_moments.hpp"
#include "data/tally.hpp"
#include "platform/lazy.hpp"

namespace coincide {

// How the items relate to each other and to the scale.
struct Design {
  size_t n_categories = 0;
  size_t n_raters = 0;  // rater ids lie below this; 0 if the raters are anonymous

  // Items of one cluster are resampled together. Empty if items are independent.
  Buffer<Code> cluster_of_item{};
  size_t n_clusters = 0;
  // In place of those, for a source of merged profiles: profiles whose codes are its rows.
  SharedRows<LabelCount> clusters{};

  // Questions, batches or the like. Empty if there are none.
  Buffer<Code> group_of_item{};
  size_t n_groups = 0;
  bool within_groups = false;  // rows are kept apart by group, and chance is taken within each

  // For pairwise preferences: the label that says the same with the two sides swapped.
  std::vector<Code> mirror{};

  // All that a condensed tally holds; its source is then empty.
  std::shared_ptr<const ScoreMoments> moments{};
};

struct Totals {
  Count n_items = 0;  // with at least one label
  Count n_labels = 0;
};

// Immutable labels, and the forms derived from them, each made once on first use. Item and rater
// ids keep their numbering in a subset, so some may have no label.
class Dataset {
 public:
  using Source = std::variant<Grid, SharedRows<Label>, SharedRows<LabelCount>>;

  Dataset(Source source, Design design) : source_(std::move(source)), design_(std::move(design)) {}

  const Source& source() const { return source_; }
  const Design& design() const { return design_; }
  size_t n_item_ids() const;
  bool has_labels() const;
  bool has_clusters() const;
  // Throws for a condensed tally, saying what it can still do.
  void require_items() const;

  // One row an item id. Throws for counts, which have no single labels. A table's rows are
  // weighted.
  const SharedRows<Label>& items() const;

  // The rows that coefficients read, with weights: profiles for LabelCount; for Label the distinct
  // patterns, or simply the items where patterns would rarely repeat.
  template <class Entry>
  const SharedRows<Entry>& rows() const;

  // The same rows, with the row of each item id.
  template <class Entry>
  const Tallied<Entry>& indexed() const;

  // The distinct clusters, each a profile whose codes are numbers of rows<Entry>(); null if none.
  template <class Entry>
  const SharedRows<LabelCount>& clusters() const;

  // For preferences, the same data after fold(), which inference reads; otherwise null.
  std::shared_ptr<const Dataset> folded() const;

  // The same data with `within_groups` set; null without groups.
  std::shared_ptr<const Dataset> by_group() const;

  Totals totals() const;
  Buffer<Count> labels_per_category() const;
  const Buffer<Count>& labels_per_rater() const;

 private:
  template <class Entry>
  struct Forms {
    Lazy<SharedRows<Entry>> rows;
    Lazy<Tallied<Entry>> indexed;
    Lazy<SharedRows<LabelCount>> clusters;
  };
  const std::optional<Items>& grid_patterns() const;
  bool merges_patterns() const;
  template <class Entry>
  Tallied<Entry> grouped(Tallied<Entry> pooled) const;

  Source source_;
  Design design_;
  Lazy<SharedRows<Label>> items_;
  Lazy<std::shared_ptr<const Dataset>> folded_, by_group_;
  Lazy<std::optional<Items>> grid_patterns_;
  Lazy<Buffer<Count>> labels_per_rater_;
  std::tuple<Forms<Label>, Forms<LabelCount>> forms_;
};

template <>
const SharedRows<Label>& Dataset::rows() const;
template <>
const SharedRows<LabelCount>& Dataset::rows() const;
template <>
const Tallied<Label>& Dataset::indexed() const;
template <>
const Tallied<LabelCount>& Dataset::indexed() const;

}  // namespace coincide
