#include "commands/options.hpp"

#include <span>

#include "sim/base/json_writer.hpp"
#include "sim/model/findings/policy.hpp"

namespace lockstep::commands {
void Options::add(const Option& option, const Value& value, std::string_view spelled) {
  using Kind = Option::Kind;
  const std::string& name = option.name;
  if (option.kind == Kind::flag) {
    values_[name] = flag_of(value, spelled);
  } else if (option.kind == Kind::whole) {
    values_[name] = whole_number(value, spelled, option.least, option.most);
  } else if (option.kind == Kind::seconds) {
    values_[name] = decimal_number(value, spelled, 0.001, 1e9);
  } else if (option.kind == Kind::word) {
    values_[name] = text_of(value, spelled);
  } else {
    Words all = words(name);
    const Array* list = value.as_array();
    for (const Value& item : list != nullptr ? std::span(*list) : std::span(&value, 1))
      all.push_back(text_of(item, spelled));
    if (option.kind == Kind::findings) named_policy(all, {}, {});
    values_[name] = std::move(all);
  }
}

Value Options::value(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return {};
  return std::visit(
      []<class T>(const T& given) {
        if constexpr (std::same_as<T, Words>)
          return Value();
        else
          return Value(given);
      },
      found->second);
}

std::string Options::describe(std::initializer_list<std::string_view> ignored) const {
  JsonWriter json;
  json.object([&] {
    for (const auto& option : values_) {
      const bool* flag = std::get_if<bool>(&option.second);
      if (std::ranges::count(ignored, option.first) > 0 || (flag != nullptr && !*flag)) continue;
      std::visit([&](const auto& value) { json.field(option.first, value); }, option.second);
    }
  });
  return json.take();
}

Policy Options::policy() const {
  return named_policy(words("allow"), words("deny"), whole("budget"));
}

}  // namespace lockstep::commands
