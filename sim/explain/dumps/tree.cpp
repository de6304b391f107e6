#include "sim/explain/dumps/tree.hpp"

#include <charconv>

#include "sim/base/error.hpp"

namespace lockstep::explain {

void Tree::reset(std::string_view bytes) {
  bytes_ = bytes;
  kept_.clear();
  cells_.resize(1);
  containers_.clear();
  spent_ = 0;
}

void Tree::refuse_depth() { bad_input("it is nested more than {} deep", kDeepest); }

void Tree::refuse_size() { bad_input("it is over the limit of 2^24 ({}) values", kMostValues); }

Tree::Item Tree::keep(std::string_view text) {
  const Item item{Item::Kind::text, static_cast<std::uint32_t>(text.size()), std::ssize(kept_)};
  bytes_ = kept_ += text;
  return item;
}

Tree::Item Tree::make(Item::Kind container) {
  if (containers_.size() == kMostValues) refuse_size();
  containers_.emplace_back();
  return {container, 0, std::ssize(containers_) - 1};
}

std::string_view Tree::text(Item item) const {
  return item.kind == Item::Kind::text ? bytes_.substr(item.value, item.length) : "";
}

std::optional<Count> Tree::number(Item item) const {
  constexpr Count kLargest = Count{1} << 60;  // Sums of a few such numbers cannot overflow.
  Count value = item.value;
  if (item.kind != Item::Kind::whole) {
    const std::string_view digits = text(item).substr(0, 20);
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
      return std::nullopt;
  }
  return value > -kLargest && value < kLargest ? std::optional(value) : std::nullopt;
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
