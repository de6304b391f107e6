// The table of keys.def at run time.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/base/value.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

enum class Topic { data, common, loader, loop, run, ring };
constexpr auto names_of(Topic /*any*/) {
  return names("data", "common", "loader", "loop", "run", "ring");
}

/// What a scenario describes: a job that passes over data, or one ring all-reduce.
enum class Subject { job, ring };

/// How a flag spells the key's value.
enum class Syntax { boolean, whole, number, word, wholes, numbers, words, paths, json };
constexpr auto names_of(Syntax /*any*/) {
  return names("boolean", "whole", "number", "word", "wholes", "numbers", "words", "paths", "json");
}

struct KeyInfo {
  Key key;
  std::string_view name;
  Topic topic;
  std::string_view help;
  Count least;
  Count most;
  Syntax syntax;
  std::span<const std::string_view> choices;

  void (*read)(const KeyInfo&, const Value&, Scenario&);
  Value (*write)(const Scenario&);
  void (*copy)(const Scenario& from, Scenario& to);

  bool describes(Subject subject) const {
    return topic == Topic::common || (topic == Topic::ring) == (subject == Subject::ring);
  }
};

std::span<const KeyInfo> all_keys();

inline const KeyInfo& info(Key key) { return all_keys()[static_cast<std::size_t>(key)]; }

KeySet keys_about(Topic topic);

const KeyInfo* find_key(std::string_view name);

/// Throws an InputError that suggests the nearest key if there is no such key.
const KeyInfo& key_named(std::string_view name);

/// Checks the value's type and limits, and marks the key as given.
void set_key(Scenario& scenario, const KeyInfo& key, const Value& value);

/// Returns the key to its default, as if it had never been given.
void unset_key(Scenario& scenario, Key key);

/// Copies every key that was given in `overrides` to `scenario`.
void override_keys(Scenario& scenario, const Scenario& overrides);

/// Throws an InputError if a given key belongs to the other subject.
void require_subject(const Scenario& scenario, Subject subject);

/// The keys that were given, as an object that reads back as the same scenario.
Value to_value(const Scenario& scenario);

}  // namespace lockstep::inline model
