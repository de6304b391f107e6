// Reads the opcodes of Python's pickle that build plain data. It has no way to import or to call.
#include <utility>

#include "sim/base/error.hpp"
#include "sim/explain/dumps/tree.hpp"

namespace lockstep::explain {
namespace {

/// The names are those of Python's `pickletools`.
enum class Opcode : unsigned char {
  mark = '(',
  empty_tuple = ')',
  stop = '.',
  binfloat = 'G',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  none = 'N',
  binunicode = 'X',
  empty_list = ']',
  append = 'a',
  appends = 'e',
  binget = 'h',
  long_binget = 'j',
  binput = 'q',
  long_binput = 'r',
  setitem = 's',
  tuple = 't',
  setitems = 'u',
  empty_dict = '}',
  proto = 0x80,
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  newtrue = 0x88,
  newfalse = 0x89,
  long1 = 0x8A,
  // Python writes these three if it saves a dump again.
  short_binunicode = 0x8C,
  memoize = 0x94,
  frame = 0x95,
};

class PickleReader {
 public:
  PickleReader(std::string_view bytes, Tree& tree) : bytes_(bytes), tree_(tree) {}

  /// Most opcodes take less time than a call would, so the helpers are inlined.
  [[gnu::flatten]] Tree::Item read() {
    while (true) {
      const auto opcode = static_cast<Opcode>(take_number(1));
      if (opcode == Opcode::stop) break;
      if (stack_.size() > Tree::kMostValues) Tree::refuse_size();
      run(opcode);
    }
    if (stack_.size() != 1 || !marks_.empty()) damaged();
    return stack_.back();
  }

 private:
  using Item = Tree::Item;
  using Kind = Item::Kind;

  void run(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      case proto: skip(1); break;
      case frame: skip(8); break;
      case none: stack_.emplace_back(); break;
      case binfloat: push_other(8); break;
      case newtrue: stack_.push_back(Tree::whole(1)); break;
      case newfalse: stack_.push_back(Tree::whole(0)); break;
      case binint1: stack_.push_back(Tree::whole(static_cast<Count>(take_number(1)))); break;
      case binint2: stack_.push_back(Tree::whole(static_cast<Count>(take_number(2)))); break;
      case binint: push_signed(4); break;
      case long1: push_signed(take_number(1)); break;
      case binunicode: push_text(take_number(4)); break;
      case short_binunicode: push_text(take_number(1)); break;
      case empty_dict: stack_.push_back(tree_.make(Kind::dict)); break;
      case empty_list:
      case empty_tuple: stack_.push_back(tree_.make(Kind::list)); break;
      case tuple: make_tuple(take_mark()); break;
      case tuple1: make_tuple(last(1)); break;
      case tuple2: make_tuple(last(2)); break;
      case tuple3: make_tuple(last(3)); break;
      case append: fill(Kind::list, last(1)); break;
      case appends: fill(Kind::list, take_mark()); break;
      case setitem: fill(Kind::dict, last(2)); break;
      case setitems: fill(Kind::dict, take_mark()); break;
      case mark:
        if (marks_.size() == Tree::kDeepest) Tree::refuse_depth();
        marks_.push_back(stack_.size());
        break;
      case binput: remember(take_number(1)); break;
      case long_binput: remember(take_number(4)); break;
      case memoize: remember(memo_.size()); break;
      case binget: recall(take_number(1)); break;
      case long_binget: recall(take_number(4)); break;
      default:
        bad_input("byte {} is the pickle opcode 0x{:02x}, which is not plain data and may run code",
                  at_ - 1, static_cast<unsigned>(opcode));
    }
  }

  [[noreturn]] void damaged() const { bad_input("the pickle is damaged at byte {}", at_ - 1); }

  /// Returns where the bytes begin.
  std::size_t skip(std::size_t length) {
    if (length > bytes_.size() - at_) bad_input("the pickle is cut short");
    return std::exchange(at_, at_ + length);
  }

  std::uint64_t take_number(std::size_t length) {
    const char* first = bytes_.data() + skip(length);
    std::uint64_t number = 0;
    for (std::size_t byte = 0; byte < length; ++byte)
      number |= std::uint64_t{static_cast<unsigned char>(first[byte])} << 8 * byte;
    return number;
  }

  void push_other(std::size_t length) {
    skip(length);
    stack_.emplace_back();
  }

  void push_signed(std::size_t length) {
    if (length > 8) return push_other(length);
    const std::size_t unused_bits = length == 0 ? 0 : 64 - 8 * length;
    stack_.push_back(
        Tree::whole(static_cast<Count>(take_number(length) << unused_bits) >> unused_bits));
  }

  void push_text(std::size_t length) { stack_.push_back(Tree::part(skip(length), length)); }

  /// These two give the place on the stack at which some items begin.
  std::size_t last(std::size_t count) const {
    if (stack_.size() < count) damaged();
    return stack_.size() - count;
  }
  std::size_t take_mark() {
    if (marks_.empty() || marks_.back() > stack_.size()) damaged();
    const std::size_t first = marks_.back();
    marks_.pop_back();
    return first;
  }

  void move_into(Item container, std::size_t first) {
    tree_.append(container, std::span(stack_).subspan(first));
    stack_.resize(first);
  }

  void make_tuple(std::size_t first) {
    const Item tuple = tree_.make(Kind::list);
    move_into(tuple, first);
    stack_.push_back(tuple);
  }

  void fill(Kind kind, std::size_t first) {
    const bool lacks_value = kind == Kind::dict && (stack_.size() - first) % 2 != 0;
    if (first == 0 || stack_[first - 1].kind() != kind || lacks_value) damaged();
    move_into(stack_[first - 1], first);
  }

  /// Every pickler numbers what it remembers in order. Python 2 begins at 1.
  void remember(std::size_t index) {
    if (index > memo_.size() + 1) damaged();
    if (index >= Tree::kMostValues) Tree::refuse_size();
    if (index >= memo_.size()) memo_.resize(index + 1);
    memo_[index] = stack_[last(1)];
  }

  void recall(std::size_t index) {
    if (index >= memo_.size()) damaged();
    stack_.push_back(memo_[index]);
  }

  std::string_view bytes_;
  Tree& tree_;
  std::size_t at_ = 0;
  std::vector<Item> stack_;
  std::vector<std::size_t> marks_;
  std::vector<Item> memo_;
};

}  // namespace

Tree::Item read_pickle(std::string_view bytes, Tree& tree) {
  tree.reset(bytes);
  return PickleReader(bytes, tree).read();
}

}  // namespace lockstep::explain
