#include "bindings/common.hpp"
#include "coefficients/chance.hpp"
#include "coefficients/definitions.hpp"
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

void register_coefficients(py::module_ module) {
  py::class_<Definition>(module, "Definition");
  module.def("krippendorff_alpha", krippendorff_alpha);
  module.def("ordinal_alpha", ordinal_alpha);
  module.def("percent_agreement", percent_agreement);
  module.def("brennan_prediger", brennan_prediger);
  module.def("fleiss_kappa", fleiss_kappa);
  module.def("scott_pi", scott_pi);
  module.def("gwet_ac", gwet_ac);
  module.def("conger_kappa", conger_kappa);
  module.def("cohen_kappa", cohen_kappa);

  py::classh<Fit>(module, "Fit")
      .def(py::init([](const Definition& definition, std::shared_ptr<const Dataset> data) {
        return without_gil([&] { return fit(definition, data); });
      }))
      .def_property_readonly("data",
                             [](const Fit& f) { return std::const_pointer_cast<Dataset>(f.data); })
      .def_property_readonly("value", [](const Fit& f) { return f.agreement.value; })
      .def_property_readonly("observed", [](const Fit& f) { return f.agreement.observed; })
      .def_property_readonly("expected", [](const Fit& f) { return f.agreement.expected; })
      .def_property_readonly("n_items", [](const Fit& f) { return f.totals.n_rows; })
      .def_property_readonly("n_labels", [](const Fit& f) { return f.totals.n_labels; })
      .def_property_readonly("most_labels", [](const Fit& f) { return f.totals.most_labels; })
      .def_property_readonly("sums",
                             [](const Fit& f) { return to_numpy(Buffer<double>(f.totals.sums)); });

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
