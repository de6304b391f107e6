#include "sim/referee/record/read_event.hpp"

#include <map>

#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"

namespace lockstep::referee {
namespace {

Checksum checksum_of(const Fields& of, std::string_view name) {
  return static_cast<Checksum>(of.number(name));
}

std::vector<SetSum> sums_of(const Fields& of, std::string_view name) {
  std::vector<SetSum> sums;
  for (const Value& entry : of.list(name)) {
    const std::vector<Count> pair = Fields::numbers_of(&entry);
    if (pair.size() != 2) bad_input("a rank reports weights without a checksum");
    sums.push_back({pair[0], static_cast<Checksum>(pair[1])});
  }
  return sums;
}

Event read_operation(const Fields& of) {
  return Operation{.number = of.number("number"),
                   .group = of.number("group"),
                   .kind = of.text("kind"),
                   .name = of.text("operation"),
                   .shape = of.text("shape"),
                   .waits = of.flag("waits"),
                   .blocks = of.flag("blocks"),
                   .place = of.place(),
                   .root = of.maybe("root"),
                   .peer = of.maybe("peer"),
                   .tag = of.number("tag"),
                   .batch_of_transfers = of.number("batch_of_transfers"),
                   .epoch = of.number("epoch"),
                   .batch = of.number("batch"),
                   .forwards = of.number("forwards"),
                   .has_left_loop = of.flag("left_loop"),
                   .forward = of.place("forward"),
                   .via = of.text("via"),
                   .guard = of.text("guard"),
                   .handling = of.text("handling"),
                   .meaning = of.maybe("meaning"),
                   .keys = of.texts("keys"),
                   .is_zeros = of.flag("zeros")};
}

Event read_step(const Fields& of) {
  std::vector<double> rates;
  for (const Value& rate : of.list("rates"))
    rates.push_back(decimal_number(rate, "a learning rate", -1e300, 1e300));
  return Stepped{.is_of_job = of.flag("counts"),
                 .before = sums_of(of, "before"),
                 .after = sums_of(of, "after"),
                 .is_finite = !of.flag("not_finite"),
                 .rates = std::move(rates),
                 .place = of.place(),
                 .counts = {of.number("batches"), of.number("fetched"), of.number("issued")},
                 .nears_end_of_pass = of.flag("nears_end_of_pass"),
                 .inputs = of.maybe("inputs"),
                 .batch = of.number("batch"),
                 .partners = of.numbers("partners")};
}

Event read_failure(const Fields& of) {
  return Failure{.place = of.place(),
                 .summary = of.text("summary"),
                 .traceback = of.text("traceback"),
                 .limit = of.text("limit"),
                 .fidelity = of.text("fidelity"),
                 .refusal = of.text("refusal"),
                 .peer_left = of.flag("peer_left")};
}

Event read_file_use(const Fields& of) {
  return FileUse{.rank = of.number("rank"),
                 .action = named<FileUse::Action>("action", of.text("action")),
                 .path = of.text("path"),
                 .to = of.text("to"),
                 .place = of.place(),
                 .is_cache = of.flag("cache")};
}

Event read_guarded_call(const Fields& of) {
  return GuardedCall{.place = of.place(),
                     .collective = of.place("collective"),
                     .operation = of.text("operation"),
                     .guard = of.text("guard"),
                     .tests_step_or_rank = of.flag("tests_step_or_rank"),
                     .was_reached = of.flag("reached")};
}

Event read_weights(const Fields& of) {
  return WeightsDeclared{.number = of.number("number"),
                         .name = of.number("name"),
                         .label = of.text("label"),
                         .wrapper = of.text("wrapper"),
                         .holders = of.numbers("holders"),
                         .first = checksum_of(of, "first")};
}

Event read_setting(const Fields& of) {
  const Value* value = of.find("value");
  if (value == nullptr) bad_input("a rank reports a setting without a value");
  return Setting{of.text("name"),
                 value->as_text() != nullptr ? *value->as_text() : to_json(*value)};
}

template <StoreUse::Kind kind>
Event read_store_use(const Fields& of) {
  return StoreUse{kind, of.text("key"), of.place()};
}

using Of = const Fields&;
using By = Linked::By;

const std::map<std::string, Event (*)(Of), std::less<>> kReaders{
    {"issue", read_operation},
    {"step", read_step},
    {"error", read_failure},
    {"file", read_file_use},
    {"guarded_call", read_guarded_call},
    {"weights", read_weights},
    {"fact", read_setting},
    {"store_wait", read_store_use<StoreUse::Kind::waits>},
    {"store_set", read_store_use<StoreUse::Kind::sets>},
    {"store_got", read_store_use<StoreUse::Kind::has_got>},
    {"start",
     [](Of of) -> Event {
       return Started{of.number("rank"), of.flag("adopted")};
     }},
    {"reaped",
     [](Of of) -> Event {
       return Reaped{of.number("child"), of.number("status")};
     }},
    {"end", [](Of of) -> Event { return Ended{of.number("forwards")}; }},
    {"asks_shape",
     [](Of of) -> Event {
       return AsksShape{of.number("ranks"), of.number("nodes"), of.text("setting"), of.place()};
     }},
    {"group",
     [](Of of) -> Event {
       return GroupMade{of.number("number"), of.text("name"), of.numbers("members"),
                        of.flag("nccl")};
     }},
    {"wait",
     [](Of of) -> Event {
       return Waits{of.number("number"), of.flag("blocks"), of.place()};
     }},
    {"uses_gpu",
     [](Of of) -> Event {
       return UsesGpu{of.number("group"), of.text("gpu"), of.place()};
     }},
    {"trains_together",
     [](Of of) -> Event {
       return Linked{By::gradients, of.numbers("ranks")};
     }},
    {"exchanges",
     [](Of of) -> Event {
       const By by = of.flag("between_layers") ? By::activations_between_layers : By::activations;
       return Linked{by, of.numbers("ranks")};
     }},
    {"weights_reduced",
     [](Of of) -> Event {
       return WeightsReduced{of.number("number"), of.numbers("holders")};
     }},
    {"weights_reached",
     [](Of of) -> Event {
       return WeightsReached{of.number("number"), named<Reach>("reach", of.text("how"))};
     }},
    {"snapshot",
     [](Of of) -> Event {
       return Snapshot{sums_of(of, "sums"), checksum_of(of, "optimizers")};
     }},
    {"last_weights", [](Of of) -> Event { return LastWeights{sums_of(of, "sums")}; }},
    {"could_strike",
     [](Of of) -> Event {
       return CouldStrike{of.text("event"), of.text("detail"), of.number("batch"),
                          of.flag("is_librarys")};
     }},
    {"struck",
     [](Of of) -> Event {
       return Struck{of.number("rank"), of.place()};
     }},
    {"line",
     [](Of of) -> Event {
       return LineRun{of.place(), of.flag("after_event")};
     }},
    {"batch_limit", [](Of of) -> Event { return BatchLimit{of.number("batches")}; }},
    {"stand_in", [](Of of) -> Event { return StoodIn{of.text("what")}; }},
    {"resized",
     [](Of of) -> Event {
       return Resized{of.text("what"), of.numbers("sizes")};
     }},
    {"read_whole",
     [](Of of) -> Event {
       return ReadWhole{{of.number("loader"), of.number("number")}};
     }},
};

}  // namespace

Event read_event(const Fields& message) {
  const std::string kind = message.text("is");
  const auto reader = kReaders.find(kind);
  return reader != kReaders.end() ? reader->second(message)
                                  : named<Sign>("report of the probe", kind);
}

}  // namespace lockstep::referee
