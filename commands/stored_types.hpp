// The JSON forms of the results of long work, for state files and for other processes. Only the
// fields that are listed here are kept, so add any new field of these types.
#pragma once

#include <nlohmann/json.hpp>

#include "fuzz/axes/axis_campaign.hpp"
#include "fuzz/case_blocks.hpp"
#include "sim/explore/sweep/sweep_blocks.hpp"

// Values of enums are stored by name, so that a later release may add some.
template <class Enum>
  requires requires(Enum value) { names_of(value); }
struct nlohmann::adl_serializer<Enum> {
  static void to_json(nlohmann::json& json, Enum value) { json = lockstep::name_of(value); }
  static void from_json(const nlohmann::json& json, Enum& value) {
    value = lockstep::named<Enum>("name", json.get_ref<const std::string&>());
  }
};

template <class Enum, std::size_t Size>
struct nlohmann::adl_serializer<lockstep::EnumSet<Enum, Size>> {
  static void to_json(nlohmann::json& json, lockstep::EnumSet<Enum, Size> set) {
    json = nlohmann::json::array();
    for (const Enum value : set) json.push_back(value);
  }
  static void from_json(const nlohmann::json& json, lockstep::EnumSet<Enum, Size>& set) {
    set = {};
    for (const nlohmann::json& value : json) set.insert(value.get<Enum>());
  }
};

template <class Enum>
struct nlohmann::adl_serializer<lockstep::explore::CountsBy<Enum>> {
  static void to_json(nlohmann::json& json, const lockstep::explore::CountsBy<Enum>& by) {
    json = nlohmann::json::object();
    by.for_each([&](Enum value, lockstep::Count count) {
      json[std::string(lockstep::name_of(value))] = count;
    });
  }
  static void from_json(const nlohmann::json& json, lockstep::explore::CountsBy<Enum>& by) {
    by = {};
    for (const auto& item : json.items())
      item.value().get_to(by[lockstep::named<Enum>("name", item.key())]);
  }
};

namespace lockstep::inline model {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CountsSoFar::Counted, stamp, rows, begins_empty)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measures, optimizer_steps, lost_share, repeated_share,
                                   idle_share, read_amplification, time_s, rank_hours, sampled)
}  // namespace lockstep::inline model

namespace lockstep::explore {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, errors, allowed, broken, unknown_reasons, index, warnings,
                                   unread, repeated, fewest_batches, most_batches, step_rows,
                                   grad_accum, measures, measured, counted, sampled, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frontier, points, is_cut)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bins, values, width, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnsafeSpan, least, most, stride)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AxisTally, bins, verdicts, unsafe)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PointRange, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InvalidPoints, reason, first, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, verdicts, errors, allowed, broken, unknown_reasons, axes,
                                   unsafe, best, frontier, invalid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HeatCell, verdicts, errors, broken, example, example_verdict)
}  // namespace lockstep::explore

namespace lockstep::fuzz {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CampaignState, has_begun, corpus_cases, corpus_failures,
                                   drawn_cases, failing_cases, invalid, first_refusal, edges, sizes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PointFault, id, site, message, injected,
                                                follows_restart)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PointOutcome, faults, unjudged)
}  // namespace lockstep::fuzz
