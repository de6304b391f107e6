// The settings that say which job is rehearsed. Flags, Python's keywords, the axes of a sweep and
// the keys of a gate file are all read here, and written from here.
#pragma once

#include <span>

#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

struct ScriptSetting {
  enum class Kind { flag, whole, word };

  std::string_view name;
  Kind kind = Kind::whole;
  std::string_view placeholder;
  std::string_view help;
  /// Throws an InputError for a value that does not fit.
  void (*read)(ScriptJob&, const Value&, std::string_view name) = nullptr;
  /// Gives null where the job has the default.
  Value (*write)(const ScriptJob&) = nullptr;
};

std::span<const ScriptSetting> script_settings();

/// Reads what Injection::words writes. Throws an InputError for anything else.
Injection injection_of(std::string_view words);

/// The job that shows again a finding with this `injected`, which may be empty.
ScriptJob replay_of(ScriptJob job, std::string_view injected, bool follows_restart);

/// Null if there is none of that name.
const ScriptSetting* find_script_setting(std::string_view name);

}  // namespace lockstep::referee
