#pragma once

namespace coincide {

// The z that a standard normal variable exceeds with probability `tail`, in (0, 1).
double normal_deviate(double tail);

// The same for Student's t, for a tail of at most 1/2.
double student_deviate(double tail, double degrees_of_freedom);

// Student's quantile over the normal one, at the tail of the deviate z (Wallace 1959). At the 95%
// level it is within 0.5% from 4 degrees of freedom on, and errs on the wide side below that.
double student_ratio(double z, double degrees_of_freedom);

}  // namespace coincide
