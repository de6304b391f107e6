#include "sim/check/shuffle.hpp"

#include <iterator>
#include <numeric>

#include "sim/base/choices.hpp"
#include "sim/check/shuffle_proof.hpp"
#include "sim/model/findings/orders.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::check {
namespace {

using Order = std::vector<Count>;

constexpr Count kFewestSamples = 4;

/// This many samples estimate the share of failing orders to within a few percent.
constexpr Count kSamplesForShare = 1000;

/// The fixed cost of a check, on top of the budget units that it counts.
constexpr Count kOverhead = 40;

/// Returns the budget for trying orders, which by default is about a tenth of a second.
Count effort(Count budget) {
  constexpr Count kParts = 250;
  return std::max(budget / kParts, std::min(budget / 4, kDefaultBudget / kParts));
}

Order as_given(const Job& job) {
  Order order(job.sources());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

class OrderSearch {
 public:
  OrderSearch(const Job& job, const Policy& policy, CheckResult& result)
      : job_(job),
        rows_(job.scenario().rows),
        policy_(policy),
        result_(result),
        ascending_(as_given(job)),
        trial_(in_order(job, ascending_)),
        budget_(policy.budget - result.judgement.work),
        allowed_(std::max(effort(policy.budget) / cost(result), kFewestSamples)) {
    keep_if_worst(ascending_, result);
    std::ranges::stable_sort(ascending_, {}, [&](Count source) { return kind(source); });
  }

  void run() {
    bool every_order = false;
    try {
      if (few_arrangements()) {
        enumerate();
        every_order = true;
      } else {
        sample(std::min(allowed_, kSamplesForShare));
        if (orders_.failing.empty() || allowed_ > kFewestSamples) try_adverse_orders();
        while (orders_.failing.empty() && orders_.tried < allowed_) sample(1);
      }
    } catch (const OverBudget&) {
      orders_.method = Orders::Method::sampled;
      if (few_arrangements()) orders_.tried = orders_.failed = 0;  // A partial tally is biased.
      unknown_reasons_.insert(UnknownReason::over_budget);
    }
    if (!orders_.failing.empty()) {
      adopt_failing_order();
    } else {
      result_.judgement.unknown_reasons = result_.judgement.unknown_reasons | unknown_reasons_;
      if (every_order && !epochs_may_clash_)
        result_.judgement.unknown_reasons.erase(UnknownReason::shuffled_shards);
    }
    result_.judgement.orders = std::make_shared<Orders>(std::move(orders_));
  }

 private:
  Count cost(const CheckResult& result) const {
    return result.judgement.work + job_.sources() + kOverhead;
  }

  /// Swapping two sources of the same kind does not change the result.
  Count kind(Count source) const { return job_.checkpoint() != nullptr ? source : rows_[source]; }

  /// Whether the distinct orders, a multinomial coefficient, are few enough to try them all.
  bool few_arrangements() const {
    Count arrangements = 1;
    Count alike = 0;
    for (Count i = 0; i < job_.sources() && arrangements <= allowed_; ++i) {
      alike = i > 0 && kind(ascending_[i]) == kind(ascending_[i - 1]) ? alike + 1 : 1;
      if (saturating_mul(arrangements / alike, i + 1) == kMaxCount) return false;
      arrangements = scaled(arrangements, i + 1, alike);
    }
    return arrangements <= allowed_;
  }

  bool fails(const Order& order) {
    trial_.edit([&](Scenario& scenario) {
      for (std::size_t i = 0; i < order.size(); ++i) scenario.rows[i] = rows_[order[i]];
      if (job_.checkpoint() == nullptr) return;
      for (std::size_t i = 0; i < order.size(); ++i)
        scenario.sources[i] = job_.source_name(order[i]);
    });
    const CheckResult& result = checker_.check(trial_, policy_);
    budget_.spend(cost(result));
    const Judgement& judgement = result.judgement;
    unknown_reasons_ = unknown_reasons_ | judgement.unknown_reasons;

    // Each epoch has its own order. Whether unequal batch counts do harm can depend on the epoch in
    // which max_steps ends the job, and so on a mix of orders that is not tried.
    const Loop& loop = job_.loop();
    epochs_may_clash_ |= result.counted && result.pass.is_uneven() && loop.epochs > 1 &&
                         loop.max_steps != kMaxCount &&
                         (loop.trains || loop.meets_after_epochs()) && !loop.ignores_epoch_ends();
    keep_if_worst(order, result);
    return !judgement.errors().empty();
  }

  /// Keeps the failing order with the fewest batches on a rank, which bounds a safe batch limit.
  void keep_if_worst(const Order& order, const CheckResult& result) {
    if (result.judgement.errors().empty()) return;
    const Count batches = result.counted ? result.pass.fewest_batches : 0;
    if (!orders_.failing.empty() && batches >= failing_batches_) return;
    orders_.failing = order;
    failing_batches_ = batches;
  }

  void tally(const Order& order) {
    orders_.failed += fails(order) ? 1 : 0;
    ++orders_.tried;
  }

  void enumerate() {
    orders_.method = Orders::Method::enumerated;
    Order order = ascending_;
    do {
      tally(order);
    } while (
        std::ranges::next_permutation(order, {}, [&](Count source) { return kind(source); }).found);
  }

  void sample(Count samples) {
    orders_.method = Orders::Method::sampled;
    Order order = ascending_;
    for (; samples > 0; --samples) {
      for (Count i = std::ssize(order) - 1; i > 0; --i)
        std::swap(order[i], order[choices_.up_to(i)]);
      tally(order);
    }
  }

  /// Loaders assign sources in blocks, or round-robin to ranks, workers or both. For each scheme,
  /// this gives the first reader all the smallest sources, and then all the largest.
  void try_adverse_orders() {
    const Count ranks = job_.shape().world_size;
    const Count workers = job_.shape().num_workers;
    for (const Count turn : {Count{1}, ranks, workers, ranks * workers}) {
      Order places = as_given(job_);
      const auto reader = [&](Count place) {
        return std::pair(place % turn, place % (turn * workers));
      };
      if (turn > 1) std::ranges::stable_sort(places, {}, reader);
      for (int side = 0; side < 2; ++side) {
        Order order(places.size());
        for (std::size_t i = 0; i < places.size(); ++i) order[places[i]] = ascending_[i];
        fails(order);
        std::ranges::reverse(places);
      }
    }
  }

  void adopt_failing_order() {
    const Job failing = in_order(job_, orders_.failing);
    result_ = checker_.check(failing, policy_);
    name_given_sources(orders_.failing, result_.judgement);
    orders_.replay = failing.scenario();
  }

  const Job& job_;
  const std::vector<Count>& rows_;
  const Policy& policy_;
  CheckResult& result_;
  Order ascending_;
  Job trial_;
  Budget budget_;
  Count allowed_;  // The number of orders that may be tried.
  SeededChoices choices_{static_cast<std::uint64_t>(job_.scenario().seed)};
  Checker checker_;
  Orders orders_{.policy = policy_};
  Count failing_batches_ = 0;
  EnumSet<UnknownReason> unknown_reasons_;
  bool epochs_may_clash_ = false;
};

void prove_or_search(const Job& job, const Policy& policy, CheckResult& result) {
  Judgement& judgement = result.judgement;
  if (!judgement.errors().empty() || !bounds_prove_safe(job, policy, result))
    return OrderSearch(job, policy, result).run();
  judgement.unknown_reasons.erase(UnknownReason::shuffled_shards);
  judgement.orders = std::make_shared<Orders>(Orders{.policy = policy});
}

/// Shows an order whose errors the policy allows, if there is one, so that they are reported.
void show_allowed_order(const Job& job, const Policy& policy, CheckResult& result) {
  const Policy strict{.deny = policy.deny, .budget = policy.budget};
  const std::shared_ptr<const Orders> found = check_job(job, strict).judgement.orders;
  if (!found || found->failing.empty()) return;
  result = check_job(in_order(job, found->failing), policy);
  name_given_sources(found->failing, result.judgement);
  Orders orders = *found;
  orders.policy = policy;
  result.judgement.orders = std::make_shared<Orders>(std::move(orders));
}

}  // namespace

Job in_order(const Job& job, std::span<const Count> order) {
  Scenario scenario = job.scenario();
  stop_shuffling(job, scenario);
  scenario.files.clear();
  const bool named = !scenario.sources.empty() || job.checkpoint() != nullptr;
  if (named) scenario.set(Key::sources).sources.resize(order.size());
  if (scenario.session_fails)
    scenario.session_fails = std::ranges::find(order, *scenario.session_fails) - order.begin();
  for (std::size_t i = 0; i < order.size(); ++i) {
    scenario.rows[i] = job.scenario().rows[order[i]];
    if (named) scenario.sources[i] = job.source_name(order[i]);
  }
  return {std::move(scenario), job.strategy()};
}

void name_given_sources(std::span<const Count> order, Judgement& judgement) {
  for (Finding& finding : judgement.findings) {
    if (finding.has(Fact::source)) finding.with(Fact::source, order[finding[Fact::source]]);
    for (SourceRows& rows : finding.intervals) rows.source = order[rows.source];
  }
}

void judge_orders(const Job& job, const Policy& policy, CheckResult& result) {
  if (job.scenario().depends_on_data()) return;  // No order's batches are known.
  prove_or_search(job, policy, result);
  if (!policy.allow.empty() && result.judgement.verdict() == Verdict::safe)
    show_allowed_order(job, policy, result);
}

}  // namespace lockstep::check
