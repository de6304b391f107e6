// Tells data from the files that lie beside it: a README, an index, checksums.
#pragma once

#include <string>
#include <vector>

namespace lockstep {

/// By name alone: README.md, sizes.json, 00000_stats.json.
bool is_sidecar(std::string_view path);

/// Removes JSON and manifests, if they lie beside Parquet or tar files.
void drop_descriptions(std::vector<std::string>& paths);

/// Removes those, sidecars and scenario files from what a folder holds.
void drop_sidecars(std::vector<std::string>& paths);

/// Files of two formats in one folder are usually the same rows twice, or data and its labels, so
/// that is an InputError.
void require_one_format(const std::vector<std::string>& paths);

}  // namespace lockstep
