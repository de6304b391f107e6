#include "sim/base/cluster.hpp"

#include <algorithm>
#include <exception>
#include <nlohmann/json.hpp>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"

namespace lockstep::inline base {
namespace {

using Json = nlohmann::json;

// Process 0 sends each helper process an `order`, and later one `halt`. A helper sends a `result`
// for each block, or a `failure` in place of the remaining ones, and always ends with `done`.
enum class Says { order, halt, dismiss, result, failure, done };

// NOLINTNEXTLINE(bugprone-exception-escape): destroying a Json may allocate.
struct Message {
  Says says = Says::done;
  Json body;
};

void send(Links& links, Count to, Says says, Json body = {}) {
  std::string bytes;
  Json::to_cbor(Json::array({says, std::move(body)}), bytes);
  links.send(to, std::move(bytes));
}

Message receive(Links& links, Count from) {
  Json message = Json::from_cbor(links.receive(from));
  return {message.at(0).get<Says>(), std::move(message.at(1))};
}

/// Returns this process's round-robin share of the blocks, renumbered from 0.
BlockWork share_of(const Links& links, Count blocks, MakeWorker make_worker) {
  const Count self = links.self();
  const Count processes = links.processes();
  return {.blocks = round_robin_share(blocks, self, processes),
          .make_worker = [=, make_worker = std::move(make_worker)]() -> BlockWorker {
            return [=, worker = make_worker()](Count round) {
              return worker(round * processes + self);
            };
          }};
}

void carry_out(Links& links, std::span<const WorkKind> kinds, const Json& order) {
  const WorkKind& kind = kinds[order.at("kind").get<std::size_t>()];
  BlockWork share = share_of(links, order.at("blocks"), kind.read_task(order.at("task")));
  share.merge = [&](Count, const std::any& result) {
    send(links, 0, Says::result, kind.write_result(result));
    return !links.has_message(0);
  };
  local_executor().run(share, order.at("threads"));
}

void lead(Links& links, const BlockWork& work, const WorkKind& kind, Count threads) {
  BlockWork share = share_of(links, work.blocks, work.make_worker);
  share.merge = [&](Count round, const std::any& own_result) {
    const Count first = round * links.processes();
    if (!work.merge(first, own_result)) return false;
    for (Count helper = 1; helper < std::min(links.processes(), work.blocks - first); ++helper) {
      const Message answer = receive(links, helper);
      if (answer.says != Says::result) throw InputError(answer.body.get<std::string>());
      if (!work.merge(first + helper, kind.read_result(answer.body))) return false;
    }
    return true;
  };
  local_executor().run(share, threads);
}

void send_to_helpers(Links& links, Says says, const Json& body = {}) {
  for (Count helper = 1; helper < links.processes(); ++helper) send(links, helper, says, body);
}

}  // namespace

void Cluster::run(const BlockWork& work, Count threads) const {
  const auto kind = std::ranges::find_if(
      kinds_, [&](const WorkKind& each) { return *each.task_type == work.task.type(); });
  if (kind == kinds_.end() || links_.processes() == 1) return Executor::run(work, threads);
  send_to_helpers(links_, Says::order,
                  {{"kind", kind - kinds_.begin()},
                   {"blocks", work.blocks},
                   {"threads", threads},
                   {"task", kind->write_task(work.task)}});
  std::exception_ptr failure;
  try {
    lead(links_, work, *kind, threads);
  } catch (...) {
    failure = std::current_exception();
  }
  send_to_helpers(links_, Says::halt);
  for (Count helper = 1; helper < links_.processes(); ++helper) {
    while (receive(links_, helper).says != Says::done) continue;
  }
  if (failure) std::rethrow_exception(failure);
}

void Cluster::dismiss() const { send_to_helpers(links_, Says::dismiss); }

void serve(Links& links, std::span<const WorkKind> kinds) {
  for (Message order; (order = receive(links, 0)).says != Says::dismiss;) {
    if (order.says == Says::halt) continue;
    try {
      carry_out(links, kinds, order.body);
    } catch (const std::exception& error) {
      send(links, 0, Says::failure, error.what());
    }
    send(links, 0, Says::done);
  }
}

}  // namespace lockstep::inline base
