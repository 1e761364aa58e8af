// A resample of n items is one multinomial draw over "segments", made by successive binomials.
// A row that stands for many items is a segment by itself, and costs one binomial however heavy
// it is. Lighter rows are laid out item by item in segments that fit the first-level cache, and
// drawn directly. Both are exact. Replicates go through the segments in batches, so that a segment
// is prepared once a batch and nothing grows as replicates x items.
#include "inference/bootstrap.hpp"

#include <bit>

#include "inference/random.hpp"
#include "platform/kernels.hpp"

namespace coincide {
namespace {

constexpr Count kHeavyWeight = 64;  // from here a binomial is cheaper than direct draws
constexpr size_t kMaxDenseSums = 16;
constexpr size_t kMaxBatch = 1024;
constexpr size_t kBatchBytes = size_t{32} << 20;

struct Member {
  Offset row, copies;
};

struct Segment {
  Count n_items;  // a power of two unless it is one row
  size_t begin, end;
};

struct Plan {
  size_t width;  // of a replicate's sums, padded to whole vectors if they are few
  Count n_items = 0;
  Buffer<Member> members;
  std::vector<Segment> segments;

  bool dense() const { return width <= kMaxDenseSums; }

  explicit Plan(const Statistic& statistic) : width(statistic.n_sums()) {
    if (dense()) width = std::max<size_t>(4, std::bit_ceil(width));
    Buffer<Count> weights(statistic.n_rows());
    parallel_for(weights.size(), 8 * kHeavyGrain, [&](size_t row, size_t end) {
      for (; row < end; ++row) weights[row] = statistic.n_labels(row) ? statistic.weight(row) : 0;
    });
    Buffer<Member> light;
    light.reserve(statistic.n_rows());
    members.reserve(statistic.n_rows() + statistic.n_rows() / 4);
    Count n_light = 0;
    for (Offset row = 0; row < statistic.n_rows(); ++row) {
      const Count weight = weights[row];
      n_items += weight;
      if (weight >= kHeavyWeight) {
        segments.push_back({weight, members.size(), members.size() + 1});
        members.push_back({row, 0});
      } else if (weight) {
        light.push_back({row, static_cast<Offset>(weight)});
        n_light += weight;
      }
    }
    const Count longest = dense() ? kDrawTableSize / width : kBlock;
    for (auto next = light.begin(); n_light;) {
      const Count size = std::min(longest, std::bit_floor(n_light));
      const size_t begin = members.size();
      for (auto room = static_cast<Offset>(size); room; next += next->copies == 0) {
        const Offset copies = std::min(room, next->copies);
        members.push_back({next->row, copies});
        next->copies -= copies;
        room -= copies;
      }
      segments.push_back({size, begin, members.size()});
      n_light -= size;
    }
  }
};

// One segment's terms, ready to be drawn from.
class SegmentTerms {
 public:
  SegmentTerms(const Statistic& statistic, const Plan& plan) : statistic_(statistic), plan_(plan) {}

  void fill(const Segment& segment) {
    members_ = std::span(plan_.members).subspan(segment.begin, segment.end - segment.begin);
    n_items_ = segment.n_items;
    terms_.clear();
    ends_.clear();
    for (const Member& member : members_) {
      statistic_.add_terms(member.row, terms_);
      ends_.push_back(terms_.size());
    }
    if (members_.size() == 1 || !plan_.dense()) return;
    double* out = table_;
    std::fill_n(out, n_items_ * plan_.width, 0.0);
    for (size_t i = 0; i < members_.size(); ++i) {
      add_member(i, 1, out);
      const size_t length = members_[i].copies * plan_.width;
      for (size_t k = plan_.width; k < length; ++k) out[k] = out[k - plan_.width];
      out += length;
    }
  }

  void draw(Random& random, Count n_draws, double* sums) const {
    if (members_.size() == 1) return add_member(0, static_cast<double>(n_draws), sums);
    if (plan_.dense()) {
      random.state =
          kernels().add_drawn_rows(random.state, n_draws, table_, n_items_, plan_.width, sums);
      return;
    }
    std::uint32_t counts[kBlock];
    std::fill_n(counts, n_items_, 0);
    random.state = kernels().count_draws(random.state, n_draws, n_items_, counts);
    const std::uint32_t* next = counts;
    for (size_t i = 0; i < members_.size(); ++i) {
      std::uint32_t count = 0;
      for (Offset copy = 0; copy < members_[i].copies; ++copy) count += *next++;
      add_member(i, count, sums);
    }
  }

 private:
  void add_member(size_t index, double copies, double* sums) const {
    const Term *term = terms_.begin() + (index ? ends_[index - 1] : 0),
               *end = terms_.begin() + ends_[index];
    for (; term < end; ++term) sums[term->sum] += copies * term->amount;
  }

  const Statistic& statistic_;
  const Plan& plan_;
  std::span<const Member> members_;
  Count n_items_ = 0;
  Terms terms_;
  std::vector<size_t> ends_;
  alignas(64) double table_[kDrawTableSize];
};

void run_batch(const Statistic& statistic, const Plan& plan, std::uint64_t seed, size_t first,
               std::span<double> values) {
  const size_t n = values.size();
  std::vector<Random> streams;
  for (size_t i = 0; i < n; ++i) streams.emplace_back(seed, first + i);
  std::vector<Count> draws_left(n, plan.n_items), draws(n);
  Buffer<double> sums(n * plan.width, 0.0);
  const auto terms = std::make_unique<SegmentTerms>(statistic, plan);

  Count items_left = plan.n_items;
  for (const Segment& segment : plan.segments) {
    checkpoint();
    terms->fill(segment);
    const double share = static_cast<double>(segment.n_items) / static_cast<double>(items_left);
    items_left -= segment.n_items;
    for (size_t i = 0; i < n; ++i) draws[i] = binomial(streams[i], draws_left[i], share);
    for (size_t i = 0; i < n; ++i) {
      draws_left[i] -= draws[i];
      terms->draw(streams[i], draws[i], &sums[i * plan.width]);
    }
  }
  const bool slow = statistic.cost() > 10'000;
  for (size_t i = 0; i < n; ++i) {
    if (slow) checkpoint();
    values[i] = statistic.evaluate({&sums[i * plan.width], statistic.n_sums()}).value;
  }
}

}  // namespace

Buffer<double> bootstrap(const Statistic& statistic, size_t n_replicates, std::uint64_t seed) {
  const Plan plan(statistic);
  const size_t largest = std::clamp<size_t>(kBatchBytes / (8 * plan.width), 2, kMaxBatch);
  const size_t n_threads = num_threads(), round = largest * n_threads;
  const size_t n_batches = std::min(n_replicates, (n_replicates + round - 1) / round * n_threads);
  Buffer<double> values(n_replicates);
  Split{n_replicates, n_batches}.run([&](size_t, size_t begin, size_t end) {
    run_batch(statistic, plan, seed, begin, std::span(values).subspan(begin, end - begin));
  });
  return values;
}

}  // namespace coincide
