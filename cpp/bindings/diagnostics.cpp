#include "bindings/common.hpp"
#include "data/stored.hpp"
#include "diagnostics/alpha_without.hpp"
#include "diagnostics/categories.hpp"
#include "diagnostics/clusters.hpp"
#include "diagnostics/drift.hpp"
#include "diagnostics/groups.hpp"
#include "diagnostics/items.hpp"
#include "diagnostics/pairs.hpp"
#include "diagnostics/raters.hpp"
#include "diagnostics/tail.hpp"

namespace coincide::bindings {
namespace {

using Data = std::shared_ptr<Dataset>;
using Metric = std::shared_ptr<Distance>;

template <class Work>
auto array_from(Work work) {
  return to_numpy(without_gil(work));
}

void register_raters(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(RaterAgreement, n, observed, expected, variance, score_bias, favourite_share,
                       favourite_share_in_references, favourite);
  PYBIND11_NUMPY_DTYPE(PairAgreement, first, second, n_items, agreement, kappa);
  py::class_<Comparisons>(module, "Comparisons")
      .def(py::init([](Data data, Metric distance, const std::optional<Array<Code>>& gold) {
        return without_gil([&] {
          return gold ? against_gold(data, distance, view(gold))
                      : against_co_raters(data, distance);
        });
      }))
      .def("by_rater",
           [](const Comparisons& self, const std::optional<Array<double>>& scores) {
             return array_from([&] { return rater_agreement(self, view(scores)); });
           })
      .def("alpha_without_raters",
           [](const Comparisons& self) {
             return array_from([&] { return alpha_without_raters(self); });
           })
      .def("design_effects",
           [](const Comparisons& self) { return array_from([&] { return design_effects(self); }); })
      .def("pooled_residuals", [](const Comparisons& self) {
        return without_gil([&] { return pooled_residuals(self); });
      });
  module.def("co_rater_means",
             [](const Dataset& data, const Array<double>& values, const Array<bool>& wanted) {
               return array_from([&] { return co_rater_means(data, view(values), view(wanted)); });
             });
  module.def("pair_agreement", [](const Dataset& data, const Distance& distance, size_t overlap) {
    return array_from([&] { return pair_agreement(data, distance, overlap); });
  });
  module.def("skewed_tail", py::vectorize([](double z, double skewness) {
               return upper_tail(without_skew(z, skewness));
             }));
}

template <class Time>
Factors windows_of(const Array<Time>& times, Time origin, Time width) {
  return without_gil([&] { return to_windows(view(times), origin, width); });
}

void register_drift(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(WindowAgreement, series, window, n_labels, n_compared, observed, expected);
  PYBIND11_NUMPY_DTYPE(Fall, p_value, size, first, last);
  py::class_<Factors>(module, "Windows")
      .def_static("of_numbers", windows_of<double>)
      .def_static("of_ticks", windows_of<std::int64_t>)
      .def("positions", [](const Factors& self) { return to_numpy(Buffer<Key>(self.keys)); });
  module.def("drift", [](const Comparisons& compared, const Factors& windows, bool per_rater,
                         double min_labels) {
    Drift drift = without_gil(
        [&] { return (per_rater ? rater_drift : pool_drift)(compared, windows, min_labels); });
    return py::make_tuple(to_numpy(std::move(drift.windows)), to_numpy(std::move(drift.falls)));
  });
}

void register_profiles(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(Vote, n_items, n_labels, n_distinct, votes, entropy, winner);
  PYBIND11_NUMPY_DTYPE(CategoryAgreement, n_labels, share, specific, alpha, kappa, confusion,
                       confused_with);
  module.def("profile_of_item", [](const Dataset& data) {
    return array_from([&] { return data.indexed<LabelCount>().row_of; });
  });
  module.def("count_votes", [](const Dataset& data) {
    return array_from([&] { return count_votes(*data.indexed<LabelCount>().rows); });
  });
  module.def("agreement_within", [](const Dataset& data, const Distance& distance) {
    return array_from([&] { return agreement_within(*data.indexed<LabelCount>().rows, distance); });
  });
  module.def("votes_for",
             [](const Dataset& data, const Array<Code>& items, const Array<Code>& codes) {
               return array_from([&] { return votes_for(data, view(items), view(codes)); });
             });
  module.def("pairable_labels",
             [](const Dataset& data) { return array_from([&] { return pairable_labels(data); }); });
  module.def("category_agreement", [](const Dataset& data) {
    return array_from([&] { return category_agreement(data); });
  });
  module.def("member_agreement",
             [](const Dataset& data, const std::vector<std::vector<Code>>& sets, size_t n_members) {
               Rows<Code> members;
               for (const auto& set : sets) members.append(set);
               return array_from([&] { return member_agreement(data, members, n_members); });
             });
}

void register_groups(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(GroupEstimate, n_items, n_labels, value, low, high, has_labels);
  module.def("estimate_groups", [](const Fit& whole, const Traits& traits, double level) {
    return array_from([&] { return estimate_groups(whole, traits, level); });
  });
  module.def("on_own_scales", [](const Dataset& data) {
    py::list groups;
    for (OwnScale& group : without_gil([&] { return on_own_scales(data); })) {
      groups.append(py::make_tuple(group.data, to_numpy(std::move(group.codes))));
    }
    return groups;
  });
  module.def("codes_by_group", [](const Dataset& data) {
    auto used = without_gil([&] { return store_rows(codes_by_group(data)); });
    return py::make_tuple(to_numpy(std::move(used.lengths)), to_numpy(std::move(used.codes)),
                          to_numpy(std::move(used.partners)), to_numpy(std::move(used.weights)));
  });
  module.def("with_raters_by_group", [](const Dataset& data) {
    return without_gil([&] { return with_raters_by_group(data); });
  });
}

}  // namespace

void register_diagnostics(py::module_ module) {
  register_raters(module);
  register_drift(module);
  register_profiles(module);
  register_groups(module);
}

}  // namespace coincide::bindings
