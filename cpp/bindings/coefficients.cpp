#include "bindings/common.hpp"
#include "coefficients/definitions.hpp"
#include "coefficients/distances.hpp"
#include "coefficients/fit.hpp"

namespace coincide::bindings {
namespace {

template <class... Options>
auto from_scores(SharedDistance (*make)(Scores, Options...)) {
  return [make](const Array<double>& scores, Options... options) {
    return make(copy_of(scores), options...);
  };
}

auto from_sets(SharedDistance (*make)(Rows<Code>)) {
  return [make](const std::vector<std::vector<Code>>& members) {
    Rows<Code> sets;
    for (const auto& set : members) sets.append(set);
    return make(std::move(sets));
  };
}

}  // namespace

void register_coefficients(py::module_ module) {
  py::classh<Distance>(module, "Distance")
      .def_static("nominal", nominal_distance)
      .def_static("linear", from_scores(linear_distance))
      .def_static("quadratic", from_scores(quadratic_distance))
      .def_static("circular", from_scores(circular_distance))
      .def_static("rank", rank_distance)
      .def_static("radical", from_scores(radical_distance))
      .def_static("ratio", from_scores(ratio_distance))
      .def_static("polar", from_scores(polar_distance))
      .def_static("matrix", from_scores(matrix_distance))
      .def_static("jaccard", from_sets(jaccard_distance))
      .def_static("masi", from_sets(masi_distance))
      .def_property_readonly("largest", &Distance::largest);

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
      .def_readonly("definition", &Fit::definition)
      .def_property_readonly("value", [](const Fit& f) { return f.agreement.value; })
      .def_property_readonly("observed", [](const Fit& f) { return f.agreement.observed; })
      .def_property_readonly("expected", [](const Fit& f) { return f.agreement.expected; })
      .def_property_readonly("n_items", [](const Fit& f) { return f.totals.n_rows; })
      .def_property_readonly("n_labels", [](const Fit& f) { return f.totals.n_labels; })
      .def_property_readonly("most_labels", [](const Fit& f) { return f.totals.most_labels; })
      .def_property_readonly("sums",
                             [](const Fit& f) { return to_numpy(Buffer<double>(f.totals.sums)); });
}

}  // namespace coincide::bindings
