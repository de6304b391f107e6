// Builds a Tree from the events of nlohmann-json's parser.
#include <nlohmann/json.hpp>

#include "sim/base/error.hpp"
#include "sim/explain/dumps/tree.hpp"

namespace lockstep::explain {
namespace {

class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit TreeBuilder(Tree& tree) : tree_(tree) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(Tree::whole(value ? 1 : 0)); }
  bool number_integer(number_integer_t value) override { return add(Tree::whole(value)); }
  bool number_unsigned(number_unsigned_t value) override {
    return add(Tree::whole(static_cast<Count>(value)));
  }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return add({}); }
  bool binary(binary_t& /*value*/) override { return add({}); }
  bool string(string_t& value) override { return add(tree_.keep(value)); }
  bool key(string_t& value) override { return string(value); }
  bool start_object(std::size_t /*size*/) override { return open(Tree::Item::Kind::dict); }
  bool start_array(std::size_t /*size*/) override { return open(Tree::Item::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    bad_input("the JSON is cut short or damaged at byte {}", position);
  }

  Tree::Item root;

 private:
  bool add(Tree::Item item) {
    if (open_.empty()) root = item;
    if (!open_.empty()) tree_.append(open_.back(), {&item, 1});
    return true;
  }

  bool open(Tree::Item::Kind kind) {
    if (open_.size() == Tree::kDeepest) Tree::refuse_depth();
    const Tree::Item container = tree_.make(kind);
    add(container);
    open_.push_back(container);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  Tree& tree_;
  std::vector<Tree::Item> open_;
};

}  // namespace

Tree::Item read_json(std::string_view text, Tree& tree) {
  tree.reset();
  TreeBuilder builder(tree);
  nlohmann::json::sax_parse(text, &builder);
  return builder.root;
}

}  // namespace lockstep::explain
