#include "bindings/common.hpp"
#include "coefficients/fit.hpp"
#include "data/stored.hpp"
#include "inference/confidence.hpp"
#include "summaries/combine.hpp"
#include "summaries/id_hashes.hpp"
#include "summaries/score_moments.hpp"

namespace coincide::bindings {
namespace {

using SharedDataset = std::shared_ptr<Dataset>;
using Stored = std::tuple<Array<Offset>, Array<Code>, Array<Count>, Array<Count>>;

template <class Entry>
py::object store(const SharedRows<Entry>& rows) {
  if (!rows) return py::none();
  auto [lengths, codes, partners, weights] = without_gil([&] { return store_rows(*rows); });
  return py::make_tuple(to_numpy(std::move(lengths)), to_numpy(std::move(codes)),
                        to_numpy(std::move(partners)), to_numpy(std::move(weights)));
}

StoredRows copied(const Stored& stored) {
  const auto& [lengths, codes, partners, weights] = stored;
  return {copy_of(lengths), copy_of(codes), copy_of(partners), copy_of(weights)};
}

// A tally has no empty row.
SharedRows<LabelCount> restore(const Stored& stored, size_t n_codes) {
  const StoredRows rows = copied(stored);
  if (std::count(rows.lengths.begin(), rows.lengths.end(), 0u))
    throw InputError("its rows are inconsistent");
  return share(restore_profiles(rows, n_codes));
}

// Whether the data is counts, and its rows by item id.
py::tuple store_source(const Dataset& data) {
  const auto* counts = std::get_if<SharedRows<LabelCount>>(&data.source());
  if (counts) return py::make_tuple(true, store(*counts));
  return py::make_tuple(false, store(without_gil([&] { return data.items(); })));
}

SharedDataset restore_source(bool counted, const Stored& stored, size_t n_codes, size_t n_raters) {
  const StoredRows rows = copied(stored);
  return without_gil([&] {
    return std::make_shared<Dataset>(
        counted ? Dataset::Source(share(restore_profiles(rows, n_codes)))
                : Dataset::Source(share(restore_items(rows, n_codes, n_raters))),
        Design{n_codes, n_raters});
  });
}

SharedDataset from_stored(const Stored& profiles, const std::optional<Stored>& clusters,
                          const Array<Code>& new_codes) {
  const size_t n_categories = view(new_codes).size();
  Shard shard{restore(profiles, n_categories), nullptr, view(new_codes)};
  if (clusters) shard.clusters = restore(*clusters, shard.profiles->size());
  return without_gil([&] { return combine({&shard, 1}, n_categories); });
}

SharedDataset add(const std::vector<SharedDataset>& parts,
                  const std::vector<Array<Code>>& new_codes, size_t n_categories) {
  std::vector<Shard> shards;
  for (size_t i = 0; i < parts.size(); ++i) shards.push_back({{}, {}, view(new_codes.at(i))});
  return without_gil([&] {
    for (size_t i = 0; i < parts.size(); ++i) {
      shards[i].profiles = parts[i]->rows<LabelCount>();
      shards[i].clusters = parts[i]->clusters<LabelCount>();
    }
    return combine(shards, n_categories);
  });
}

Buffer<std::uint8_t> labelled_items(const Dataset& data) {
  Buffer<std::uint8_t> labelled;
  labelled.reserve(data.n_item_ids());
  for (const Code row : data.indexed<LabelCount>().row_of) labelled.push_back(row != kMissing);
  return labelled;
}

// The model's coefficient at other sums. Its rows are still the model's.
Fit with_sums(Fit model, const Array<double>& sums, Count n_items, Count n_labels,
              Count most_labels) {
  if (view(sums).size() != model.items->n_sums()) throw py::value_error("not the model's sums");
  model.totals = {copy_of(sums), n_items, n_labels, most_labels};
  model.agreement = model.items->evaluate(model.totals.sums);
  return model;
}

// `tails` has the arguments of tails_of.
ConfidenceCurve curve_from_moments(double value, double n, double squares, double cubes,
                                   std::pair<double, double> range,
                                   std::array<std::array<double, 3>, 3> tails) {
  const auto sums = [&](size_t i) { return PowerSums{tails[i][0], tails[i][1], tails[i][2]}; };
  ConfidenceCurve curve(value, {.n = n, .squares = squares, .cubes = cubes},
                        {range.first, range.second});
  curve.allow_for(tails_of(sums(0), sums(1), sums(2)));
  return curve;
}

}  // namespace

void register_summaries(py::module_ module) {
  module.def("add", add);
  module.def("restore", from_stored);
  module.def("store_source", store_source);
  module.def("restore_source", restore_source);
  module.def("store", [](const Dataset& data) {
    return py::make_tuple(store(data.rows<LabelCount>()), store(data.clusters<LabelCount>()));
  });
  module.def("n_entries", [](const Dataset& data) {
    return without_gil([&] {
      const auto& clusters = data.clusters<LabelCount>();
      return data.rows<LabelCount>()->entries.size() + (clusters ? clusters->entries.size() : 0);
    });
  });
  module.def("labelled_items", [](const Dataset& data) {
    return to_numpy(without_gil([&] { return labelled_items(data); }));
  });
  module.def("hash_integers", [](const Array<Key>& values) {
    return to_numpy(without_gil([&] { return hash_integers(view(values)); }));
  });
  module.def("hash_strings", [](const Strings& strings) {
    return to_numpy(without_gil([&] { return hash_strings(strings); }));
  });
  module.def("feature_products", [](const Dataset& data, const Array<double>& deviations) {
    return to_numpy(without_gil([&] {
      return feature_products(*data.rows<LabelCount>(), data.clusters<LabelCount>().get(),
                              view(deviations));
    }));
  });
  module.def("with_sums", with_sums);
  module.def("curve_from_moments", curve_from_moments);
  module.def("gradient", [](const Fit& fit, bool published) {
    Buffer<double> gradient(fit.totals.sums.size(), 0.0);
    if (published) fit.items->published_gradient(fit.totals.sums, gradient);
    if (!published) fit.items->evaluate(fit.totals.sums, gradient);
    return to_numpy(std::move(gradient));
  });
}

}  // namespace coincide::bindings
