// Numbers and text out of Python objects, and back.
#pragma once

#include "bindings/object_cells.hpp"
#include "encode/numbers.hpp"
#include "encode/strings.hpp"

namespace coincide::bindings {

// In these, `null` is one more object that means no value, such as pandas.NA.

// A copy, in the narrowest of bool, int16, int64 and float64 that holds every cell exactly.
std::optional<Numbers> read_numbers(const Objects& objects, py::handle null);

// Calls use(loader of UTF-8), perhaps twice, and tells whether every cell is a string or missing.
bool read_texts(const Objects& objects, py::handle null,
                const std::function<void(const StringLoader&)>& use);

// An array of str or of bytes: the strings at those positions, or all.
py::array decode(const Strings& strings, const std::optional<Array<Offset>>& positions,
                 bool as_text);

}  // namespace coincide::bindings
