// Real incidents as gate cases, from the files in catalogue/.
#pragma once

#include "sim/scenario/documents.hpp"
#include "sim/support/embedded.hpp"

namespace lockstep {

std::span<const EmbeddedFile> catalogue_files();

inline void for_each_catalogue_case(const DocumentVisitor& visit) {
  for (const EmbeddedFile& file : catalogue_files())
    for_each_document(file.text, std::string(file.name), visit);
}

}  // namespace lockstep
