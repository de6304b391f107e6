#include "fuzz/libfuzzer/targets.hpp"

#include <bit>
#include <sstream>

#include "fuzz/libfuzzer/explain_targets.hpp"
#include "fuzz/oracles/own_oracle.hpp"
#include "fuzz/subjects/subject_oracle.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/explore/judge_with.hpp"
#include "sim/model/datasets/braces.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/manifest.hpp"
#include "sim/model/scenario/flags.hpp"
#include "sim/model/scenario/reading.hpp"
#include "sim/referee/judge/checkpoints.hpp"
#include "sim/referee/judge/collectives.hpp"
#include "sim/referee/judge/crossings.hpp"
#include "sim/referee/judge/files.hpp"
#include "sim/referee/judge/nccl.hpp"
#include "sim/referee/judge/row_tally.hpp"

namespace lockstep::fuzz {
namespace {

/// Each choice consumes as many bytes as its range needs. Once the input runs out, choices are 0.
class ByteChoices final : public Choices {
 public:
  explicit ByteChoices(std::string_view bytes) : rest(bytes) {}

  Count up_to(Count most) override {
    const auto range = static_cast<std::uint64_t>(most);
    std::uint64_t value = 0;
    for (int bits = 0; bits < static_cast<int>(std::bit_width(range)) && !rest.empty();
         bits += 8, rest.remove_prefix(1)) {
      value = value << 8 | static_cast<unsigned char>(rest.front());
    }
    return static_cast<Count>(value % (range + 1));
  }

