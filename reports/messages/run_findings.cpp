// This file has the messages for findings that come from simulating or resuming a job.
#include "reports/messages/run_findings.hpp"

#include <iterator>
#include <tuple>

#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/model/loaders/strategy.hpp"
#include "sim/model/loops/loop.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

std::string place_words(Count epoch, Count batch, const Scenario& scenario) {
  const std::string of_epoch =
      Loop(scenario).epochs > 1 ? format(" of epoch {}", number(epoch)) : "";
  return batch == 0 ? "before the first batch" + of_epoch
                    : format("at batch {}{}", number(batch), of_epoch);
}

std::string place_words(const Finding& finding, const Scenario& scenario) {
  return place_words(finding[Fact::epoch], finding[Fact::step], scenario);
}

Message timeout(const Finding& finding, const Scenario& scenario) {
  const auto collective = named<Activity>("collective", finding.detail);
  const std::string what =
      format("{} in {} {} for rank {}", ranks_do(finding.ranks, "waits", "wait"),
             activity_words(collective), place_words(finding, scenario), finding[Fact::peer]);
  const std::string headline = format("the job hangs in {}", activity_words(collective));
  if (finding.cause == Cause::peer_left) {
    return {headline, format("{}, which has finished and left. That ends in the {} s time-out, or "
                             "at once on a closed connection.",
                             what, scenario.timeout_s)};
  }
  if (collective == Activity::session_ids) {
    return {headline,
            format("{}, which is still waiting for its read sessions when the {} s time-out ends a "
                   "healthy job.",
                   what, scenario.timeout_s)};
  }
  return {headline,
          format("{}, which does not come within the {} s time-out.", what, scenario.timeout_s)};
}

Message mismatch(const Parting& parting, const Scenario& scenario) {
  if (parting.one.call.what == parting.other.call.what) {
    return {"the job hangs, because ranks gather batches of different sizes",
            parting_words(parting, scenario) + " A gather needs the same shape on every rank."};
  }
  return {"the job hangs, because ranks meet in different collectives",
          parting_words(parting, scenario) +
              " Neither can complete: they time out, or abort on the differing sizes."};
}

/// The result reads like "enters the gradient all-reduce at batch 9".
std::string call_words(const Call& call, const Scenario& scenario) {
  if (call.what == Activity::exit) return "has finished and left";
  if (call.what == Activity::spin) return "goes round its data for ever";
  if (call.what == Activity::next_epoch) return format("has begun epoch {}", number(call.epoch));
  const std::string rows = call.rows > 0 ? " with " + counted(call.rows, "row") : "";
  const bool ends_epoch = call.what >= Activity::join;
  return format("enters {}{}{}", activity_words(call.what), rows,
                ends_epoch ? "" : " " + place_words(call.epoch, call.batch, scenario));
}

Message resume(const Finding& finding, const Scenario& scenario) {
  constexpr std::size_t kMostShown = 3;
  std::vector<std::string> shown;
  for (const SourceRows& rows :
       std::span(finding.intervals).first(std::min(kMostShown, finding.intervals.size()))) {
    shown.push_back(row_words(rows, source_words(scenario, rows.source)));
  }
  if (finding.intervals.size() > kMostShown)
    shown.push_back(
        counted(std::ssize(finding.intervals) - static_cast<Count>(kMostShown), "more interval"));
  const std::string when = finding.has(Fact::restart)
                               ? format("From restart {} on, the", finding[Fact::restart])
                               : "The";
  const std::string rows = counted(finding[Fact::rows], "row");
  const std::string which = shown.empty() ? "" : ": " + listed(shown);
  if (finding.id == FindingId::resume_skips_rows) {
    return {
        format("the resume loses {}", rows),
        format("{} resume passes over {} that no surviving step trained on{}.", when, rows, which)};
  }
  return {
      format("the resume repeats {}", rows),
      format("{} resume reads {} again that surviving steps had trained on{}.", when, rows, which)};
}

