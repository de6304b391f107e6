// Tells data from the files that lie beside it: a README, an index, checksums.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/model/datasets/folders.hpp"

namespace lockstep::inline model {

/// `_SUCCESS`, `_temporary`, hidden files, checksums and the like. `_part.csv` is no marker.
bool is_marker(std::string_view name);

/// README.md, dataset_info.json and the like. A name such as state.json, which data may have too,
/// makes a note only of a file that is not JSON Lines.
bool is_note(const std::string& path);

/// Moves the files for which `is_no_data` holds to those that are passed over.
template <class Test>
void pass_over(Listing& listing, Test is_no_data) {
  std::erase_if(listing.files, [&](const std::string& path) {
    if (!is_no_data(path)) return false;
    listing.passed_over.push_back(path);
    return true;
  });
}

/// Passes over the reports and manifests of lockstep, and the empty file that this run will fill.
void pass_over_own_files(Listing& listing);

/// For files that nobody chose one by one: passes over all that describes the data. Files of two
/// formats are usually the same rows twice, or data and its labels, so that is an InputError.
void keep_data_of_one_format(Listing& listing);

}  // namespace lockstep::inline model
