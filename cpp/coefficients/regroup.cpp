#include "coefficients/regroup.hpp"

namespace coincide {
namespace {

class Regrouped : public Statistic {
 public:
  explicit Regrouped(SharedStatistic inner) : inner_(std::move(inner)) {}
  size_t n_sums() const final { return inner_->n_sums(); }
  size_t cost() const final { return inner_->cost(); }
  Agreement evaluate(Sums sums, Gradient gradient) const final {
    return inner_->evaluate(sums, gradient);
  }
  void published_gradient(Sums sums, Gradient gradient) const final {
    inner_->published_gradient(sums, gradient);
  }

 protected:
  void add_scaled(size_t inner_row, double factor, Terms& terms) const {
    const size_t first = terms.size();
    inner_->add_terms(inner_row, terms);
    terms.scale_from(first, factor);
  }

  SharedStatistic inner_;
};

// The inner rows are the rows, each followed by its mirror image.
class Symmetrised final : public Regrouped {
 public:
  using Regrouped::Regrouped;
  size_t n_rows() const override { return inner_->n_rows() / 2; }
  Count weight(size_t row) const override { return inner_->weight(2 * row); }
  Count n_labels(size_t row) const override { return inner_->n_labels(2 * row); }
  void add_terms(size_t row, Terms& terms) const override {
    add_scaled(2 * row, 0.5, terms);
    add_scaled(2 * row + 1, 0.5, terms);
  }
};

class Clustered final : public Regrouped {
 public:
  Clustered(SharedStatistic items, SharedRows<LabelCount> clusters)
      : Regrouped(std::move(items)), clusters_(std::move(clusters)) {}
  size_t n_rows() const override { return clusters_->size(); }
  Count weight(size_t row) const override { return clusters_->weight(row); }
  Count n_labels(size_t row) const override {
    Count total = 0;
    for (const auto [member, copies] : (*clusters_)[row])
      total += copies * inner_->n_labels(member);
    return total;
  }
  void add_terms(size_t row, Terms& terms) const override {
    for (const auto [member, copies] : (*clusters_)[row]) {
      if (inner_->n_labels(member)) add_scaled(member, static_cast<double>(copies), terms);
    }
  }

 private:
  SharedRows<LabelCount> clusters_;
};

}  // namespace

template <class Entry>
SharedStatistic bind_rows(const Binder<Entry>& binder, SharedRows<Entry> rows,
                          std::span<const Code> mirror) {
  if (mirror.empty()) return binder(std::move(rows));
  Rows<Entry> doubled = build_rows<Entry>(
      2 * rows->size(), [&](size_t row) { return (*rows)[row / 2].size(); },
      [&](size_t row, Entry* out) {
        const auto entries = (*rows)[row / 2];
        Entry* end = std::copy(entries.begin(), entries.end(), out);
        if (row % 2 == 0) return end;
        for (Entry* entry = out; entry < end; ++entry) entry->code = mirror[entry->code];
        if constexpr (std::is_same_v<Entry, LabelCount>) {
          std::sort(out, end, [](const Entry& a, const Entry& b) { return a.code < b.code; });
        }
        return end;
      });
  for (const Count weight : rows->weights) doubled.weights.insert(doubled.weights.end(), 2, weight);
  if (const Grouping& grouping = rows->grouping; !grouping.empty()) {
    doubled.grouping.mirror.assign(mirror.begin(), mirror.end());
    for (size_t row = 0; row < doubled.size(); ++row) {
      doubled.grouping.of_row.push_back(grouping.of_row[row / 2]);
      doubled.grouping.model_of.push_back(
          static_cast<Offset>(2 * grouping.model(row / 2) + row % 2));
    }
  }
  return std::make_shared<Symmetrised>(binder(share(std::move(doubled))));
}

template SharedStatistic bind_rows(const Binder<Label>&, SharedRows<Label>, std::span<const Code>);
template SharedStatistic bind_rows(const Binder<LabelCount>&, SharedRows<LabelCount>,
                                   std::span<const Code>);

SharedStatistic by_cluster(SharedStatistic items, SharedRows<LabelCount> clusters) {
  if (!clusters) return items;
  return std::make_shared<Clustered>(std::move(items), std::move(clusters));
}

}  // namespace coincide
