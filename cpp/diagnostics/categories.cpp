#include "diagnostics/categories.hpp"

#include <array>
#include <utility>

#include "data/buckets.hpp"
#include "data/read_ahead.hpp"

namespace coincide {
namespace {

double corrected(double observed, double expected) {
  return expected > 0 ? 1 - observed / expected : kUndefined;
}

// Sums over items with m labels, of which n are the category.
class OneAgainstRest {
 public:
  explicit OneAgainstRest(size_t n_categories) : sums_(n_categories) {}

  void add_item(double weight, double m) {
    items_ += weight;
    labels_ += weight * m;
    if (m < 2) return;
    pairable_items_ += weight;
    pairable_labels_ += weight * m;
  }

  void add(Code code, double weight, double n, double m) {
    Sums& sums = sums_[code];
    sums.labels += weight * n;
    sums.shares += weight * n / m;
    if (m < 2) return;
    sums.pairable += weight * n;
    sums.mismatches += weight * n * (m - n) / (m - 1);
    sums.mismatch_shares += weight * n * (m - n) / (m * (m - 1));
  }

  Buffer<CategoryAgreement> results() const {
    Buffer<CategoryAgreement> results;
    results.reserve(sums_.size());
    for (const Sums& sums : sums_) {
      const double n = pairable_labels_, share = sums.shares / items_;
      results.push_back({sums.labels, sums.labels / labels_,
                         corrected(sums.mismatches, sums.pairable),
                         corrected(sums.mismatches, sums.pairable * (n - sums.pairable) / (n - 1)),
                         corrected(sums.mismatch_shares / pairable_items_, share * (1 - share)),
                         kUndefined, kMissing});
    }
    return results;
  }

 private:
  struct Sums {
    double labels = 0, shares = 0, pairable = 0, mismatches = 0, mismatch_shares = 0;
  };
  Buffer<Sums> sums_;
  double items_ = 0, labels_ = 0, pairable_items_ = 0, pairable_labels_ = 0;
};

// The same two coefficients with chance from the pairs of different items in one group, as in
// coefficients/group_chance.hpp. Alpha counts labels, and Fleiss' kappa items.
class OneAgainstRestInGroups {
 public:
  explicit OneAgainstRestInGroups(size_t n_categories) : sums_(n_categories) {}

  void add_item(double weight, double m) {
    for (size_t kind : {0, 1}) {
      const double size = kind ? 1 : m;
      size_[kind] += weight * size;
      squares_[kind] += weight * size * size;
    }
  }

  // For preferences, `even` is the mean of the category's count and its image's.
  void add(Code code, double weight, double n, double even, double m) {
    if (sums_[code][0].count == 0) in_use_.push_back(code);
    for (size_t kind : {0, 1}) {
      Sums& sums = sums_[code][kind];
      const double unit = kind ? 1 / m : 1;
      sums.count += weight * n * unit;
      sums.own_pairs += weight * n * (m - even) * unit * unit;
      sums.mismatches += weight * n * (m - n) / (m - 1) * unit;
    }
  }

  void end_group() {
    for (size_t kind : {0, 1}) {
      const double size = std::exchange(size_[kind], 0),
                   pairs = size * size - std::exchange(squares_[kind], 0);
      for (const Code code : in_use_) {
        Sums& sums = sums_[code][kind];
        if (pairs > 0) {
          sums.observed += sums.mismatches;
          sums.expected += size * (sums.count * (size - sums.count) - sums.own_pairs) / pairs;
        }
        sums.count = sums.own_pairs = sums.mismatches = 0;
      }
    }
    in_use_.clear();
  }

  void replace(Buffer<CategoryAgreement>& results) const {
    for (size_t code = 0; code < results.size(); ++code) {
      results[code].alpha = corrected(sums_[code][0].observed, sums_[code][0].expected);
      results[code].kappa = corrected(sums_[code][1].observed, sums_[code][1].expected);
    }
  }

