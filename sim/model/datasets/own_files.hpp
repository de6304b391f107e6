// Recognises the files that lockstep itself writes, so that none is ever counted as data.
#pragma once

#include <string>

#include "sim/model/datasets/store.hpp"

namespace lockstep::inline model {

enum class OwnFile { none, manifest, report };

/// Judges by the first lines, and only if the file is named as CSV, TSV or JSON.
OwnFile own_file_kind(const std::string& path, const Store& store = local_store());

}  // namespace lockstep::inline model