Message expired(const Finding& finding, const Scenario& scenario) {
  const double life = scenario.session_ttl_s.value_or(0);
  if (finding.cause == Cause::at_restore) {
    return {
        "the job cannot resume, because a read session has expired",
        format("The checkpoint of restart {} names the session of {}, which lives {} s from its "
               "last renewal and is dead by then. "
               "A new session may give the rows in another order, so the reader refuses to go on.",
               finding[Fact::restart], source_words(scenario, finding[Fact::source]), life)};
  }
  return {
      "the job crashes, because a read session expires",
      format("Rank {} reads from a session {}, after its {} s are up. {}", finding.ranks.front(),
             place_words(finding, scenario), life,
             finding.cause == Cause::restored ? "The session was restored from a checkpoint, and "
                                                "rank 0 renews only those that it opened itself."
                                              : "Nothing renews it in time.")};
}

std::string fetch_words(const Finding& finding, const Scenario& scenario) {
  return format("{} {} asks for the row count of {}",
                scenario.session_counts == SessionCounts::per_worker ? "A worker of rank" : "Rank",
                finding.ranks.front(), source_words(scenario, finding[Fact::source]));
}

}  // namespace

std::string parting_words(const Parting& parting, const Scenario& scenario) {
  const bool one_calls = parting.one.call.what < Activity::batch;
  const auto& [first, second] =
      one_calls ? std::tie(parting.one, parting.other) : std::tie(parting.other, parting.one);
  return format("Rank {} {}, while rank {} {}.", first.rank, call_words(first.call, scenario),
                second.rank, call_words(second.call, scenario));
}

std::string activity_words(Activity activity) {
  switch (activity) {
    case Activity::session_ids: return "the broadcast of session ids";
    case Activity::rebuild: return "DDP's bucket rebuild";
    case Activity::buffers: return "DDP's buffer sync";
    case Activity::gradients: return "the gradient all-reduce";
    case Activity::metrics: return "the batch's collective";
    case Activity::own: return "the loop's own collective";
    case Activity::heartbeat: return "Lightning's SIGTERM broadcast";
    case Activity::parameters: return "the parameter all-gather";
    case Activity::batch_norm: return "SyncBatchNorm's all-gather";
    case Activity::reduce_scatter: return "the gradient reduce-scatter";
    case Activity::gather: return "the batch's gather";
    case Activity::final_loss: return "the Trainer's last gather of the loss";
    case Activity::spin: return "a loop over data too short for an optimizer step";
    case Activity::join: return "Join";
    case Activity::epoch_metrics: return "the reduction of the epoch's metrics";
    case Activity::barrier: return "the epoch's barrier";
    case Activity::epoch_allreduce: return "the epoch's all-reduce";
    case Activity::batch: return "the loader";
    default: return std::string(name_of(activity));
  }
}

std::optional<Message> word_run_finding(const Finding& finding, const Scenario& scenario) {
  if (scenario.elements) return std::nullopt;  // word_ring_finding handles a ring's timeout.
  switch (finding.id) {
    case FindingId::collective_timeout: return timeout(finding, scenario);
    case FindingId::collective_mismatch: return mismatch(finding.parting.value(), scenario);
    case FindingId::resume_skips_rows:
    case FindingId::resume_repeats_rows: return resume(finding, scenario);
    case FindingId::epoch_drift:
      return Message{
          "ranks average values of different epochs",
          format("{} on to the next epoch while rank {} is {}. Their collectives still pair up, so "
                 "nothing is raised, and whatever is set for each epoch now differs between ranks.",
                 ranks_do(finding.ranks, "has gone", "have gone"), finding[Fact::peer],
                 place_words(finding, scenario))};
    case FindingId::session_throttled:
      return Message{"the job crashes, because the session service throttles it",
                     format("{}, and is refused with no retry left. That is request {}, and the "
                            "service allows {} a second.",
                            fetch_words(finding, scenario), number(finding[Fact::requests]),
                            scenario.session_rate)};
    case FindingId::session_expired: return expired(finding, scenario);
    case FindingId::session_failed:
      return Message{"the job crashes, because a read session fails",
                     format("{}, and the session fails. Other ranks see only a time-out or a "
                            "closed connection; this is the cause.",
                            fetch_words(finding, scenario))};
    default: return std::nullopt;
  }
}

}  // namespace lockstep::reports
