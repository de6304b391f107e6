// Options are a command's own settings, as opposed to the keys of its scenario.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/value.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::commands {

struct Option {
  enum class Kind { flag, whole, seconds, word, words, findings };

  std::string name;  ///< This is the Python keyword. The flag has dashes for underscores.
  Kind kind = Kind::flag;
  std::string placeholder;  ///< The help text shows this for the value, as in `--seeds N`.
  std::string help;
  Count least = 0;
  Count most = kMaxCount;
};

class Options {
 public:
  /// Errors call the option `spelled`. A repeated list option appends; any other overwrites.
  void add(const Option& option, const Value& value, std::string_view spelled);

  bool flag(std::string_view name) const { return get<bool>(name).value_or(false); }
  std::optional<Count> whole(std::string_view name) const { return get<Count>(name); }
  std::optional<double> seconds(std::string_view name) const { return get<double>(name); }
  std::optional<std::string> word(std::string_view name) const { return get<std::string>(name); }
  std::vector<std::string> words(std::string_view name) const {
    return get<Words>(name).value_or(Words{});
  }

  /// A flag, a number or a word, or null if it was not given.
  Value value(std::string_view name) const;

  /// The result is the same text for the same options, leaving out those that are `ignored`.
  std::string describe(std::initializer_list<std::string_view> ignored) const;

  /// The policy comes from the options `allow`, `deny` and `budget`.
  Policy policy() const;

 private:
  using Words = std::vector<std::string>;

  template <class T>
  std::optional<T> get(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::nullopt : std::optional(std::get<T>(found->second));
  }

  std::map<std::string, std::variant<bool, Count, double, std::string, Words>, std::less<>> values_;
};

}  // namespace lockstep::commands
