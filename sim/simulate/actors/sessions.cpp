#include "sim/simulate/actors/sessions.hpp"

#include "sim/simulate/actors/attempt.hpp"

namespace lockstep::simulate {

Sessions::Sessions(const Scenario& scenario)
    : ready_at_(ticks_in(scenario.session_ready_s)),
      rate_(scenario.session_rate),
      tokens_(std::max(rate_, 1.0)) {}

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
