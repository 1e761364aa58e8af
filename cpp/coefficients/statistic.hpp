// What a coefficient is: the terms that an item adds to some sums, and how the sums become a
// value. Estimates, standard errors, resampling and clusters know nothing else about it.
#pragma once

#include <functional>
#include <utility>
#include <variant>

#include "data/rows.hpp"
#include "data/score_moments.hpp"

namespace coincide {

struct Term {
  Offset sum;
  double amount;
};

class Terms {
 public:
  Terms() = default;
  Terms(const Terms&) = delete;

  void add(size_t sum, double amount) { *extend(1) = {static_cast<Offset>(sum), amount}; }
  // Room for n more terms, which the caller must fill.
  Term* extend(size_t n) {
    if (n > static_cast<size_t>(limit_ - end_)) [[unlikely]] {
      grow(n);
    }
    return std::exchange(end_, end_ + n);
  }
  void clear() { end_ = terms_.data(); }
  size_t size() const { return static_cast<size_t>(end() - begin()); }
  const Term* begin() const { return terms_.data(); }
  const Term* end() const { return end_; }
  void scale_from(size_t first, double factor) {
    for (Term* term = terms_.data() + first; term < end_; ++term) term->amount *= factor;
  }

 private:
  void grow(size_t n);

  Buffer<Term> terms_;
  Term *end_ = nullptr, *limit_ = nullptr;
};

struct Agreement {
  double value, observed, expected;  // kUndefined where they come to 0 / 0
};

using Sums = std::span<const double>;
using Gradient = std::span<double>;

// Weighted rows, and what each adds to some sums. All methods may be called from several threads.
class Summands {
 public:
  virtual ~Summands() = default;

  virtual size_t n_rows() const = 0;
  virtual Count weight(size_t row) const = 0;
  // The labels that the coefficient takes from the row; 0 if it leaves the row out.
  virtual Count n_labels(size_t row) const = 0;

  virtual size_t n_sums() const = 0;
  // Appends what one copy of a row adds. Not called on rows that are left out.
  virtual void add_terms(size_t row, Terms& terms) const = 0;

  // Adds what all the rows add and returns true, if it knows a quicker way than row by row.
  virtual bool add_all_rows(std::span<double>) const { return false; }

  // Appends what scores with these features add and returns true, if the terms are linear in them.
  virtual bool add_feature_terms(const Features&, Terms&) const { return false; }
};

// A coefficient bound to weighted rows.
class Statistic : public Summands {
 public:
  // Unless `gradient` is empty, also sets it to the value's derivative by each sum.
  virtual Agreement evaluate(Sums sums, Gradient gradient = {}) const = 0;

  // The gradient behind the standard error in the literature, where that is not the exact one.
  virtual void published_gradient(Sums sums, Gradient gradient) const { evaluate(sums, gradient); }

  // Roughly the nanoseconds that evaluate takes.
  virtual size_t cost() const { return 20 + 2 * n_sums(); }
};

using SharedStatistic = std::shared_ptr<const Statistic>;

// The base of every coefficient. It leaves out rows with fewer than `min_labels` labels.
template <class Entry, class Base = Statistic>
class StatisticOf : public Base {
 public:
  StatisticOf(SharedRows<Entry> rows, Count min_labels)
      : rows_(std::move(rows)), min_labels_(min_labels) {}

  size_t n_rows() const final { return rows_->size(); }
  Count weight(size_t row) const final { return rows_->weight(row); }
  Count n_labels(size_t row) const override {
    const Count n = n_labels_in((*rows_)[row]);
    return n >= min_labels_ ? n : 0;
  }

 protected:
  const Rows<Entry>& rows() const { return *rows_; }

 private:
  SharedRows<Entry> rows_;
  Count min_labels_;
};

template <class Entry>
using Binder = std::function<SharedStatistic(SharedRows<Entry>)>;

// A coefficient with its options, ready to be bound to any rows: profiles if it needs no rater
// identity, else items.
struct Definition {
  std::variant<Binder<LabelCount>, Binder<Label>> bind;
};

// The definition that binds by constructing Coefficient(rows, options...).
template <class Coefficient, class Entry, class... Options>
Definition define(Options... options) {
  return {Binder<Entry>([=](SharedRows<Entry> rows) -> SharedStatistic {
    return std::make_shared<const Coefficient>(std::move(rows), options...);
  })};
}

}  // namespace coincide
