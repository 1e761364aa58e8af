// Runs the core without Python and prints every result in full, for comparison between platforms.
// It fails by itself if a known value is missed.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "coefficients/definitions.hpp"
#include "coefficients/fit.hpp"
#include "data/assemble.hpp"
#include "data/counts.hpp"
#include "distances/distances.hpp"
#include "encode/bytes.hpp"
#include "inference/bootstrap.hpp"
#include "inference/confidence.hpp"
#include "platform/mix.hpp"
#include "summaries/id_hashes.hpp"

namespace {
using namespace coincide;
using Data = std::shared_ptr<const Dataset>;

Numbers numbers_of(const std::vector<double>& cells) {
  Numbers numbers;
  numbers.chunks.append(
      {NumberType::f64, reinterpret_cast<const char*>(cells.data()), cells.size(), sizeof(double)});
  return numbers;
}

// The cells must use all of the labels 0, 1, ... up to their highest.
Data wide(const std::vector<double>& cells, size_t n_raters) {
  Bytes bytes = encode_bytes(numbers_of(cells)).value();
  Grid grid{{cells.size() / n_raters, n_raters, false},
            std::make_shared<Buffer<std::uint8_t>>(std::move(bytes.cells)),
            {}};
  grid.code_of.fill(kMissing);
  for (Code i = 0; i < bytes.in_use.size(); ++i) grid.code_of[bytes.in_use[i]] = i;
  return std::make_shared<Dataset>(std::move(grid), Design{bytes.in_use.size(), n_raters});
}

// Long rows with text ids, some of whose bytes are negative where char is signed.
Data long_rows(const std::vector<double>& cells, size_t n_raters, size_t n_categories) {
  const size_t n_items = cells.size() / n_raters;
  std::vector<std::string> ids;
  Buffer<Code> raters, codes;
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    ids.push_back(
        "t\xc3\xa2"
        "che " +
        std::to_string(cell % n_items));
    raters.push_back(static_cast<Code>(cell / n_items));
    codes.push_back(std::isnan(cells[cell]) ? kMissing : static_cast<Code>(cells[cell]));
  }
  const EncodedStrings items =
      encode_strings(ids.size(), [&](size_t begin, size_t n, std::string_view* out) {
        std::copy_n(ids.data() + begin, n, out);
      });
  std::printf("last id's hash %s\n", std::to_string(hash_strings(items.values).back()).c_str());
  Assembly made = assemble({items.codes, raters, codes, items.values.size(), n_raters});
  return std::make_shared<Dataset>(share(std::move(made.items)), Design{n_categories, n_raters});
}

std::vector<double> simulate(size_t n_items, size_t n_raters, size_t n_categories) {
  std::vector<double> cells(n_items * n_raters);
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    const Key luck = mix(~cell), truth = mix(cell % n_items);
    const Key label = (luck % 10 < 7 ? truth : luck >> 8) % n_categories;
    cells[cell] = luck % 10 == 0 ? kUndefined : static_cast<double>(label);
  }
  return cells;
}

void print_results(const Data& data) {
  const size_t n = data->design().n_categories;
  Scores scores;
  for (size_t code = 0; code < n; ++code) scores.push_back(0.1 * static_cast<double>(code));
  const std::pair<const char*, Definition> definitions[] = {
      {"nominal alpha", krippendorff_alpha(nominal_distance(n))},
      {"ordinal alpha", ordinal_alpha(n)},
      {"interval alpha", krippendorff_alpha(quadratic_distance(scores))},
      {"Fleiss", fleiss_kappa(nominal_distance(n))},
      {"AC2", gwet_ac(linear_distance(scores))},
      {"Conger", conger_kappa(nominal_distance(n), data->design().n_raters)}};
  for (const auto& [name, definition] : definitions) {
    const Fit result = fit(definition, data);
    const auto [low, high] = confidence_curve(result, {-1, 1}).interval(0.95);
    std::printf("%s %a, interval %a %a, resamples", name, result.agreement.value, low, high);
    for (const double value : bootstrap(*result.units(), 20, 1)) std::printf(" %a", value);
    std::printf("\n");
  }
}

void require(const Definition& definition, const Data& data, double expected) {
  const double value = fit(definition, data).agreement.value;
  if (std::abs(value - expected) < 1e-12) return;
  std::fprintf(stderr, "%.17g is not %.17g\n", value, expected);
  std::exit(1);
}

}  // namespace

int main() {
  set_num_threads(3);
  const double gap = kUndefined;
  require(ordinal_alpha(4),
          wide({0, 1, 2, 2, 1, 0, 3, 0, 0, 1, 2, 2, 1, 1, 3, 0, gap, 1, 2, 3, 1, 0, 3, 0}, 3),
          40239.0 / 43286);
  const std::vector<double> table{1, 4, 4, 91};
  require(cohen_kappa(nominal_distance(2), 0),
          std::make_shared<Dataset>(share(items_from_table(numbers_of(table), 2)), Design{2, 2}),
          3.0 / 19);

  print_results(wide(simulate(30, 2, 2), 2));
  print_results(wide(simulate(200'000, 5, 5), 5));
  print_results(wide(simulate(5'000, 12, 40), 12));
  print_results(long_rows(simulate(60'000, 4, 3'000), 4, 3'000));
}
