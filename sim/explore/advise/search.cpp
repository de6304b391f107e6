#include "sim/explore/advise/search.hpp"

#include "sim/base/error.hpp"
#include "sim/explore/advise/moves.hpp"

namespace lockstep::explore {
namespace {

bool same_loader(const Fix& a, const Fix& b) {
  return a.scenario.strategy == b.scenario.strategy && a.scenario.variant == b.scenario.variant;
}

/// When combined with another change, the three keys that trim an epoch count as one kind of fix.
KeySet kind_of(const Fix& fix) {
  constexpr KeySet kTrims{Key::drop_last, Key::min_batch_size, Key::limit_batches};
  const KeySet others = fix.changed - kTrims;
  return others.empty() || others == fix.changed ? fix.changed : others | kTrims;
}

/// Whether `b` makes all the changes of `a` and is no cheaper.
bool supersedes(const Fix& a, const Fix& b) {
  const bool picks_loader = !(a.changed & KeySet{Key::strategy, Key::variant}).empty();
  return (a.changed - kind_of(b)).empty() && (!picks_loader || same_loader(a, b)) && !cheaper(b, a);
}

class Search {
 public:
  Search(const Job& job, Trial& trial) : job_(job), start_(job.scenario()), trial_(trial) {
    // Only a checkpoint needs the files, for their names.
    if (start_.checkpoint.empty()) start_.files.clear();
  }

  std::vector<Fix> run(const check::CheckResult& result) {
    try_moves(start_, 0, strategy_moves(job_));
    try_settings(start_, 0, setting_moves(job_, result), {});
    const Moves nearby = shape_moves(job_);
    try_moves(start_, 0, nearby);
    for (const Move& first : nearby) {
      if (!must_go_on()) break;
      try_pairs(first);
    }
    for (const Move& move : distant_moves(job_)) {
      if (must_go_on()) try_move(start_, 0, move, {});
    }
    std::ranges::stable_sort(found_, cheaper);
    return std::move(found_);
  }

 private:
  /// Costlier changes are tried only until some fix keeps the user's loader.
  bool must_go_on() const {
    return std::ranges::none_of(found_, &Fix::keeps_loader) && !trial_.ran_out();
  }

  void try_moves(const Scenario& from, Count size, const Moves& moves) {
    for (const Move& move : moves) try_move(from, size, move, {});
  }

  void try_pairs(const Move& first) {
    Scenario moved = start_;
    first.apply(moved);
    try {
      Moves seconds = shape_moves(Job(moved));
      std::erase_if(seconds, [&](const Move& second) { return second.key == first.key; });
      try_moves(moved, first.size, seconds);
    } catch (const InputError&) {
      return;  // The loader rejects that shape.
    }
  }

  /// Each set of settings is tried in one order only.
  void try_settings(const Scenario& from, Count size, const Moves& moves, KeySet settled) {
    KeySet passed = settled;
    for (const Move& move : moves) {
      passed.insert(move.key);
      if (!settled.contains(move.key)) try_move(from, size, move, passed);
    }
  }

  void try_move(const Scenario& from, Count size, const Move& move, KeySet settled) {
    if (!trial_.can_afford(std::ssize(from.rows)) && trial_.ran_out()) return;
    Scenario scenario = from;
    move.apply(scenario);
    size += move.size;
    Moves settings;
    try {
      Job job(scenario);
      join_sources(job);
      const check::CheckResult* result = trial_.check(job);
      if (result == nullptr) return;
      if (result->judgement.verdict() == Verdict::safe) {
        const KeySet changed = changed_keys(start_, scenario);
        const check::RowCounts& rows = result->pass.rows;
        if (result->counted)
          keep({std::move(scenario), changed, size, rows.unread, rows.repeated,
                job.draws_at_random()});
        return;
      }
      if (move.key != Key::limit_batches) settings = setting_moves(job, *result);
    } catch (const InputError&) {
      return;  // The loader rejects the changed scenario.
    }
    try_settings(scenario, size, settings, settled);
  }

  void keep(Fix fix) {
    if (std::ranges::any_of(found_, [&](const Fix& old) { return supersedes(old, fix); })) return;
    std::erase_if(found_, [&](const Fix& old) { return supersedes(fix, old); });
    found_.push_back(std::move(fix));
  }

  const Job& job_;
  Scenario start_;
  Trial& trial_;
  std::vector<Fix> found_;
};

}  // namespace

std::vector<Fix> search_fixes(const Job& job, const check::CheckResult& result, Trial& trial) {
  return Search(job, trial).run(result);
}

}  // namespace lockstep::explore
