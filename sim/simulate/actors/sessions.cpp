#include "sim/simulate/actors/sessions.hpp"

#include "sim/check/restarts.hpp"
#include "sim/simulate/actors/attempt.hpp"

namespace lockstep::simulate {

Sessions::Sessions(const Scenario& scenario)
    : ready_at_(ticks_in(scenario.session_ready_s)),
      rate_(scenario.session_rate),
      tokens_(std::max(rate_, 1.0)) {
  if (!scenario.session_ttl_s) return;
  life_ = ticks_in(*scenario.session_ttl_s);
  if (scenario.session_refresh_s.value_or(*scenario.session_ttl_s) < *scenario.session_ttl_s)
    renewed_every_ = std::max<Tick>(ticks_in(*scenario.session_refresh_s), 1);
}

void Sessions::begin_attempt(Attempt& attempt, Count restarts) {
  fetches_.clear();
  if (!life_) return;
  const Count begun = attempt.epochs.sources_begun();
  std::erase_if(opened_, [&](const Opened& some) { return some.first >= begun; });
  const EpochPlan& plan = attempt.epochs.plan(attempt.epochs.first());
  for (Opened& some : opened_) {
    some.end = std::min(some.end, begun);
    some.is_restored = true;
    if (some.expires <= attempt.now()) {
      attempt.crash(check::expired_at_restore(restarts).with(Fact::source, some.first),
                    attempt.ranks[0].span(Activity::crash));
    }
    if (!plan.raises()) some.batches = plan.batches_below(attempt.job.starts()[some.end]);
  }
  const Count restored = opened_.empty() ? 0 : opened_.back().end;
  if (restored < attempt.job.sources())
    opened_.push_back({restored, attempt.job.sources(), attempt.now(),
                       renewed_every_ ? EventQueue::kNever : attempt.now() + *life_});
  first_expiry_ = std::ranges::min_element(opened_, {}, &Opened::expires)->expires;
}

void Sessions::end_attempt(Tick now) {
  for (Opened& some : opened_) {
    if (some.expires == EventQueue::kNever)
      some.expires = now - (now - some.at) % *renewed_every_ + *life_;
  }
}

bool Sessions::can_read(Attempt& attempt, const Span& who, Count taken) {
  for (const Opened& some : opened_) {
    const bool is_done = some.is_restored && who.epoch == attempt.epochs.first() + 1 &&
                         taken >= some.batches[who.rank];
    if (is_done || attempt.now() < some.expires) continue;
    Finding finding(FindingId::session_expired, Severity::error,
                    some.is_restored ? Cause::restored : Cause::plain);
    attempt.crash(finding.with(Fact::step, who.step + 1), who);
    return false;
  }
  return true;
}

bool Sessions::admit(Tick now) {
  if (rate_ == 0) return true;
  tokens_ = std::min(std::max(rate_, 1.0), tokens_ + rate_ * seconds_in(now - filled_at_));
  filled_at_ = now;
  if (tokens_ < 1) return false;
  tokens_ -= 1;
  return true;
}

bool Sessions::fetch_counts(Attempt& attempt, ActorId actor, Span who) {
  fetches_.resize(attempt.collective_actor());
  Fetch& fetch = fetches_[actor];
  const Scenario& scenario = attempt.scenario;
  const auto wait = [&](Activity activity, Tick ticks) {
    who.activity = activity;
    attempt.spend_time(actor, who, ticks);
    return false;
  };
  const auto fail = [&](FindingId id) {
    Finding finding(id, Severity::error);
    attempt.crash(
        std::move(finding.with(Fact::source, fetch.source).with(Fact::requests, requests_)), who);
    return false;
  };

  if (fetch.source == attempt.job.sources()) {
    fetch = {};
    return true;
  }
  if (attempt.now() < ready_at_) return wait(Activity::fetch, ready_at_ - attempt.now());
  ++requests_;
  if (scenario.session_fails == fetch.source) return fail(FindingId::session_failed);
  if (scenario.session_retries > 0) {
    if (const Tick lost = attempt.faults.refusal(); lost > 0) return wait(Activity::back_off, lost);
  }
  if (admit(attempt.now())) {
    fetch = {fetch.source + 1};
    return wait(Activity::fetch, attempt.draw(attempt.read_time));
  }
  if (fetch.retries == scenario.session_retries) return fail(FindingId::session_throttled);
  // The back-off starts at 1-2 seconds and doubles up to 16-32 seconds.
  const Tick pause = kTicksPerSecond << std::min<Count>(fetch.retries++, 4);
  return wait(Activity::back_off, attempt.choices.between(pause, 2 * pause));
}

}  // namespace lockstep::simulate