  std::string_view rest;
};

template <class Action>
std::string unless_refused(Action action) {
  try {
    return action();
  } catch (const InputError&) {
    return "";
  }
}

/// The input bytes generate a scenario, and any bytes left over pick the simulator's timings.
std::string run_oracles(const Space& space, std::string_view input) {
  ByteChoices choices(input);
  const Scenario scenario = generate(space, choices);
  return unless_refused([&]() -> std::string {
    const Violations violations =
        OwnOracle(nullptr, choices.rest.empty() ? nullptr : &choices).judge(scenario);
    return violations.empty() ? ""
                              : fmt::format("{}: {}: {}", violations[0].id, violations[0].detail,
                                            to_json(to_value(scenario)));
  });
}

std::string planner(std::string_view input) {
  return run_oracles({.excluded = {Key::restarts, Key::session_counts, Key::faults, Key::epochs,
                                   Key::keep_rate, Key::batch_cost_size}},
                     input);
}

std::string resume(std::string_view input) {
  std::vector<std::string_view> resumable;
  for (const Strategy* strategy : all_strategies()) {
    if (strategy->resumes != Resumes::by_batch_count) resumable.push_back(strategy->name);
  }
  Space space{.excluded = {Key::session_counts}, .always_restarts = true};
  space.fixed.set(Key::strategy).strategy = resumable[input.size() % resumable.size()];
  return run_oracles(space, input);
}

std::string simulator(std::string_view input) { return run_oracles({}, input); }

std::string ring(std::string_view input) {
  return run_oracles({.jobs = false, .rings = true}, input);
}

/// A scenario must survive a round trip through JSON, and no runner may crash on it.
std::string survives(const Scenario& scenario) {
  const std::string json = to_json(to_value(scenario));
  if (json.size() > 10'000) return "";
  if (to_json(to_value(scenario_from_json(json))) != json) return "it does not read back: " + json;
  for (const Runner runner : {Runner::check, Runner::simulate, Runner::ring}) {
    unless_refused([&] {
      return std::string(
          name_of(explore::judge_with(runner, scenario, {.budget = 2000}).verdict()));
    });
  }
  return "";
}

/// The input is read as TOML, JSON and JSON Lines. Scenarios that name real files are skipped.
std::string scenario_file(std::string_view input) {
  std::string problem;
  for (const char* name : {"input.toml", "input.json", "input.jsonl"}) {
    problem += unless_refused([&] {
      std::string found;
      for_each_document(decode_text(input, name), name, [&](const Document& document) {
        const std::string text = to_json(document.value);
        const bool names_files =
            text.find("\"data\"") != text.npos || text.find("\"manifest\"") != text.npos;
        if (!names_files)
          found += unless_refused([&] { return survives(ScenarioReader().read(document)); });
      });
      return found;
    });
  }
  return problem;
}

/// Each line of the input is one flag, written as "key=text".
std::string flags(std::string_view input) {
  return unless_refused([&] {
    Scenario scenario;
    for (const std::string_view line : split(input, '\n')) {
      const KeyInfo& key = key_named(line.substr(0, line.find('=')));
      if (key.topic == Topic::data && key.key != Key::rows && key.key != Key::sources) continue;
      set_key(scenario, key, flag_value(key, line.substr(line.find('=') + 1)));
    }
    return survives(scenario);
  });
}

std::string subject_answer(std::string_view input) {
  struct Fixed final : OutsidePlanner {
    std::string answer;
    std::string ask(const std::string& /*scenario*/) override { return answer; }
  };
  auto planner = std::make_unique<Fixed>();
  planner->answer = input;
  SubjectOracle(std::move(planner))
      .judge(scenario_from_json(
          R"({"rows":[9,9223372036854775000],"world_size":2,"num_workers":2,"batch_size":4})"));
  return "";
}

std::string count_as(std::string_view input, std::initializer_list<const char*> file_names) {
  std::string problem;
  for (const char* name : file_names) {
    MemoryBytes bytes(input);
    problem += unless_refused(
        [&] { return count_rows(bytes, name).rows < 0 ? std::string("a negative count") : ""; });
  }
  return problem;
}

std::string parquet(std::string_view input) { return count_as(input, {"a.parquet"}); }

std::string data_file(std::string_view input) {
  return count_as(input, {"a.tar", "a.jsonl", "a.csv", "a.tsv"});
}

std::string manifest(std::string_view input) {
  return unless_refused([&] {
    return parse_manifest(decode_text(input, "input"), "input").files.empty()
               ? std::string("no files")
               : "";
  });
}

/// This target reads the input as a brace range, as flags, and as a subject's answer.
std::string words(std::string_view input) {
  unless_refused([&] {
    Count paths = 0;
    expand_braces(input, [&](const std::string&) {
      if (++paths == 1000) bad_input("enough");
    });
    return std::string();
  });
  return flags(input) + subject_answer(input);
}

/// Each line is a message from a job of three ranks. The whole is also read as the log of a pass.
std::string probe_reports(std::string_view input) {
  unless_refused([&] {
    std::istringstream lines{std::string(input)};
    const referee::ScriptPass pass{.ranks = {referee::read_pass_log(lines, true)}};
    referee::tally_rows({pass.ranks.data()}, referee::expectation_of(pass, pass.ranks.data()));
    return std::string();
  });
  return unless_refused([&]() -> std::string {
    referee::AttemptRecord record(3);
    for (const std::string_view line : split(trimmed(input), '\n')) record.take(line);
    referee::Conclusions others;
    referee::judge_by_nccl(record, {3, 1}, Outcome::completed, others);
    referee::judge_crossings(record, others);
    referee::judge_weights(record, {0, 1, 2}, others);
    referee::judge_files(record, {3, 3}, others);
    referee::states_of(record);
    referee::Conclusions ending;
    const Outcome outcome = referee::judge_ending(record, ending);
    const bool is_at_fault = outcome == Outcome::stuck || outcome == Outcome::crashed;
    if (is_at_fault == ending.judgement.errors().empty())
      return "the outcome and the findings disagree";
    return outcome == Outcome::completed && !record.groups.mismatch().empty()
               ? "a mismatch went unreported"
               : "";
  });
}

constexpr std::array kTargets{
    FuzzTarget{"planner", planner},        FuzzTarget{"resume", resume},
    FuzzTarget{"simulator", simulator},    FuzzTarget{"ring", ring},
    FuzzTarget{"scenario", scenario_file}, FuzzTarget{"words", words},
    FuzzTarget{"parquet", parquet},        FuzzTarget{"data", data_file},
    FuzzTarget{"manifest", manifest},      FuzzTarget{"probe", probe_reports},
    FuzzTarget{"log", explain_log},        FuzzTarget{"dump", explain_dumps},
};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace lockstep::fuzz
