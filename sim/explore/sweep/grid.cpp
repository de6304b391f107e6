#include "sim/explore/sweep/grid.hpp"

#include "sim/base/error.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::explore {

Grid::Grid(Scenario base, const std::vector<std::string>& vary) {
  for (const std::string& text : vary) add(Axis(text, base));
  if (const Axis* rows = axis(Key::rows)) {
    if (varies_files()) bad_input("--vary: vary rows or data, not both");
    if (rows->sizes_last_source()) make_last_source_plain(base);
    base.files.clear();
  }
  base_ = std::make_shared<const Scenario>(std::move(base));
}

Grid Grid::of_any_names(const std::vector<std::string>& vary) {
  Grid grid({}, {});
  for (const std::string& text : vary) grid.add(Axis(text));
  return grid;
}

void Grid::add(Axis axis) {
  varies_files_ |= axis.names_files();
  if (std::ranges::count(axes_, axis.name(), &Axis::name) > 0)
    bad_input("--vary: {} is varied twice", axis.name());
  if (__builtin_mul_overflow(points_, axis.size(), &points_))
    bad_input("--vary: the grid is over the limit of 2^63 - 1 points");
  axes_.push_back(std::move(axis));
}

/// A varied size matches no real file, so the files are first grouped into the loader's sources.
void Grid::make_last_source_plain(Scenario& base) const {
  if (base.rows.empty()) base.set(Key::rows).rows.push_back(0);
  const std::vector<DataFile>& files = base.files;
  if (!files.empty() && axis(Key::source_per) != nullptr)
    bad_input("--vary: vary rows or source_per, not both");
  if (std::ranges::adjacent_find(files, {}, &DataFile::entry) == files.end()) return;
  if (base.source_per) {
    base.rows = source_rows(base, strategies::kReference);
    return;
  }
  if (axis(Key::strategy) != nullptr) {
    bad_input(
        "--vary: strategies make different sources of these files, so give rows in place of data "
        "to vary both rows and strategy");
  }
  if (base.given.contains(Key::strategy))
    base.rows = source_rows(base, strategy_named(base.strategy));
}

const Axis* Grid::axis(Key key) const {
  const auto found = std::ranges::find_if(axes_, [key](const Axis& each) { return each.is(key); });
  return found == axes_.end() ? nullptr : &*found;
}

Place Grid::place(Count point) const {
  Place place(axes_.size());
  for (std::size_t i = axes_.size(); i-- > 0; point /= axes_[i].size())
    place[i] = point % axes_[i].size();
  return place;
}

Scenario Grid::scenario(const Place& place) const {
  Scenario scenario = *base_;
  for (std::size_t i = 0; i < axes_.size(); ++i) axes_[i].apply(place[i], scenario);
  return scenario;
}

}  // namespace lockstep::explore
