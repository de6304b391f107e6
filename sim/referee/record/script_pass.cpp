#include "sim/referee/record/script_pass.hpp"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <map>
#include <set>

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostLogBytes = std::uintmax_t{256} << 20;

using RankLogs = std::map<Count, std::vector<PassLog>>;

RankLogs read_logs(const fs::path& folder) {
  std::map<std::array<Count, 3>, fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::array<Count, 3> order{};
    if (entry.path().extension() == ".jsonl" &&
        std::sscanf(entry.path().filename().c_str(), "pass-%" SCNd64 "-%" SCNd64 "-%" SCNd64,
                    order.data(), &order[1], &order[2]) == 3)
      files[order] = entry.path();
  }
  RankLogs logs;
  for (const auto& [order, file] : files)
    logs[order[0]].emplace_back(read_pass_log(file, false)).rank = order[0];
  return logs;
}

/// Drops the logs that are no pass, and settles what the rest used and whether they train.
void keep_passes(RankLogs& logs) {
  std::map<Count, bool> site_trains;
  for (const auto& [rank, own] : logs) {
    for (const PassLog& log : own) {
      if (log.used > 0) site_trains[log.loader.id.first] |= log.trains;
    }
  }
  const bool has_model = !site_trains.empty();
  for (auto& [rank, own] : logs) {
    for (PassLog& log : own) {
      if ((!has_model && log.ended) || log.lags()) log.used = log.delivered;
      if (log.delivered > 0) continue;
      const auto site = site_trains.find(log.loader.id.first);
      log.trains = site != site_trains.end() ? site->second : !has_model;
    }
    std::erase_if(
        own, [](const PassLog& log) { return log.used == 0 && (log.delivered > 0 || !log.ended); });
    // To run the model on one batch, for its shapes or to warm it up, is a peek too.
    const auto is_peek = [](const PassLog& log) { return log.used == 1 && !log.is_over(); };
    const auto after_last_pass = std::find_if_not(own.rbegin(), own.rend(), is_peek).base();
    own.erase(std::remove_if(own.begin(), after_last_pass, is_peek), after_last_pass);
  }
}

/// Passes match by where their loaders were made, unless ranks make theirs in different places.
bool matches_by_site(const RankLogs& logs, bool trains) {
  std::set<std::set<Count>> sites;
  std::set<Count> counts;
  for (const auto& [rank, own] : logs) {
    std::set<Count> own_sites;
    for (const PassLog& log : own) {
      if (log.trains == trains) own_sites.insert(log.loader.id.first);
    }
    sites.insert(own_sites);
    counts.insert(std::ranges::count(own, trains, &PassLog::trains));
  }
  return sites.size() == 1 || counts.size() > 1;
}

}  // namespace

std::vector<Count> ScriptPass::steps(Count world_size) const {
  std::vector<Count> each(world_size);
  for (const PassLog& log : ranks) each.at(log.rank) = log.used;
  return each;
}

bool ScriptPass::fits() const {
  std::uintmax_t bytes = 0;
  for (const PassLog& log : ranks) bytes += log.file.empty() ? 0 : fs::file_size(log.file);
  return bytes <= kMostLogBytes;
}

Count ScriptPass::accumulation() const {
  if (mode != Mode::train) return 1;
  return std::max<Count>(
      std::ranges::max_element(ranks, {}, &PassLog::in_first_step)->in_first_step, 1);
}

Count ScriptPass::global_batch() const {
  Count largest = std::max<Count>(loader().batch_size.value_or(1), 1);
  for (const LoggedBatch& batch : ranks.front().batches) {
    if (batch.left_out == 0) largest = std::max(largest, batch.size);
  }
  return largest * std::ssize(ranks);
}

bool ScriptPass::is_drained() const {
  return std::ranges::all_of(ranks, [](const PassLog& log) {
    return log.is_drained && log.ended && log.last_used + 1 == log.used;
  });
}

ScriptPass ScriptPass::with_rows(bool lags) const {
  ScriptPass full = *this;
  for (PassLog& log : full.ranks) {
    if (log.file.empty()) continue;
    PassLog read = read_pass_log(log.file, true);
    // What an unfinished drain has read is more than a reference run could match.
    if (log.is_drained && !is_drained()) read.batches.resize(read.batches_handed().size());
    log.batches = std::move(read.batches);
    log.data = read.data;
    log.draws = read.draws;
    for (std::size_t next = 1;
         (lags || read.lags()) && read.skips_first && next < log.batches.size(); ++next)
      log.batches[next - 1].step = std::exchange(log.batches[next].step, std::nullopt);
    // In a job without a model, a loop that ran to its end used its batches.
    const bool uses_all = (read.used == 0 && log.used > 0) || read.lags() || is_drained();
    for (LoggedBatch& batch : log.batches) {
      if (uses_all && !batch.step) batch.step = read.used == 0 ? 0 : read.last_step + 1;
    }
  }
  return full;
}

std::vector<ScriptPass> read_passes(const fs::path& folder) {
  RankLogs logs = read_logs(folder);
  keep_passes(logs);
  const std::array by_site{matches_by_site(logs, false), matches_by_site(logs, true)};
  std::vector<ScriptPass> passes;
  std::map<std::array<Count, 3>, std::size_t> found;
  for (auto& [rank, own] : logs) {
    std::map<std::pair<bool, Count>, Count> seen;
    for (PassLog& log : own) {
      const Count site = by_site[log.trains] ? log.loader.id.first : 0;
      const Count number = ++seen[{log.trains, site}];
      const auto [entry, is_new] = found.try_emplace({log.trains, site, number}, passes.size());
      if (is_new) passes.push_back({log.trains ? Mode::train : Mode::eval, number});
      passes[entry->second].ranks.push_back(std::move(log));
    }
  }
  std::ranges::stable_sort(passes, {}, [](const ScriptPass& pass) {
    const PassLog& first = pass.ranks.front();
    return first.used > 0 ? first.first_step : first.began_at;
  });
  Count epoch = 1;
  for (ScriptPass& pass : passes) {
    if (pass.mode == Mode::train) epoch = pass.epoch;
    pass.epoch = epoch;
  }
  return passes;
}

}  // namespace lockstep::referee
