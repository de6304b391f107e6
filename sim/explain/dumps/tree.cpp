#include "sim/explain/dumps/tree.hpp"

#include <algorithm>
#include <charconv>

#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"

namespace lockstep::explain {

void Tree::reset(std::string_view bytes) {
  if (bytes.size() > kMaxFileBytes) refuse_bytes();
  bytes_ = bytes;
  kept_.clear();
  cells_.resize(1);
  containers_.clear();
  spent_ = 0;
}

void Tree::refuse_bytes() { bad_input("it is over the limit of 256 MiB for a dump"); }

void Tree::refuse_depth() { bad_input("it is nested more than {} deep", kDeepest); }

void Tree::refuse_size() { bad_input("it is over the limit of 2^24 ({}) values", kMostValues); }

Tree::Item Tree::keep(std::string_view text) {
  if (kept_.size() + text.size() > kMaxFileBytes) refuse_bytes();
  const Item item = part(kept_.size(), text.size());
  bytes_ = kept_ += text;
  return item;
}

Tree::Item Tree::make(Item::Kind container) {
  if (containers_.size() == kMostValues) refuse_size();
  containers_.emplace_back();
  return {container, std::ssize(containers_) - 1};
}

void Tree::append(Item container, std::span<const Item> items) {
  if (items.empty()) return;
  if (cells_.size() + items.size() > kMostValues) refuse_size();
  Container& into = containers_[container.value()];
  auto cell = static_cast<std::uint32_t>(cells_.size());
  (into.last == 0 ? into.first : cells_[into.last].next) = cell;
  for (const Item item : items) {
    if (item.kind() >= Item::Kind::list)
      into.depth = std::max(into.depth, containers_[item.value()].depth + 1);
    Cell& added = cells_.emplace_back();
    added.item = item;
    added.next = ++cell;
  }
  if (into.depth > kDeepest) refuse_depth();
  cells_.back().next = 0;
  into.last = cell - 1;
  into.size += static_cast<std::uint32_t>(items.size());
}

std::optional<Count> Tree::number(Item item) const {
  if (item.kind() == Item::Kind::whole) return item.value();
  const std::string_view digits = text(item).substr(0, 18);
  Count value = 0;
  const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return read.ec == std::errc() ? std::optional(value) : std::nullopt;
}

Tree::Item Tree::member(Item dict, std::string_view key) const {
  Item found;
  for_each_member(dict, [&](std::string_view name, Item value) {
    if (name == key) found = value;
  });
  return found;
}

Tree::Item Tree::at(Item list, std::size_t index) const {
  Item found;
  for_each(list, [&](Item item) {
    if (index-- == 0) found = item;
  });
  return found;
}

void Tree::spend(std::size_t work) const {
  constexpr std::size_t kMostTimesOver = 64;
  constexpr std::size_t kAlwaysAllowed = 1 << 20;
  spent_ += work;
  if (spent_ > kAlwaysAllowed + kMostTimesOver * (cells_.size() + bytes_.size()))
    bad_input("it refers to the same values too many times");
}

}  // namespace lockstep::explain
