#pragma once

#include <lockstep/core/resume.hpp>
#include <span>
#include <string_view>

#include "sim/model/layout/stream.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

struct PassStart {
  Count epoch = 0;
  const Remainder* remainder = nullptr;  ///< For Resumes::by_keys; null if nothing is consumed.
  Count offset = 0;                      ///< For Resumes::by_offset.
  bool to_the_end = false;    ///< Each rank gets all its batches, whatever `stop_together` says.
  bool may_renumber = false;  ///< Rows are only counted. See renumbering.hpp.
};

/// What a strategy is asked to lay out.
struct Pass {
  const Scenario& scenario;
  std::string_view variant;
  const JobShape& shape;

  /// The first row of each source, and then the total.
  std::span<const Count> starts;
  PassStart from;
  std::span<const Count> source_rows = scenario.rows;  ///< In a mix, the sources' shares.

  Count ranks = shape.world_size;
  Count workers = shape.num_workers;
  Count batch = shape.batch_size;
  Count total = starts.back();
  Count sources = static_cast<Count>(starts.size()) - 1;

  /// The threshold for RankLayout::cut. A DataLoader applies drop_last in every mode.
  Count drop_under = shape.drop_last ? batch : 0;

  /// Whether a loader that can renumber its rows should. A small layout is quicker as it is.
  bool renumbers() const {
    return from.may_renumber && from.remainder == nullptr && ranks * sources >= 24;
  }

  Run whole_source(Count source) const {
    return Run::range(starts[source], starts[source + 1] - starts[source]);
  }

  /// The rows of each source that are still to be read.
  std::span<const Count> rows_left() const {
    return from.remainder != nullptr ? from.remainder->rows() : source_rows;
  }

  /// Translates an interval of rows_left() to the real rows, and adds them to the stream.
  void add_left(Stream& stream, const Interval& planned) const {
    const auto add = [&](const Interval& rows) { stream.add(run_of(rows, starts)); };
    if (from.remainder == nullptr) return add(planned);
    from.remainder->translate(planned, add);
  }
};

}  // namespace lockstep::inline model
