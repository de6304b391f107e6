#include "tests/support/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/judge/checks.hpp"

namespace lockstep::test {

using namespace referee;

Ranks::Ranks(Count world_size, bool on_nccl) : record(world_size) {
  for (Count rank = 0; rank < world_size; ++rank) {
    say(fmt::format("{{'is':'start','pid':{},'rank':{}}}", 100 + rank, rank));
    for (const Count group : {0, 1})
      record.take(rank, GroupMade{group, std::to_string(group), every(0, world_size), on_nccl});
  }
}

Count Ranks::issue(Count rank, Operation operation) {
  operation.number = ++issued;
  if (operation.kind.empty()) operation.kind = "all_reduce";
  operation.name = operation.kind;
  if (operation.place.line == 0) operation.place = {"train.py", 10};
  record.take(rank, std::move(operation));
  return issued;
}

void Ranks::all_issue(const Operation& operation) {
  for (Count rank = 0; rank < record.world_size(); ++rank) issue(rank, operation);
}

void Ranks::finish() {
  for (Count rank = 0; rank < record.world_size(); ++rank) record.take(rank, Ended{});
}

void Ranks::declare_weights(const std::string& wrapper) {
  const std::vector<Count> holders = every(0, wrapper.empty() ? 0 : record.world_size());
  for (Count rank = 0; rank < record.world_size(); ++rank) {
    record.take(rank, WeightsDeclared{.label = "scale", .wrapper = wrapper, .holders = holders});
    if (!wrapper.empty()) record.take(rank, Linked{Linked::By::gradients, holders});
  }
}

void Ranks::step(const std::vector<Checksum>& sums, const std::vector<double>& rates) {
  for (Count rank = 0; rank < record.world_size(); ++rank) {
    const Count batches = record.ranks[rank].steps() + 1;
    record.take(rank, Stepped{.after = {{0, sums[rank]}},
                              .rates = {rates.empty() ? 0.1 : rates[rank]},
                              .place = {"train.py", 20},
                              .counts = {batches, batches, record.ranks[rank].issued}});
  }
}

void Ranks::use_file(Count rank, FileUse::Action action, const std::string& path,
                     const std::string& to) {
  record.take(rank, FileUse{rank, action, path, to, {"train.py", 30 + rank}});
}

void Ranks::say(std::string message) {
  std::ranges::replace(message, '\'', '"');
  record.take(message);
}

std::vector<Count> every(Count first, Count end, Count stride) {
  std::vector<Count> numbers;
  for (Count number = first; number < end; number += stride) numbers.push_back(number);
  return numbers;
}

ScriptPass pass_over(Count total, const std::vector<std::vector<Count>>& rows, Mode mode) {
  ScriptPass pass{mode};
  for (const std::vector<Count>& own : rows) {
    PassLog log{.rank = std::ssize(pass.ranks),
                .place = {"train.py", 15},
                .loader = {.batch_size = 2, .total = total, .selection = 1},
                .in_first_step = 1,
                .trains = mode == Mode::train,
                .ended = true,
                .data = 1};
    for (std::size_t at = 0; at < own.size(); ++at) {
      if (at % 2 == 0) log.batches.push_back({.step = log.used, .number_in_job = ++log.used});
      LoggedBatch& batch = log.batches.back();
      batch.indices.push_back(own[at]);
      batch.fields.push_back({own[at]});
      ++batch.size;
    }
    log.delivered = log.used;
    log.last_step = log.last_used = log.used - 1;
    pass.ranks.push_back(std::move(log));
  }
  return pass;
}

std::string said(const Conclusions& conclusions) {
  std::string text;
  for (const Finding& finding : conclusions.judgement.findings) {
    text += fmt::format(" {}:{}", name_of(finding.severity), name_of(finding.id));
  }
  for (const Allowance allowance : conclusions.allowances)
    text += fmt::format(" allows:{}", id_of(allowance));
  for (const UnknownReason reason : conclusions.judgement.unknown_reasons)
    text += fmt::format(" ?{}", name_of(reason));
  return text.erase(0, 1);
}

}  // namespace lockstep::test
