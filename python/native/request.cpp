#include "python/native/request.hpp"

#include "sim/scenario/reading.hpp"
#include "sim/support/arithmetic.hpp"
#include "sim/support/json.hpp"
#include "sim/support/json_writer.hpp"
#include "sim/support/text.hpp"
#include "sim/verdict/policy.hpp"

namespace lockstep::python {
namespace {

constexpr std::string_view kOrigin = "arguments";

Document document_of(const Value& value) { return {.value = parse_json(to_json(value), kOrigin)}; }

Document only_document(const std::string& path) {
  std::optional<Document> only;
  for_each_document(path, [&](Document& document) {
    if (only) bad_input("{} holds more than one scenario", printable(path));
    only = std::move(document);
  });
  return std::move(only.value());
}

}  // namespace

Request::Request(std::string_view json) : value_(parse_json(json, kOrigin)) {}

const Value* Request::find(std::string_view name) const {
  const Value* value = value_.find(name);
  return value == nullptr || value->is_null() ? nullptr : value;
}

Scenario Request::scenario(const Progress& progress) const {
  Scenario keys = read_scenario(document_of(*find("keys")), {}, progress);
  const Value* base = find("base");
  if (base == nullptr) return keys;
  const std::string* path = base->as_text();
  return read_scenario(path != nullptr ? only_document(*path) : document_of(*base), keys, progress);
}

Policy Request::policy() const {
  return named_policy(words("allow"), words("deny"), whole("budget", 0, kMaxCount));
}

std::optional<Count> Request::whole(std::string_view name, Count least, Count most) const {
  const Value* value = find(name);
  if (value == nullptr) return std::nullopt;
  return whole_number(*value, name, least, most);
}

std::optional<double> Request::decimal(std::string_view name, double least, double most) const {
  const Value* value = find(name);
  if (value == nullptr) return std::nullopt;
  return decimal_number(*value, name, least, most);
}

std::optional<std::string> Request::word(std::string_view name) const {
  const Value* value = find(name);
  if (value == nullptr) return std::nullopt;
  return text_of(*value, name);
}

bool Request::flag(std::string_view name) const {
  const Value* value = find(name);
  return value != nullptr && flag_of(*value, name);
}

std::vector<std::string> Request::words(std::string_view name) const {
  const Value* value = find(name);
  if (value == nullptr) return {};
  std::vector<std::string> words;
  for (const Value& word :
       value->as_array() != nullptr ? std::span(*value->as_array()) : std::span(value, 1)) {
    words.push_back(text_of(word, name));
  }
  return words;
}

}  // namespace lockstep::python
