// Tells a rank's own exception from one that only reports what another rank did.
#pragma once

#include <string_view>

namespace lockstep::explain {

/// What an exception means for the rank that raised it.
enum class ErrorKind {
  own,           ///< The rank is at fault.
  timeout,       ///< It waited for others.
  lost_peer,     ///< Another rank had gone, or had given up.
  sizes_differ,  ///< It met a collective of another size.
  stopped,       ///< It was stopped from outside, or is a launcher whose child has failed.
  unclear        ///< The text does not say whose fault it is, or is cut before it does.
};

/// `summary` is the last line of a traceback. `is_in_collective` says that torch.distributed
/// raised it.
ErrorKind kind_of_error(std::string_view summary, bool is_in_collective);

/// "KeyError" for "KeyError: 'label'".
std::string_view type_of_error(std::string_view summary);

}  // namespace lockstep::explain
