// Each label against all the others taken as one.
#pragma once

#include "data/dataset.hpp"

namespace coincide {

struct CategoryAgreement {
  double n_labels, share;
  double specific;      // the chance that a second label of the item is this one too
  double alpha, kappa;  // Krippendorff's and Fleiss'
  double confusion;     // the chance that the second label is `confused_with`
  Code confused_with;   // kMissing if there is none
};

// One for each category.
Buffer<CategoryAgreement> category_agreement(const Dataset& data);

// For set-valued labels, one for each member: present against absent. `members` has a row for each
// category. A set can hold several members, so none is said to be confused with another.
Buffer<CategoryAgreement> member_agreement(const Dataset& data, const Rows<Code>& members,
                                           size_t n_members);

// Each category's labels on the items that have two or more.
Buffer<double> pairable_labels(const Dataset& data);

}  // namespace coincide
