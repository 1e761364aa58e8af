#include "bindings/common.hpp"
#include "inference/bootstrap.hpp"
#include "inference/difference.hpp"
#include "inference/quantiles.hpp"
#include "inference/random.hpp"

namespace coincide::bindings {
namespace {

using Limits = std::pair<double, double>;

Limits to_limits(Interval interval) { return {interval.low, interval.high}; }

template <class Compare>
py::tuple to_tuple(Compare compare) {
  const DifferenceTest test = without_gil(compare);
  return py::make_tuple(test.interval.low, test.interval.high, test.pvalue);
}

void register_intervals(py::module_ module) {
  py::class_<Traits>(module, "Traits")
      .def(py::init([](Limits range, double open_below, SharedDistance distance, bool of_squares) {
        return Traits{{range.first, range.second}, open_below, std::move(distance), of_squares};
      }));
  py::class_<Intervals>(module, "Intervals")
      .def(py::init([](const Fit& fit, const Traits& traits) {
        return without_gil([&] { return std::make_unique<Intervals>(fit, traits); });
      }))
      .def("over_items",
           [](const Intervals& self, double level) {
             return to_limits(without_gil([&] { return self.over_items(level); }));
           })
      .def("over_raters",
           [](const Intervals& self, double level, bool with_items, double guessing) {
             const Over over = with_items ? Over::both : Over::raters;
             return to_limits(without_gil([&] { return self.over_raters(level, over, guessing); }));
           })
      .def("acceleration",
           [](const Intervals& self) {
             return without_gil([&, &fit = self.fit()] {
               return acceleration(*fit.units(), fit.totals.sums, self.curve().influence_moments());
             });
           })
      .def_property_readonly("range", [](const Intervals& self) { return to_limits(self.range()); })
      .def_property_readonly("is_drawn",
                             [](const Intervals& self) { return self.curve().is_drawn(); })
      .def_property_readonly("is_thin",
                             [](const Intervals& self) { return self.curve().is_thin(); });
  module.def(
      "compare_paired", [](const Intervals& a, const Intervals& b, const Array<Code>& units_a,
                           const Array<Code>& units_b, size_t n_units, double level) {
        return to_tuple(
            [&] { return compare_paired(a, b, {view(units_a), view(units_b), n_units}, level); });
      });
  module.def("compare_independent", [](const Intervals& a, const Intervals& b, double level) {
    return to_tuple([&] { return compare_independent(a, b, level); });
  });
}

}  // namespace

void register_inference(py::module_ module) {
  register_intervals(module);
  module.def("values_without_raters", [](const Fit& fit) {
    return to_numpy(without_gil([&] { return values_without_raters(fit); }));
  });
  module.def("influence_moments", [](const Fit& fit, bool published) {
    const auto kind = published ? Linearisation::published : Linearisation::exact;
    const Moments moments = without_gil([&] { return influence_moments(fit, kind); });
    return py::make_tuple(moments.n, moments.squares, moments.cubes, moments.fourths);
  });
  module.def("bootstrap", [](const Fit& fit, size_t n_replicates, std::uint64_t seed) {
    return to_numpy(without_gil([&] { return bootstrap(*fit.units(), n_replicates, seed); }));
  });
  module.def("student_deviate", student_deviate);
  module.def("draw_binomial", [](Count n, double p, size_t size, std::uint64_t seed) {
    Buffer<Count> draws(size);
    Random random(seed, 0);
    for (Count& draw : draws) draw = binomial(random, n, p);
    return to_numpy(std::move(draws));
  });
}

}  // namespace coincide::bindings
