#include "sim/model/scenario/keys.hpp"

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/model/scenario/codecs.hpp"

namespace lockstep::inline model {
namespace {

constexpr Count k2p31 = Count{1} << 31;
constexpr Count kLongestTime = 1'000'000'000;

template <auto Field>
constexpr KeyInfo describe(Key key, std::string_view name, Count least, Count most, Topic topic,
                           std::string_view help) {
  using Type = std::remove_reference_t<decltype(std::declval<Scenario&>().*Field)>;
  return {key,
          name,
          topic,
          help,
          least,
          most,
          codec::kSyntax<Type>,
          codec::choices<Type>(),
          [](const KeyInfo& self, const Value& value, Scenario& to) {
            codec::read(self, value, to.*Field);
          },
          [](const Scenario& from) { return codec::write(from.*Field); },
          [](const Scenario& from, Scenario& to) { to.*Field = from.*Field; }};
}

constexpr std::array kKeys{
#define KEY(name, Type, initial, least, most, topic, help) \
  describe<&Scenario::name>(Key::name, #name, least, most, Topic::topic, help),
#include "sim/model/scenario/keys.def"
#undef KEY
};

}  // namespace

std::span<const KeyInfo> all_keys() { return kKeys; }

KeySet keys_about(Topic topic) {
  KeySet keys;
  for (const KeyInfo& key : all_keys()) {
    if (key.topic == topic) keys.insert(key.key);
  }
  return keys;
}

const KeyInfo* find_key(std::string_view name) {
  const auto* found = std::ranges::find(kKeys, name, &KeyInfo::name);
  return found == kKeys.end() ? nullptr : found;
}

const KeyInfo& key_named(std::string_view name) {
  if (const KeyInfo* key = find_key(name)) return *key;
  unknown_name("key", name, kKeyNames);
}

void set_key(Scenario& scenario, const KeyInfo& key, const Value& value) {
  key.read(key, value, scenario);
  scenario.given.insert(key.key);
}

void unset_key(Scenario& scenario, Key key) {
  static const Scenario defaults;
  info(key).copy(defaults, scenario);
  scenario.given.erase(key);
}

void override_keys(Scenario& scenario, const Scenario& overrides) {
  // These keys all give the row counts, so overriding one clears the others.
  constexpr KeySet kRowKeys{Key::rows, Key::data, Key::manifest};
  if (!(overrides.given & kRowKeys).empty()) {
    for (const Key key : kRowKeys) unset_key(scenario, key);
    unset_key(scenario, Key::begins_empty);
    scenario.files = overrides.files;
    scenario.data_notes = overrides.data_notes;
  }
  for (const Key key : overrides.given) info(key).copy(overrides, scenario.set(key));
}

void require_subject(const Scenario& scenario, Subject subject) {
  for (const Key key : scenario.given) {
    if (info(key).describes(subject)) continue;
    bad_input("{} {}", info(key).name,
              subject == Subject::ring ? "is not a key of a ring"
                                       : "is a key of a ring: use `lockstep ring`");
  }
}

Value to_value(const Scenario& scenario) {
  Object object;
  for (const Key key : scenario.given) {
    object.push_back({std::string(info(key).name), info(key).write(scenario)});
  }
  return Value(std::move(object));
}

}  // namespace lockstep::inline model
