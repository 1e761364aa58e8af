#include "data/dataset.hpp"

#include <numeric>

#include "bindings/common.hpp"
#include "data/assemble.hpp"
#include "data/counts.hpp"
#include "data/matrices.hpp"
#include "data/recode.hpp"
#include "data/subset.hpp"
#include "encode/bytes.hpp"

namespace coincide::bindings {
namespace {

using SharedDataset = std::shared_ptr<Dataset>;

// codes[i] is the category of bytes.in_use[i]; without them, i itself. Empties `bytes`.
SharedDataset from_bytes(Bytes& bytes, const std::optional<Array<Code>>& codes, size_t n_categories,
                         size_t n_items, size_t n_raters, bool item_major) {
  if (bytes.cells.size() != n_items * n_raters) throw py::value_error("not the grid's size");
  Grid grid{{n_items, n_raters, item_major},
            std::make_shared<Buffer<std::uint8_t>>(std::move(bytes.cells)),
            {}};
  grid.code_of.fill(kMissing);
  for (Code i = 0; i < bytes.in_use.size(); ++i) {
    grid.code_of[bytes.in_use[i]] = codes ? codes->at(i) : i;
  }
  return std::make_shared<Dataset>(std::move(grid), Design{n_categories, n_raters});
}

SharedDataset from_cells(const Array<Code>& cells, size_t n_categories, size_t n_items,
                         size_t n_raters, bool item_major) {
  if (view(cells).size() != n_items * n_raters) throw py::value_error("not the grid's size");
  Items items = without_gil([&] { return to_items({n_items, n_raters, item_major}, view(cells)); });
  return std::make_shared<Dataset>(share(std::move(items)), Design{n_categories, n_raters});
}

py::tuple from_long(const Array<Code>& items, size_t n_items,
                    const std::optional<Array<Code>>& raters, size_t n_raters,
                    const Array<Code>& codes, size_t n_categories, bool keep_last,
                    bool record_rows) {
  if (items.size() != codes.size() || (raters && raters->size() != codes.size())) {
    throw py::value_error("columns of unequal length");
  }
  const LongColumns columns{view(items), view(raters), view(codes), n_items, n_raters};
  Assembly made;
  Dataset::Source source = without_gil([&]() -> Dataset::Source {
    if (auto grid = record_rows ? std::nullopt : assemble_grid(columns, n_categories)) return *grid;
    made = assemble(columns, {keep_last, record_rows});
    return share(std::move(made.items));
  });
  const auto [item, rater, first, second] = made.conflict;
  return py::make_tuple(
      std::make_shared<Dataset>(std::move(source), Design{n_categories, n_raters}),
      to_numpy(std::move(made.source_rows)), made.n_repeats, made.n_conflicts,
      py::make_tuple(item, rater, first, second));
}

SharedDataset with_clusters(const Dataset& data, const Array<Code>& cluster_of_item,
                            size_t n_clusters) {
  if (view(cluster_of_item).size() != data.n_item_ids()) throw py::value_error("not one an item");
  Design design = data.design();
  design.cluster_of_item = copy_of(cluster_of_item);
  design.n_clusters = n_clusters;
  return std::make_shared<Dataset>(data.source(), std::move(design));
}

SharedDataset with_groups(const Dataset& data, const Array<Code>& group_of_item, size_t n_groups) {
  if (view(group_of_item).size() != data.n_item_ids()) throw py::value_error("not one an item");
  Design design = data.design();
  design.group_of_item = copy_of(group_of_item);
  design.n_groups = n_groups;
  return std::make_shared<Dataset>(data.source(), std::move(design));
}

// Null unless two groups have labels.
SharedDataset by_group(const Dataset& data) {
  return without_gil([&]() -> SharedDataset {
    const auto grouped = data.by_group();
    if (!grouped) return nullptr;
    const Buffer<Code>& groups = grouped->rows<LabelCount>()->grouping.of_row;
    return groups.empty() || groups.front() == groups.back()
               ? nullptr
               : std::const_pointer_cast<Dataset>(grouped);
  });
}

// For preferences, whose scale says the same backwards with the sides swapped.
SharedDataset mirrored(const Dataset& data) {
  Design design = data.design();
  design.mirror.resize(design.n_categories);
  std::iota(design.mirror.rbegin(), design.mirror.rend(), Code{0});
  return std::make_shared<Dataset>(data.source(), std::move(design));
}

// One item's codes, and how often it got each.
auto profile_of(const Dataset& data, ItemId item) {
  const auto& [rows, row_of] = *without_gil([&] { return &data.indexed<LabelCount>(); });
  std::pair<std::vector<Code>, std::vector<Count>> profile;
  if (row_of.at(item) == kMissing) return profile;
  for (const auto [code, count] : (*rows)[row_of[item]]) {
    profile.first.push_back(code);
    profile.second.push_back(count);
  }
  return profile;
}

// The item, rater and code of each label. The items of a table or tally are numbered in turn.
std::array<Buffer<Code>, 3> to_columns(const Dataset& data) {
  check_size(data.totals().n_labels);
  std::array<Buffer<Code>, 3> columns;
  for (auto& column : columns) column.reserve(data.totals().n_labels);
  const auto append = [&]<class Entry>(const Rows<Entry>& rows) {
    ItemId item = 0;
    for (size_t row = 0; row < rows.size(); ++row) {
      for (Count copy = 0; copy < rows.weight(row); ++copy, ++item) {
        for (const Entry& entry : rows[row]) {
          for (Count n = count_of(entry); n--;) {
            columns[0].push_back(item);
            if constexpr (std::is_same_v<Entry, Label>) columns[1].push_back(entry.rater);
            columns[2].push_back(entry.code);
          }
        }
      }
    }
  };
  const auto* counts = std::get_if<SharedRows<LabelCount>>(&data.source());
  counts ? append(**counts) : append(*data.items());
  return columns;
}

template <class Make>
auto as_method(Make make) {
  return [make](const Dataset& data) { return to_numpy(without_gil([&] { return make(data); })); };
}

}  // namespace

void register_data(py::module_ module) {
  py::classh<Dataset>(module, "Dataset")
      .def_static("from_bytes", from_bytes)
      .def_static("from_cells", from_cells)
      .def_static("from_long", from_long)
      .def_static("from_counts",
                  [](const Numbers& counts, size_t n_categories) {
                    auto rows =
                        without_gil([&] { return profiles_from_counts(counts, n_categories); });
                    return std::make_shared<Dataset>(share(std::move(rows)), Design{n_categories});
                  })
      .def_static("from_table",
                  [](const Numbers& table, size_t n_categories) {
                    auto rows = without_gil([&] { return items_from_table(table, n_categories); });
                    return std::make_shared<Dataset>(share(std::move(rows)),
                                                     Design{n_categories, 2});
                  })
      .def("with_clusters", with_clusters)
      .def("mirrored", mirrored)
      .def("with_groups", with_groups)
      .def("by_group", by_group)
      .def("group_of_item",
           [](const Dataset& data) { return to_numpy(Buffer<Code>(data.design().group_of_item)); })
      .def_property_readonly("within_groups",
                             [](const Dataset& data) { return data.design().within_groups; })
      .def("labels",
           [](const Dataset& data) {
             auto [items, raters, codes] = without_gil([&] { return to_columns(data); });
             return py::make_tuple(to_numpy(std::move(items)), to_numpy(std::move(raters)),
                                   to_numpy(std::move(codes)));
           })
      .def("profile_of", profile_of)
      .def("recoded",
           [](const Dataset& data, const Array<Code>& new_codes, size_t n_categories) {
             return without_gil([&] { return recode(data, view(new_codes), n_categories); });
           })
      .def_property_readonly("n_item_ids", &Dataset::n_item_ids)
      .def_property_readonly("n_rater_ids",
                             [](const Dataset& data) { return data.design().n_raters; })
      .def_property_readonly("has_labels", &Dataset::has_labels)
      .def_property_readonly("has_clusters", &Dataset::has_clusters)
      .def_property_readonly("is_condensed",
                             [](const Dataset& data) { return data.design().moments != nullptr; })
      .def("require_items", &Dataset::require_items)
      .def("totals",
           [](const Dataset& data) {
             const Totals totals = without_gil([&] { return data.totals(); });
             return std::pair(totals.n_items, totals.n_labels);
           })
      .def("labels_per_category", as_method(std::mem_fn(&Dataset::labels_per_category)))
      .def("labels_per_rater", as_method(std::mem_fn(&Dataset::labels_per_rater)))
      .def("coincidence_matrix", as_method(coincidence_matrix))
      .def("contingency_table",
           [](const Dataset& data, RaterId first) {
             return to_numpy(without_gil([&] { return contingency_table(data, first); }));
           })
      .def("subset", [](const Dataset& data, const std::optional<Array<bool>>& items,
                        const std::optional<Array<bool>>& raters, bool record_labels) {
        Subset kept =
            without_gil([&] { return subset(data, view(items), view(raters), record_labels); });
        return py::make_tuple(kept.data, to_numpy(std::move(kept.kept_labels)));
      });
}

}  // namespace coincide::bindings
