#include "commands/state_file.hpp"

#include <zlib.h>

#include <filesystem>

#include "commands/stored_types.hpp"
#include "sim/base/text.hpp"

namespace lockstep::commands {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kMark = R"({"lockstep_state":)";
constexpr int kVersion = 2;

unsigned long checksum(std::string_view text, unsigned long before = 0) {
  return crc32_z(before, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

std::string line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string header_of(int version, const std::string& command) {
  return fmt::format(R"({}{},"command":"{}"}})", kMark, version, command);
}

}  // namespace

Option state_option() {
  return {"state", Option::Kind::word, "FILE",
          "Save the work there as it goes, and go on from there next time"};
}

StateFile::StateFile(const Request& request, const std::string& work,
                     std::shared_ptr<referee::InputFiles> inputs)
    : inputs_(std::move(inputs)) {
  const std::optional<std::string> path = request.options.word("state");
  if (!path) return;
  path_ = *path;
  if (path_.empty() || path_ == "-") bad_input("--state needs the name of a file");
  if (request.host.is_output(path_)) bad_input("--state names the file that the report goes to");

  // These options say how much is done at a time, and change no result.
  const std::string options = request.options.describe({"state", "threads", "cases", "seconds"});
  const std::string command = fmt::format("{:08x}", checksum(options + work));
  if (std::filesystem::exists(path_)) read(command);
  output_.emplace(path_);
  write(header_of(kVersion, command) + "\n");
}

void StateFile::refuse(std::string_view why) const {
  bad_input("--state {}: {}. It is left as it was; name another file to start afresh",
            printable(path_), why);
}

void StateFile::read(const std::string& command) {
  if (!std::filesystem::is_regular_file(path_)) refuse("that is not a regular file");
  std::ifstream file(path_, std::ios::binary);
  std::string first(kMark.size(), ' ');
  file.read(first.data(), std::ssize(first));
  if (first != kMark) refuse("that is no state file, or it is damaged");
  std::getline(file.seekg(0), first);
  const int version = std::atoi(first.c_str() + kMark.size());
  if (version < 1 || version > kVersion) refuse("a later release wrote it, or it is damaged");

  unsigned long sum = checksum(first + "\n");
  rows_from_ = rows_to_ = std::ssize(first) + 1;
  std::string last;
  for (std::string line; std::getline(file, line); last = line + "\n") {
    rows_to_ += std::ssize(results_);
    sum = checksum(last, sum);
    results_ = last;
  }
  if (results_.empty() || last != fmt::format("{:08x}\n", sum)) refuse("it is damaged");
  if (first != header_of(version, command))
    refuse("another command wrote it, or its data or script has changed");
  if (version == 1) return take_up_inputs(nullptr);
  const Json saved = Json::parse(results_);
  results_ = line_of(saved.at("results"));
  take_up_inputs(saved.at("inputs"));
}

void StateFile::take_up_inputs(const Json& stamps) {
  if (!inputs_) return;
  if (stamps.is_null()) {
    fmt::print(stderr,
               "lockstep: --state {} does not say which files the script read, so its points are "
               "run again\n",
               printable(path_));
    results_.clear();
    rows_to_ = rows_from_;
  } else if (const auto changed = inputs_->take_up(stamps.get<referee::InputFiles::Stamps>())) {
    refuse(fmt::format("{} has changed since the script read it", printable(*changed)));
  }
}

void StateFile::write(std::string_view text) {
  checksum_ = checksum(text, checksum_);
  output_->write(text);
}

void StateFile::commit(Json results) {
  const auto stamps = inputs_ ? inputs_->stamps() : std::nullopt;
  const std::string line =
      line_of({{"results", std::move(results)}, {"inputs", stamps ? Json(*stamps) : Json()}}) +
      "\n";
  output_->commit(fmt::format("{}{:08x}\n", line, checksum(line, checksum_)));
}

void StateFile::replay_rows(const std::function<void(std::string_view)>& write_rows) {
  std::ifstream file(path_, std::ios::binary);
  file.seekg(rows_from_);
  std::string line;
  for (std::streamoff at = rows_from_; at < rows_to_ && std::getline(file, line);
       at += std::ssize(line)) {
    write_rows(line += '\n');
    write(line);
  }
}

std::function<void(std::string_view)> StateFile::row_keeper() {
  if (!output_) return {};
  return [this](std::string_view row) { write(row); };
}

void StateFile::load(explore::SweepResult& result) const {
  if (results_.empty()) return;
  const Json saved = Json::parse(results_);
  saved.at("tally").get_to(result.tally);
  saved.at("shapes").get_to(result.shapes);
  for (std::size_t map = 0; map < result.heat_maps.size(); ++map)
    saved.at("maps").at(map).get_to(result.heat_maps[map].cells);
}

void StateFile::save(const explore::SweepResult& result) {
  if (!output_) return;
  Json maps = Json::array();
  for (const explore::HeatMap& map : result.heat_maps) maps.push_back(map.cells);
  commit({{"tally", result.tally}, {"shapes", result.shapes}, {"maps", maps}});
}

void StateFile::load(fuzz::CampaignState& state) const {
  if (!results_.empty()) Json::parse(results_).get_to(state);
}

void StateFile::save(const fuzz::CampaignState& state) {
  if (output_) commit(state);
}

void StateFile::load(fuzz::PointOutcomes& outcomes) const {
  if (!results_.empty()) Json::parse(results_).get_to(outcomes);
}

void StateFile::save(const fuzz::PointOutcomes& outcomes) {
  if (output_) commit(outcomes);
}

void StateFile::load(CountsSoFar& counts) const {
  if (!results_.empty()) Json::parse(results_).get_to(counts.files);
}

void StateFile::save(const CountsSoFar& counts) {
  if (output_) commit(counts.files);
}

std::string named_files(const std::vector<std::string>& words) {
  std::string texts;
  for (const std::string& word : words) {
    if (!word.ends_with(".py")) continue;
    std::ifstream file(word, std::ios::binary);
    texts.append(std::istreambuf_iterator<char>(file), {});
  }
  return texts;
}

}  // namespace lockstep::commands
