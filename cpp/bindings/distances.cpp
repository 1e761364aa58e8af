#include "distances/distances.hpp"

#include "bindings/common.hpp"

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

void register_distances(py::module_ module) {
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
      .def_static("joined", joined_distance)
      .def_static("masi", from_sets(masi_distance))
      .def("uniform_disagreement",
           [](const Distance& self) {
             return without_gil([&] { return uniform_disagreement(self); });
           })
      .def_property_readonly("largest", &Distance::largest);
}

}  // namespace coincide::bindings
