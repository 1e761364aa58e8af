#include "judging/judges.hpp"

#include "bindings/common.hpp"
#include "judging/held_out.hpp"
#include "judging/position.hpp"
#include "judging/preferences.hpp"

namespace coincide::bindings {
namespace {

// One row a figure, with Measured's fields in order.
py::array as_rows(std::span<const Measured> figures) {
  Buffer<double> cells;
  for (const auto& [value, expected, n_items, n_units, variance, item_variance] : figures) {
    cells.insert(cells.end(), {value, expected, n_items, n_units, variance, item_variance});
  }
  return to_numpy(std::move(cells))
      .reshape({static_cast<py::ssize_t>(figures.size()), py::ssize_t{6}});
}

py::array score(const Dataset& data, const py::function& score_pairs, bool best) {
  const Metric metric = [&](Buffer<Code> held_out, Buffer<Code> references) {
    const py::gil_scoped_acquire acquire;
    return copy_of(
        Array<double>(score_pairs(to_numpy(std::move(held_out)), to_numpy(std::move(references)))));
  };
  return as_rows(std::array{without_gil([&] { return held_out_score(data, metric, best); })});
}

py::tuple merge(const Dataset& showings, Code n_grades, bool keep_tie, bool anonymous) {
  const size_t n_raters = showings.design().n_raters / 2;
  Preferences merged = without_gil([&] {
    Preferences made = merge_orders(*showings.items(), n_raters, n_grades);
    made.has_ties |= keep_tie;
    if (!made.has_ties) close_tie_gap(made.items, n_grades);
    if (anonymous) {
      for (Label& label : made.items.entries) label.rater = 0;
    }
    return made;
  });
  const Design design{2 * size_t{n_grades} + merged.has_ties, anonymous ? 0 : n_raters};
  return py::make_tuple(std::make_shared<Dataset>(share(std::move(merged.items)), design),
                        to_numpy(std::move(merged.choices)), to_numpy(std::move(merged.sources)),
                        merged.has_ties, merged.n_swap_tests, merged.n_flips);
}

}  // namespace

void register_judging(py::module_ module) {
  module.def("compare", [](const Dataset& data, const Array<RaterId>& judges,
                           const Array<bool>& excluded, std::shared_ptr<Distance> distance) {
    return as_rows(
        without_gil([&] { return compare_judges(data, view(judges), view(excluded), distance); }));
  });
  module.def("ceiling_bounds", [](const Dataset& data) {
    return as_rows(
        without_gil([&] { return std::array{held_out_agreement(data), held_out_accuracy(data)}; }));
  });
  module.def("held_out_score", score);
  module.def("merge_orders", merge);
  module.def("folded", [](const Dataset& data) {
    return std::const_pointer_cast<Dataset>(without_gil([&] { return data.folded(); }));
  });
  module.def("places_of_pairs", [](const Dataset& rankings) {
    auto places = without_gil([&] { return places_of_pairs(*rankings.items()); });
    return py::make_tuple(to_numpy(std::move(places.first)), to_numpy(std::move(places.second)));
  });
  module.def("position_bias", [](const Dataset& data, const Array<std::uint8_t>& choices) {
    PositionBias bias = without_gil([&] { return position_bias(data, view(choices)); });
    return py::make_tuple(as_rows(bias.first_share), to_numpy(std::move(bias.n_swap_tests)),
                          to_numpy(std::move(bias.n_flips)));
  });
}

}  // namespace coincide::bindings
