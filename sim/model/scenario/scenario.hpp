// A job as its user described it. The keys are in keys.def.
#pragma once

#include "sim/base/enum_set.hpp"
#include "sim/model/scenario/types.hpp"

namespace lockstep::inline model {

enum class Key {
#define KEY(name, ...) name,
#include "sim/model/scenario/keys.def"
#undef KEY
};

inline constexpr auto kKeyNames = std::to_array<std::string_view>({
#define KEY(name, ...) #name,
#include "sim/model/scenario/keys.def"  // NOLINT(readability-duplicate-include)
#undef KEY
});

using KeySet = EnumSet<Key, kKeyNames.size()>;

struct Scenario {
  // These are out of line because, with so many fields, inline copies would slow the build.
  Scenario();
  Scenario(const Scenario& other);
  Scenario(Scenario&& other) noexcept;
  Scenario& operator=(const Scenario& other);
  Scenario& operator=(Scenario&& other) noexcept;
  ~Scenario();

// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define KEY(name, Type, initial, ...) Type name = initial;
#include "sim/model/scenario/keys.def"  // NOLINT(readability-duplicate-include)
#undef KEY

  /// The keys that the user set. Results echo only these.
  KeySet given;

  /// The files that `data` or `manifest` resolved to. `rows` has an entry for each source.
  std::vector<DataFile> files;
  /// What reports tell the user about how the rows were read.
  struct DataNotes {
    std::vector<std::string> passed_over;    ///< Files among the data that were not counted.
    std::string rows_column;                 ///< The manifest's column that was taken for the rows.
    std::vector<std::string> listed_twice;   ///< Files that the manifest names more than once.
    bool rows_look_like_one_number = false;  ///< As in `--rows 281,167`.
  } data_notes;

  /// The fewest rows that the model can train on.
  Count smallest_batch() const {
    const bool norms_alone = batch_norm && (!sync_batch_norm || world_size == 1);
    return std::max<Count>(needs_rows, norms_alone ? 2 : 1);
  }

  /// Whether batch counts depend on the contents of the rows.
  bool depends_on_data() const { return batch_cost_size > 0 || keep_rate < 1; }

  bool has_sessions() const { return session_counts != SessionCounts::off || session_ttl_s; }

  const JobBatches& batches_in(Count epoch) const {
    return batches_by_epoch.empty() ? batches : batches_by_epoch[epoch];
  }

  /// Sets a key as a user would have: `scenario.set(Key::join).join = true`.
  Scenario& set(Key key) {
    given.insert(key);
    return *this;
  }
};

}  // namespace lockstep::inline model
