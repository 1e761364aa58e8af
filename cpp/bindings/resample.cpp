#include "bindings/common.hpp"
#include "coefficients/fit.hpp"
#include "resample/bootstrap.hpp"
#include "resample/confidence.hpp"
#include "resample/influence.hpp"
#include "resample/random.hpp"

namespace coincide::bindings {

void register_resample(py::module_ module) {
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