 private:
  struct Sums {
    double count = 0, own_pairs = 0, mismatches = 0;  // in the present group
    double observed = 0, expected = 0;
  };
  std::vector<std::array<Sums, 2>> sums_;
  std::vector<Code> in_use_;
  double size_[2] = {}, squares_[2] = {};
};

// count(profile, add) calls add(code, share of the item's weight, n, even) for each category in it.
template <class CountLabels>
Buffer<CategoryAgreement> one_against_rest(const Profiles& profiles, size_t n_categories,
                                           CountLabels count) {
  const Buffer<Code>& groups = profiles.grouping.of_row;  // ascending
  OneAgainstRest sums(n_categories);
  OneAgainstRestInGroups in_groups(groups.empty() ? 0 : n_categories);
  for (size_t row = 0; row < profiles.size(); ++row) {
    if (row % kLightGrain == 0) checkpoint();
    const auto weight = static_cast<double>(profiles.weight(row));
    const auto m = static_cast<double>(n_labels_in(profiles[row]));
    const bool is_grouped = !groups.empty() && m > 1;
    sums.add_item(weight, m);
    if (is_grouped) in_groups.add_item(weight, m);
    count(profiles[row], [&](Code code, double share, double n, auto even) {
      sums.add(code, share * weight, n, m);
      if (is_grouped) in_groups.add(code, share * weight, n, even(), m);
    });
    if (!groups.empty() && (row + 1 == groups.size() || groups[row + 1] != groups[row]))
      in_groups.end_group();
  }
  Buffer<CategoryAgreement> results = sums.results();
  if (!groups.empty()) in_groups.replace(results);
  return results;
}

// body(profile, weight, m) for each profile.
template <class Body>
void for_each_profile(const Profiles& profiles, Body body) {
  for_blocks(0, profiles.size(), [&](size_t first, size_t n) {
    for (size_t row = first; row < first + n; ++row) {
      body(profiles[row], static_cast<double>(profiles.weight(row)),
           static_cast<double>(n_labels_in(profiles[row])));
    }
  });
}

// body(code, weight) once, or for preferences half for the code and half for its mirror image.
template <class Body>
void both_ways(std::span<const Code> mirror, Code code, double weight, Body body) {
  if (mirror.empty()) return body(code, weight);
  body(code, weight / 2);
  body(mirror[code], weight / 2);
}

// The largest cell off the diagonal in each row of the coincidence matrix, one row at a time.
void find_confusions(const Dataset& data, Buffer<CategoryAgreement>& results) {
  struct Occurrence {
    Offset row;
    double weight;  // of one coincidence with another label of the item
  };
  const Profiles& profiles = *data.rows<LabelCount>();
  const std::vector<Code>& mirror = data.design().mirror;
  const auto by_code =
      into_buckets<Occurrence>(profiles.size(), results.size(), [&](size_t row, auto emit) {
        if (profiles[row].size() < 2) return;
        const double weight = static_cast<double>(profiles.weight(row)) /
                              static_cast<double>(n_labels_in(profiles[row]) - 1);
        for (const auto [code, count] : profiles[row]) {
          emit(code, Occurrence{static_cast<Offset>(row), weight * static_cast<double>(count)});
        }
      });
  const Buffer<double> pairable = pairable_labels(data);
  Split::per_thread(results.size(), kBlock).run([&](size_t, size_t begin, size_t end) {
    Buffer<double> cells(results.size(), 0.0);
    std::vector<Code> met;
    const auto add_row = [&](Code code, bool mirrored) {
      for (size_t i = by_code.offsets[code]; i < by_code.offsets[code + 1]; ++i) {
        const auto& all = by_code.entries;
        read_ahead(profiles, i, all.size(), [&](size_t later) { return all[later].row; });
        const auto [row, weight] = all[i];
        for (const auto [other, count] : profiles[row]) {
          if (other == code) continue;
          const Code column = mirrored ? mirror[other] : other;
          if (cells[column] == 0) met.push_back(column);
          cells[column] += weight * static_cast<double>(count) * (mirror.empty() ? 1 : 0.5);
        }
      }
    };
    for (auto code = static_cast<Code>(begin); code < end; ++code) {
      if (code % 64 == 0) checkpoint();
      add_row(code, false);
      if (!mirror.empty()) add_row(mirror[code], true);
      double most = 0;
      for (const Code other : met) most = std::max(most, cells[other]);
      Code& first_largest = results[code].confused_with;
      for (const Code other : met) {
        if (cells[other] >= most * (1 - 1e-12)) first_largest = std::min(first_largest, other);
        cells[other] = 0;
      }
      results[code].confusion = most / pairable[code];
      met.clear();
    }
  });
}

}  // namespace

Buffer<double> pairable_labels(const Dataset& data) {
  Buffer<double> counts(data.design().n_categories, 0.0);
  for_each_profile(*data.rows<LabelCount>(), [&](auto profile, double weight, double m) {
    if (m < 2) return;
    for (const LabelCount& entry : profile) {
      both_ways(data.design().mirror, entry.code, weight * static_cast<double>(entry.count),
                [&](Code code, double mass) { counts[code] += mass; });
    }
  });
  return counts;
}

Buffer<CategoryAgreement> category_agreement(const Dataset& data) {
  const std::vector<Code>& mirror = data.design().mirror;
  const auto count = [&](std::span<const LabelCount> profile, auto add) {
    for (const LabelCount& entry : profile) {
      const auto n = static_cast<double>(entry.count);
      const auto even = [&] {
        if (mirror.empty()) return n;
        const size_t place = place_of(mirror[entry.code], profile);
        const bool has_image = place < profile.size() && profile[place].code == mirror[entry.code];
        return (n + static_cast<double>(has_image ? profile[place].count : 0)) / 2;
      };
      both_ways(mirror, entry.code, 1, [&](Code code, double share) { add(code, share, n, even); });
    }
  };
  auto results = one_against_rest(*data.rows<LabelCount>(), data.design().n_categories, count);
  find_confusions(data, results);
  return results;
}

Buffer<CategoryAgreement> member_agreement(const Dataset& data, const Rows<Code>& members,
                                           size_t n_members) {
  std::vector<double> counts(n_members);
  return one_against_rest(*data.rows<LabelCount>(), n_members, [&](auto profile, auto add) {
    for (const auto [code, count] : profile) {
      for (const Code member : members[code]) counts[member] += static_cast<double>(count);
    }
    for (const LabelCount& entry : profile) {
      for (const Code member : members[entry.code]) {
        if (const double n = std::exchange(counts[member], 0)) add(member, 1, n, [n] { return n; });
      }
    }
  });
}

}  // namespace coincide
