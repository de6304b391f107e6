#include "reports/messages/annotations.hpp"

#include <fmt/format.h>

#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

/// The keys that may have caused a finding, the likeliest first.
std::vector<std::string> keys_behind(const Finding& finding) {
  switch (finding.id) {
    case FindingId::ignored_setting:
      return {finding.cause == Cause::unmatched_key ? "checkpoint" : finding.detail};
    case FindingId::small_batch:
    case FindingId::empty_pass: return {"batch_size"};
    case FindingId::unread_rows: return {"max_unread", "drop_last", "limit_batches", "variant"};
    case FindingId::repeated_rows: return {"max_repeated", "variant"};
    case FindingId::wrong_length: return {"declared_steps"};
    case FindingId::ragged_microbatches:
    case FindingId::accum_leftover: return {"grad_accum", "global_batch"};
    case FindingId::worker_skew: return {"num_workers"};
    case FindingId::duplicate_file: return {"manifest"};
    case FindingId::session_expired: return {"session_ttl_s"};
    case FindingId::session_throttled: return {"session_rate"};
    case FindingId::session_failed: return {"session_fails"};
    case FindingId::resume_skips_rows:
    case FindingId::resume_repeats_rows: return {"checkpoint_rule", "restarts", "checkpoint"};
    case FindingId::ring_stale_signal: return {"signal_reset"};
    case FindingId::ring_size_mismatch: return {"elements"};
    default: return {"scheme", "batches", "batches_by_epoch"};
  }
}

}  // namespace

std::vector<Annotation> annotations_of(const Judgement& judgement, const Scenario& scenario,
                                       const std::function<std::string(const Finding&)>& fix) {
  std::vector<Annotation> all;
  for (const Finding& finding : judgement.findings) {
    Annotation whole{.severity = finding.severity,
                     .title = std::string(name_of(finding.id)),
                     .message = message_of(finding, scenario).message,
                     .keys = keys_behind(finding)};
    if (fix && finding.severity == Severity::error) whole.message += "\n" + fix(finding);
    const std::size_t before = all.size();
    for (const Site& site : finding.sites) {
      if (site.line == 0) continue;
      Annotation& here = all.emplace_back(whole);
      here.file = site.file;
      here.line = site.line;
      here.message = fmt::format("{}: {}.\n{}", capitalised(rank_words(site.ranks)),
                                 printable(site.operation), whole.message);
    }
    if (all.size() == before) all.push_back(std::move(whole));
  }
  // A job that cannot be judged does not pass, so the reason is an error.
  for (const UnknownReason reason : judgement.unknown_reasons) {
    all.push_back({.title = fmt::format("unknown: {}", name_of(reason)),
                   .message = message_of(reason, judgement).message});
  }
  return all;
}

}  // namespace lockstep::reports
