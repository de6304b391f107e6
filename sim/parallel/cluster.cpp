// The lead sends each helper an order, and later one halt. A helper answers with its parts, or a
// failure in place of the rest, and always ends with done.
#include "sim/parallel/cluster.hpp"

#include <algorithm>
#include <exception>
#include <vector>

#include "sim/parallel/wire.hpp"
#include "sim/support/arithmetic.hpp"
#include "sim/support/error.hpp"

namespace lockstep {
namespace {

enum class Says : char { order, halt, dismiss, part, failure, done };

std::string message(Says says, std::string_view body = "") {
  return std::string(1, static_cast<char>(says)).append(body);
}

Says heading(std::string_view message) { return static_cast<Says>(message.at(0)); }

/// The blocks of one process, numbered from 0.
BlockWork share_of(const Links& links, Count blocks, MakeWorker make_worker) {
  const Count self = links.self();
  const Count processes = links.processes();
  return {.blocks = dealt(blocks, self, processes),
          .make_worker = [=, make_worker = std::move(make_worker)]() -> BlockWorker {
            return [=, worker = make_worker()](Count round) {
              return worker(round * processes + self);
            };
          }};
}

void carry_out(Links& links, std::span<const WorkKind> kinds, WireReader order) {
  const auto blocks = order.get<Count>();
  const auto threads = order.get<Count>();
  const std::string_view name = order.text();
  const auto kind = std::ranges::find(kinds, name, &WorkKind::name);
  if (kind == kinds.end()) bad_input("process {} cannot join in {}", links.self(), name);
  BlockWork share = share_of(links, blocks, kind->from_brief(order.text()));
  share.merge = [&](Count, std::string_view part) {
    links.send(0, message(Says::part, part));
    return !links.has_message(0);
  };
  own_threads().run(share, threads);
}

void lead(Links& links, const BlockWork& work, Count threads) {
  BlockWork share = share_of(links, work.blocks, work.make_worker);
  share.merge = [&](Count round, std::string_view own_part) {
    const Count first = round * links.processes();
    if (!work.merge(first, own_part)) return false;
    for (Count helper = 1; helper < std::min(links.processes(), work.blocks - first); ++helper) {
      const std::string answer = links.receive(helper);
      const std::string_view body = std::string_view(answer).substr(1);
      if (heading(answer) != Says::part) throw InputError(std::string(body));
      if (!work.merge(first + helper, body)) return false;
    }
    return true;
  };
  own_threads().run(share, threads);
}

}  // namespace

void Cluster::run(const BlockWork& work, Count threads) const {
  if (work.kind.empty() || links_.processes() == 1) return Crew::run(work, threads);
  WireWriter wire;
  wire.put(work.blocks);
  wire.put(threads);
  wire.put(work.kind);
  wire.put(work.brief());
  const std::string order = message(Says::order, wire.take());
  for (Count helper = 1; helper < links_.processes(); ++helper) links_.send(helper, order);

  std::exception_ptr failure;
  try {
    lead(links_, work, threads);
  } catch (...) {
    failure = std::current_exception();
  }
  for (Count helper = 1; helper < links_.processes(); ++helper)
    links_.send(helper, message(Says::halt));
  for (Count helper = 1; helper < links_.processes(); ++helper) {
    while (heading(links_.receive(helper)) != Says::done) {
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Cluster::dismiss() const {
  for (Count helper = 1; helper < links_.processes(); ++helper)
    links_.send(helper, message(Says::dismiss));
}

void serve(Links& links, std::span<const WorkKind> kinds) {
  for (std::string order; heading(order = links.receive(0)) != Says::dismiss;) {
    if (heading(order) == Says::halt) continue;
    try {
      carry_out(links, kinds, WireReader(std::string_view(order).substr(1)));
    } catch (const std::exception& error) {
      links.send(0, message(Says::failure, error.what()));
    }
    links.send(0, message(Says::done));
  }
}

}  // namespace lockstep
