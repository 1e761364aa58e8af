#include "bindings/common.hpp"
#include "coefficients/chance.hpp"
#include "coefficients/icc.hpp"
#include "coefficients/light.hpp"

namespace coincide::bindings {
namespace {

IccForm to_form(char model, bool average) {
  return {model == '1'   ? IccModel::one_way
          : model == 'A' ? IccModel::agreement
                         : IccModel::consistency,
          average};
}

}  // namespace

void register_reliability(py::module_ module) {
  module.def("icc", [](const Array<double>& scores, char model, bool average) {
    return icc(copy_of(scores), to_form(model, average));
  });
  module.def("with_form", [](const Fit& fit, char model, bool average) {
    return with_form(fit, to_form(model, average));
  });
  module.def("anova_table", [](const Fit& fit) {
    const auto [parts, k0, n0, df_items, df_raters, df_residual] = anova_table(fit);
    return py::make_tuple(parts.item, parts.within, parts.residual, parts.k, k0, n0, df_items,
                          df_raters, df_residual);
  });

  module.def("light_kappa", light_kappa);
  module.def("count_pairs", [](const Fit& fit, SharedDistance distance, double enough) {
    const auto counts = without_gil([&] { return count_pairs(distance, fit.totals.sums, enough); });
    return py::make_tuple(counts.n_overlapping, counts.n_defined, counts.n_thin);
  });

  module.def("cohen_null_variance", [](const Fit& fit, const Distance& distance) {
    return without_gil([&] { return cohen_null_variance(distance, fit.totals.sums); });
  });
  module.def("fleiss_null_variance", [](const Dataset& data, const Distance& distance) {
    return without_gil([&] { return fleiss_null_variance(distance, *data.rows<LabelCount>()); });
  });
  module.def("margin_indices", [](const Fit& fit) {
    const auto [prevalence, bias, maximum_kappa] = margin_indices(fit.totals.sums);
    return py::make_tuple(prevalence, bias, maximum_kappa);
  });
  module.def("count_repeats", [](const Dataset& data) {
    Repeats repeats = without_gil(
        [&] { return count_repeats(*data.rows<LabelCount>(), data.design().n_categories); });
    return py::make_tuple(to_numpy(std::move(repeats.labels)),
                          to_numpy(std::move(repeats.repeated)));
  });
}

}  // namespace coincide::bindings
