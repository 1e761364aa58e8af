#include "bindings/common.hpp"
#include "inference/bootstrap.hpp"
#include "inference/difference.hpp"
#include "inference/random.hpp"
#include "inference/rater_jackknife.hpp"

namespace coincide::bindings {

using Limits = std::pair<double, double>;

void register_inference(py::module_ module) {
  py::class_<ConfidenceCurve>(module, "ConfidenceCurve")
      .def(py::init([](const Fit& fit, Limits range, const std::optional<Array<double>>& scores) {
        return without_gil(
            [&] { return confidence_curve(fit, {range.first, range.second}, view(scores)); });
      }))
      .def("interval",
           [](const ConfidenceCurve& curve, double level) {
             const auto [low, high] = curve.interval(level);
             return Limits{low, high};
           })
      .def("unseen_reach", &ConfidenceCurve::unseen_reach)
      .def_property_readonly("is_drawn", &ConfidenceCurve::is_drawn)
      .def_property_readonly("is_thin", &ConfidenceCurve::is_thin)
      .def_property_readonly("variance", &ConfidenceCurve::variance);
  module.def("paired_curve", [](const Fit& a, const Array<Code>& units_a, const Fit& b,
                                const Array<Code>& units_b, size_t n_units, Limits range) {
    return without_gil([&] {
      return paired_curve(a, view(units_a), b, view(units_b), n_units, {range.first, range.second});
    });
  });
  module.def("pvalue_of", [](const py::function& interval_at, double null) {
    const auto call = [&](double level) {
      const auto [low, high] = interval_at(level).cast<Limits>();
      return Interval{low, high};
    };
    return pvalue_of(call, null);
  });
  module.def("values_without_raters", [](const Fit& fit) {
    return to_numpy(without_gil([&] { return values_without_raters(fit); }));
  });
  module.def("affords_rater_variance", affords_rater_variance);
  module.def("rater_variance", [](const Fit& fit) {
    const RaterVariance parts = without_gil([&] { return rater_variance(fit); });
    return py::make_tuple(parts.shared, parts.extra, parts.degrees_of_freedom, parts.skewness);
  });
  module.def("influence_moments", [](const Fit& fit, bool published) {
    const Moments moments = without_gil([&] {
      const SharedStatistic units = fit.units();
      const auto kind = published ? Linearisation::published : Linearisation::exact;
      return central_moments(*units, influences(*units, fit.totals.sums, kind));
    });
    return py::make_tuple(moments.n, moments.squares, moments.cubes, moments.fourths);
  });
  module.def("acceleration", [](const Fit& fit, const ConfidenceCurve& curve) {
    return without_gil(
        [&] { return acceleration(*fit.units(), fit.totals.sums, curve.influence_moments()); });
  });
  module.def("bootstrap", [](const Fit& fit, size_t n_replicates, std::uint64_t seed) {
    return to_numpy(without_gil([&] { return bootstrap(*fit.units(), n_replicates, seed); }));
  });
  module.def("draw_binomial", [](Count n, double p, size_t size, std::uint64_t seed) {
    Buffer<Count> draws(size);
    Random random(seed, 0);
    for (Count& draw : draws) draw = binomial(random, n, p);
    return to_numpy(std::move(draws));
  });
}

}  // namespace coincide::bindings
