#include <numeric>

#include "bindings/common.hpp"
#include "data/stored.hpp"
#include "summaries/combine.hpp"
#include "summaries/condense.hpp"
#include "summaries/id_hashes.hpp"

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

// A tally's profiles, its clusters or None, and each profile's group.
py::tuple store_tally(const SharedDataset& tally) {
  const auto grouped = tally->by_group();
  const Dataset& data = grouped ? *grouped : *tally;
  const SharedRows<LabelCount>& profiles = data.rows<LabelCount>();
  return py::make_tuple(store(profiles), store(data.clusters<LabelCount>()),
                        to_numpy(Buffer<Code>(profiles->grouping.of_row)));
}

SharedDataset from_stored(const Stored& profiles, const std::optional<Stored>& clusters,
                          const Array<Code>& groups, size_t n_categories, size_t n_groups) {
  Buffer<Code> same(std::max(n_categories, n_groups));
  std::iota(same.begin(), same.end(), Code{0});
  const Buffer<Code> group_of_row = copy_of(groups);
  Shard shard{restore(profiles, n_categories), nullptr, same, group_of_row, same};
  if (clusters) shard.clusters = restore(*clusters, shard.profiles->size());
  if (group_of_row.size() != (n_groups ? shard.profiles->size() : 0) ||
      std::any_of(group_of_row.begin(), group_of_row.end(),
                  [&](Code group) { return group >= n_groups; })) {
    throw InputError("its groups are inconsistent");
  }
  return without_gil([&] { return combine({&shard, 1}, n_categories, n_groups); });
}

// With n_groups of 0, any groups are pooled.
SharedDataset add(const std::vector<SharedDataset>& parts,
                  const std::vector<Array<Code>>& new_codes, size_t n_categories,
                  const std::vector<Array<Code>>& new_groups, size_t n_groups) {
  std::vector<Shard> shards;
  for (size_t i = 0; i < parts.size(); ++i) {
    shards.push_back({{}, {}, view(new_codes.at(i))});
    if (n_groups) shards.back().new_groups = view(new_groups.at(i));
  }
  return without_gil([&] {
    for (size_t i = 0; i < parts.size(); ++i) {
      const Dataset& data = n_groups ? *parts[i]->by_group() : *parts[i];
      shards[i].profiles = data.rows<LabelCount>();
      shards[i].clusters = data.clusters<LabelCount>();
      shards[i].groups = shards[i].profiles->grouping.of_row;
    }
    return combine(shards, n_categories, n_groups);
  });
}

Buffer<std::uint8_t> labelled_items(const Dataset& data) {
  Buffer<std::uint8_t> labelled;
  labelled.reserve(data.n_item_ids());
  for (const Code row : data.indexed<LabelCount>().row_of) labelled.push_back(row != kMissing);
  return labelled;
}

SharedDataset holding(const ScoreMoments& moments) {
  Design design{moments.low < moments.high ? size_t{2} : size_t{1}};
  design.moments = std::make_shared<const ScoreMoments>(moments);
  return std::make_shared<Dataset>(share(Profiles{}), std::move(design));
}

const ScoreMoments& moments_in(const Dataset& data) {
  if (!data.design().moments) throw py::value_error("not condensed");
  return *data.design().moments;
}

void register_moments(py::module_ module) {
  module.def("condense", [](const Dataset& data, const Array<double>& scores) {
    return holding(without_gil([&] { return condense(data, view(scores)); }));
  });
  module.def("add_moments", [](const std::vector<SharedDataset>& parts) {
    std::vector<ScoreMoments> moments;
    for (const SharedDataset& part : parts) moments.push_back(moments_in(*part));
    return holding(add_moments(moments));
  });
  module.def("store_moments", [](const Dataset& data) {
    const ScoreMoments& moments = moments_in(data);
    return py::make_tuple(to_numpy(pack_products(moments)), moments.origin, moments.low,
                          moments.high);
  });
  module.def("restore_moments", [](const Array<double>& products, double origin, double low,
                                   double high, bool clustered) {
    ScoreMoments moments{origin, low, high, clustered};
    unpack_products(view(products), moments);
    return holding(moments);
  });
}

}  // namespace

void register_summaries(py::module_ module) {
  module.def("add", add);
  module.def("restore", from_stored);
  module.def("store_source", store_source);
  module.def("restore_source", restore_source);
  module.def("store", store_tally);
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
  module.def("rehash_numerals", [](const Strings& strings, const Array<Key>& hashes) {
    if (view(hashes).size() != strings.size()) throw py::value_error("not a hash for each string");
    return to_numpy(without_gil([&] { return rehash_numerals(strings, view(hashes)); }));
  });
  register_moments(module);
}

}  // namespace coincide::bindings
