#include "sim/explain/logs/stacks.hpp"

#include <algorithm>
#include <cctype>

#include "sim/base/text.hpp"
#include "sim/explain/logs/error_kinds.hpp"
#include "sim/explain/logs/log_formats.hpp"

namespace lockstep::explain {
namespace {

/// A stack is given up after so many lines in a row that belong to none.
constexpr Count kMostLinesBetween = 2000;
constexpr std::size_t kMostOpenStacks = 1 << 16;

std::string key_of(const Speaker& speaker) {
  return speaker.rank ? std::to_string(*speaker.rank) : "label " + speaker.label;
}

/// Whether the text is like "KeyError: 'label'" or "torch.distributed.DistStoreError".
bool names_exception(std::string_view text) {
  const std::string_view name = type_of_error(text);
  const std::string_view last = name.substr(name.rfind('.') + 1);
  return std::ranges::any_of(last, [](unsigned char c) { return std::islower(c) != 0; }) &&
         std::ranges::all_of(name,
                             [](unsigned char c) {
                               return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '<' ||
                                      c == '>';
                             }) &&
         (name.size() != last.size() || std::isupper(static_cast<unsigned char>(last[0])) != 0);
}

/// Whether a line such as `dist.barrier()` or `dist.all_reduce(loss)` plainly passes no group.
bool passes_no_group(const std::string& source, const std::string& function) {
  const LogLine line{{}, source};
  const std::string_view arguments = line.after(function + "(");
  if (function == "barrier") return arguments == ")";
  if (function == "monitored_barrier") {
    const bool has_only_keywords = arguments == ")" || arguments.starts_with("timeout=") ||
                                   arguments.starts_with("wait_all_ranks=");
    return has_only_keywords && arguments.ends_with(')') && !line.has("group") && !line.has("**");
  }
  return arguments.ends_with(')') && arguments.find_first_of(",*") == arguments.npos;
}

}  // namespace

bool Stacks::read(const LogLine& line, Clues& clues) {
  const bool is_of_stack = read_traceback(line, clues) || read_watchdog_frame(line, clues);
  lines_since_stack_ = is_of_stack ? 0 : lines_since_stack_ + 1;
  if (lines_since_stack_ > kMostLinesBetween ||
      tracebacks_.size() + watchdog_stacks_.size() > kMostOpenStacks) {
    tracebacks_.clear();
    watchdog_stacks_.clear();
  }
  return is_of_stack;
}

/// `File "/job/train.py", line 85, in main`
void Stacks::read_frame(const LogLine& line, Traceback& traceback) {
  const std::string_view file = line.between("File \"", "\"");
  const std::string function = excerpt_of(line.after(", in "));
  ++traceback.frames_since_user;
  if (!is_library_file(file)) {
    const Count number = std::max<Count>(line.number_after("\", line ").value_or(0), 0);
    traceback = {.indent = traceback.indent,
                 .is_quoted = traceback.is_quoted,
                 .call = {.source = Call::Source::stack, .place = {excerpt_of(file), number}}};
  } else if (file.ends_with("/distributed_c10d.py") && traceback.function.empty()) {
    traceback.function = function;
    traceback.call.kind = kind_of_call(function);
    traceback.is_called_by_user = traceback.frames_since_user <= 2;  // A logger wraps each.
  } else if (function == "backward" && traceback.function.empty()) {
    traceback.call.kind = function;
  }
}

bool Stacks::read_traceback(const LogLine& line, Clues& clues) {
  if (const std::size_t at = line.text.find(kTracebackMarker); at != line.text.npos) {
    // A header that follows other text, such as a progress bar, would have been in the margin.
    const bool is_alone = trimmed(line.text.substr(0, at)).empty();
    tracebacks_[key_of(line.speaker)] = {.indent = is_alone ? at : 0,
                                         .is_quoted = line.has("(RANK "),
                                         .call = {.source = Call::Source::stack}};
    clues.add(line.speaker, Spoke{.reports_failure = true});
    return true;
  }
  const auto found = tracebacks_.find(key_of(line.speaker));
  const std::size_t indent = line.text.find_first_not_of(' ');
  const std::string_view text = trimmed(line.text);
  if (found == tracebacks_.end() && line.speaker.rank && text.starts_with("File \""))
    clues.add(line.speaker, Spoke{.reports_failure = true});  // Its header is lost.
  if (found == tracebacks_.end() || text.empty()) return false;
  Traceback& traceback = found->second;
  if (text.starts_with("File \"")) {
    const bool is_outermost = traceback.call.place.file.empty();
    read_frame(line, traceback);
    if (is_outermost && line.speaker.rank && text.ends_with(" in <module>"))
      clues.add(line.speaker, RunsScript{traceback.call.place.file});
    return true;
  }
  if (indent > traceback.indent + 2) {
    if (traceback.frames_since_user == 0 && traceback.source.empty())
      traceback.source = excerpt_of(text);
    return true;
  }
  const bool is_cut_frame = indent == traceback.indent + 2;
  if (is_cut_frame || !names_exception(text)) return false;
  if (traceback.is_called_by_user && passes_no_group(traceback.source, traceback.function))
    traceback.call.group = std::string(kDefaultGroup);
  // The report of mp.spawn's parent stands where an exception would, and has a format of its own.
  const bool is_of_parent = line.has("ProcessExitedException");
  if (!is_of_parent && !traceback.is_quoted)
    read_exception({line.speaker, text}, traceback.call, !traceback.function.empty(), clues);
  tracebacks_.erase(found);
  return !is_of_parent;
}

/// "#3 train_step from /job/train.py:85", with the innermost frame first.
bool Stacks::read_watchdog_frame(const LogLine& line, Clues& clues) {
  if (line.has(kWatchdogMarker)) {
    watchdog_stacks_[line.speaker.label] = line.speaker;
    return true;
  }
  const auto found = watchdog_stacks_.find(line.speaker.label);
  if (found == watchdog_stacks_.end()) return false;
  const std::string_view place = trimmed(line.after(" from "));
  const std::size_t colon = place.rfind(':');
  const bool is_frame = line.text.starts_with('#') && colon != place.npos;
  if (is_frame && is_library_file(place)) return true;
  if (const auto number = LogLine{{}, place.substr(colon + 1)}.number_after("");
      is_frame && number > 0)
    clues.add(found->second, CalledFrom{{excerpt_of(place.substr(0, colon)), *number}});
  watchdog_stacks_.erase(found);
  return is_frame;
}

}  // namespace lockstep::explain
