// What the three TorchEasyRec readers share.
#pragma once

#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model::strategies {

inline constexpr std::string_view kTzrecAssumes =
    "none of TorchEasyRec's guards against uneven steps is on, since they cost batches; any "
    "checkpoint's keys name the input paths, which --sources or --data must match";

inline constexpr auto kTzrecSpellings = std::to_array<Spelling>({
    {Key::drop_last, "Set drop_remainder: {value} in data_config."},
    {Key::min_batch_size, "Set min_batch_size: {value} in data_config."},
    {Key::batch_size, "Set batch_size: {value} in data_config."},
    {Key::num_workers, "Set num_workers: {value} in data_config."},
    {Key::strategy,
     "Read Parquet or MaxCompute with TorchEasyRec from pull request 677 on, with batch_size: "
     "{batch_size}, drop_remainder: {drop_last} and min_batch_size: {min_batch_size} in "
     "data_config; or plan with lockstep::ReferencePlanner."},
});

}  // namespace lockstep::inline model::strategies
