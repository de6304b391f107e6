// A call from Python. It crosses as JSON, so that the program's own strict readers judge it.
#pragma once

#include "sim/scenario/scenario.hpp"
#include "sim/support/progress.hpp"
#include "sim/support/value.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep::python {

class Request {
 public:
  /// An object with `keys`, and perhaps `base` (a scenario, or the path of one) and options.
  explicit Request(std::string_view json);

  /// The keys over the base, with its data counted.
  Scenario scenario(const Progress& progress = {}) const;

  /// From `allow`, `deny` and `budget`.
  Policy policy() const;

  // An option that is None counts as absent.
  std::optional<Count> whole(std::string_view name, Count least, Count most) const;
  std::optional<double> decimal(std::string_view name, double least, double most) const;
  std::optional<std::string> word(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::vector<std::string> words(std::string_view name) const;  ///< One may stand for a list.

 private:
  const Value* find(std::string_view name) const;

  Value value_;
};

}  // namespace lockstep::python
