// These mutants break resuming from a checkpoint, and read sessions.
#include "fuzz/mutants/mutant.hpp"

namespace lockstep::fuzz {
namespace {

using Keys = std::vector<CheckpointKey>;

template <CheckpointRule Rule>
void resume_by(Scenario& job) {
  if (job.checkpoint_rule.value_or(CheckpointRule::consumed) == CheckpointRule::consumed)
    job.checkpoint_rule = Rule;
}

template <SessionCounts Who>
void fetch_by(Scenario& job) {
  if (job.session_counts == SessionCounts::per_rank) job.session_counts = Who;
}

Remainder last_row_left(const Job& job, Keys keys) {
  for (CheckpointKey& key : keys) key.last = std::max(key.last, key.start) - 1;
  return remainder_by_rule(job, std::move(keys));
}

Remainder one_row_further(const Job& job, Keys keys) {
  for (CheckpointKey& key : keys)
    key.last = std::min(key.last + 1, job.pass_rows()[key.source] - 1);
  return remainder_by_rule(job, std::move(keys));
}

Remainder one_key_a_source(const Job& job, Keys keys) {
  std::ranges::stable_sort(keys, {}, &CheckpointKey::source);
  keys.erase(std::ranges::unique(keys, {}, &CheckpointKey::source).begin(), keys.end());
  return remainder_by_rule(job, std::move(keys));
}

}  // namespace

std::vector<Mutant> run_mutants() {
  using enum Part;
  return {
      {.name = "first-key",
       .part = resume,
       .about = "loses the rows before a source's first key",
       .rewrite = resume_by<CheckpointRule::first_key>},
      {.name = "keys-by-name",
       .part = resume,
       .about = "sources of one name share their keys",
       .rewrite = resume_by<CheckpointRule::by_name>},
      {.name = "saves-fetched",
       .part = resume,
       .about = "saves the workers' cursors",
       .rewrite = resume_by<CheckpointRule::fetched>},
      {.name = "saves-step-count",
       .part = resume,
       .about = "skips as many batches on a new shape",
       .rewrite = resume_by<CheckpointRule::step_count>},
      {.name = "last-row-left",
       .part = resume,
       .about = "takes a key's last row as unread",
       .resume = last_row_left},
      {.name = "one-row-further",
       .part = resume,
       .about = "takes the row after a key as read",
       .resume = one_row_further},
      {.name = "one-key-a-source",
       .part = resume,
       .about = "keeps one key of each source",
       .resume = one_key_a_source},
      {.name = "workers-fetch",
       .part = sessions,
       .about = "every worker fetches the counts, every epoch",
       .rewrite = fetch_by<SessionCounts::per_worker>},
      {.name = "waits-in-broadcast",
       .part = sessions,
       .about = "rank 0 fetches while its peers wait",
       .rewrite = fetch_by<SessionCounts::rank0>},
      {.name = "no-retry",
       .part = sessions,
       .about = "gives up at the first refusal",
       .rewrite = [](Scenario& job) { job.session_retries = 0; }},
  };
}

}  // namespace lockstep::fuzz
