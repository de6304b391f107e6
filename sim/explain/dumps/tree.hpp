// Plain data, as a dump's pickle or JSON holds it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace lockstep::explain {

/// A job's dumps have a hundred million values, and a pickle may refer to one list many times. So a
/// Tree, unlike a Value, allocates nothing for each, and can be used again for the next file.
class Tree {
 public:
  static constexpr std::size_t kMostValues = std::size_t{1} << 24;
  static constexpr std::size_t kDeepest = 32;

  /// It is one word, which the reader of a pickle can keep in a register.
  class Item {
   public:
    enum class Kind { other, whole, text, list, dict };

    Item() = default;
    Item(Kind kind, Count value) : bits_(value << kKindBits | static_cast<Count>(kind)) {}

    Kind kind() const { return static_cast<Kind>(bits_ & ((1 << kKindBits) - 1)); }
    /// The number, the offset and the length of a text, or the index of a container.
    Count value() const { return bits_ >> kKindBits; }

   private:
    static constexpr int kKindBits = 3;
    Count bits_ = 0;
  };

  /// Texts are parts of `bytes`, which must outlive their use. Without any, `keep` copies them.
  void reset(std::string_view bytes = {});

  /// A number too large to add up safely, such as a time in nanoseconds, becomes `other`.
  static Item whole(Count value) {
    return value > -kLargest && value < kLargest ? Item(Item::Kind::whole, value) : Item();
  }
  static Item part(std::size_t offset, std::size_t length) {
    return {Item::Kind::text, static_cast<Count>(offset << kLengthBits | length)};
  }
  Item keep(std::string_view text);
  Item make(Item::Kind container);
  /// A dict takes keys and values in turn. Throws an InputError past the limits on size and
  /// nesting.
  void append(Item container, std::span<const Item> items);

  /// Each gives nothing for an item of another kind. A number may be written as a text.
  std::string_view text(Item item) const {
    if (item.kind() != Item::Kind::text) return {};
    return {bytes_.data() + (item.value() >> kLengthBits),
            static_cast<std::size_t>(item.value() & ((1 << kLengthBits) - 1))};
  }
  std::optional<Count> number(Item item) const;
  Item member(Item dict, std::string_view key) const;
  Item at(Item list, std::size_t index) const;

  template <class Visit>
  void for_each(Item list, Visit visit) const {
    if (list.kind() != Item::Kind::list) return;
    for (auto cell = first_of(list); cell != 0; cell = cells_[cell].next) visit(cells_[cell].item);
  }

  template <class Visit>
  void for_each_member(Item dict, Visit visit) const {
    if (dict.kind() != Item::Kind::dict) return;
    for (auto key = first_of(dict); key != 0 && cells_[key].next != 0;) {
      const Cell& value = cells_[cells_[key].next];
      visit(text(cells_[key].item), value.item);
      key = value.next;
    }
  }

  /// Throws an InputError once readers have been through the values many times over, as they would
  /// in a file that refers to one huge value again and again.
  void spend(std::size_t work) const;

  [[noreturn]] static void refuse_bytes();
  [[noreturn]] static void refuse_depth();
  [[noreturn]] static void refuse_size();

 private:
  static constexpr Count kLargest = Count{1} << 60;
  static constexpr int kLengthBits = 29;  ///< Enough for a file of kMaxFileBytes.

  struct Cell {
    Item item;
    std::uint32_t next = 0;
  };
  struct Container {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t size = 0;
    std::uint32_t depth = 1;
  };

  std::uint32_t first_of(Item container) const {
    spend(containers_[container.value()].size);
    return containers_[container.value()].first;
  }

  std::string_view bytes_;
  std::string kept_;
  std::vector<Cell> cells_{1};  ///< The index 0 ends a chain.
  std::vector<Container> containers_;
  mutable std::size_t spent_ = 0;
};

/// These reset the tree, and return its root. They throw an InputError for anything but plain data.
Tree::Item read_pickle(std::string_view bytes, Tree& tree);
Tree::Item read_json(std::string_view text, Tree& tree);

}  // namespace lockstep::explain
