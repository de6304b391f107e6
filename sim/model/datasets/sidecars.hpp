// Tells data from the files that lie beside it: a README, an index, checksums.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/model/datasets/folders.hpp"

namespace lockstep::inline model {

/// Matches `_SUCCESS`, `_temporary`, hidden files, checksums and the like, but not `_part.csv`.
bool is_marker(std::string_view name);

/// Matches README.md, dataset_info.json and the like. A name that data may also have, such as
/// state.json, matches only if the file is not JSON Lines.
bool is_note(const Store& store, const std::string& path);

/// Moves the files for which `is_no_data` is true to `passed_over`.
template <class Test>
void pass_over(Listing& listing, Test is_no_data) {
  std::erase_if(listing.files, [&](const std::string& path) {
    if (!is_no_data(path)) return false;
    listing.passed_over.push_back(path);
    return true;
  });
}

/// Skips lockstep's own reports and manifests, and the empty output file that this run will fill.
void pass_over_own_files(const Store& store, Listing& listing);

/// Skips the metadata among the files of a folder or a glob. Throws an InputError if two formats
/// remain, since those are usually the same rows twice, or data and its labels.
void keep_data_of_one_format(const Store& store, Listing& listing);

}  // namespace lockstep::inline model
