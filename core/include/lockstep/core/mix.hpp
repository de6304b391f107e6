// The arithmetic of a weighted mix of sources: which source gives each row of an epoch, and which
// of its rows that is. No cost here grows with the number of rows.
#pragma once

#include <cstdint>
#include <lockstep/core/exact_stream.hpp>
#include <optional>
#include <span>
#include <vector>

namespace lockstep {

/// A round is one reading of all of a source's rows. These are some positions in one round.
struct RoundPart {
  Count round = 0;
  Stretch positions;
  friend bool operator==(const RoundPart&, const RoundPart&) = default;
};

/// The order of a mix, which ExactStreamPlanner divides among workers like any other. Each source
/// is read round after round, and an epoch goes on where the one before it stopped. Saved states
/// count rows in this order, so it must never change.
class MixOrder {
 public:
  /// Only the ratios of the weights matter. They must be finite and not negative, one must be above
  /// 0, and an empty source must have 0. Without `rows`, an epoch has as many as all the sources.
  MixOrder(std::span<const Count> source_rows, std::span<const double> weights,
           std::optional<Count> rows = std::nullopt);

  Count rows() const { return rows_; }
  /// The rows that each source gives to every epoch. Each is within one row of its exact share.
  const std::vector<Count>& shares() const& { return shares_; }
  std::vector<Count> shares() const&& { return shares_; }

  /// The source that gives the row at a position of an epoch.
  Count source_at(Count position) const;
  /// The rows that each source gives before a position of an epoch. Each count is less than two
  /// rows from what a perfectly even spread would have given.
  std::vector<Count> given_before(Count position) const;
  /// Finds the rows that a source gives to an epoch, which are numbered from 0 to its share. If the
  /// round ends within `given`, the answer ends there too, and the caller asks again for the rest.
  RoundPart round_part(Count source, Count epoch, Stretch given) const;

  // A round's order is StreamOrder(the source's blocks, window_of(...), seed_of(...), round).

  /// A source's part of one shuffle window. The parts follow the shares, but a rare source still
  /// gets enough to be shuffled. They add up to at most 9/8 of the window, plus a row for each.
  Count window_of(Count source, Count window) const;
  static std::uint64_t seed_of(Count source, std::uint64_t seed);

 private:
  /// A group of sources, whose rows alternate evenly between its two halves.
  struct Group {
    Count rows = 0;
    std::size_t first = 0;
    std::size_t second = 0;
  };

  void group_sources();
  Count rows_of_first_half(const Group& group, Count rows) const;
  Count share_of(Count source) const;

  std::vector<Count> source_rows_;
  Count rows_;
  std::vector<Count> shares_;
  std::vector<Group> groups_;  ///< One for each source, and then each group after its halves.
  std::size_t whole_ = 0;      ///< The group that holds every source with a share.
};

}  // namespace lockstep
