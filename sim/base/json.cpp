#include "sim/base/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline base {
namespace {

using Json = nlohmann::json;

/// An iterator that counts lines for Builder, because the parser reports positions only on errors.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  Count* line;

  reference operator*() const { return *at; }
  Cursor& operator++() {
    if (*at++ == '\n') ++*line;
    return *this;
  }
  bool operator==(const Cursor& other) const { return at == other.at; }
};

/// Builds a Value from the parser's events.
class Builder {
 public:
  Builder(std::string_view origin, Count first_line) : origin_(origin), line_(first_line) {}

  Value parse(std::string_view text) {
    // The parser would take a zero byte for the end, and drop what follows.
    if (text.find('\0') != text.npos) fail("not valid JSON: it holds a zero byte");
    Json::sax_parse(Cursor{text.data(), &line_}, Cursor{text.data() + text.size(), &line_}, this);
    return std::move(root_);
  }

  bool null() { return add(Value()); }
  bool boolean(bool flag) { return add(Value(flag)); }
  bool number_integer(std::int64_t whole) { return add(Value(Count{whole})); }
  bool number_unsigned(std::uint64_t whole) {
    return add(whole > kMaxCount ? Value(static_cast<double>(whole))
                                 : Value(static_cast<Count>(whole)));
  }
  bool number_float(double decimal, const std::string& /*text*/) { return add(Value(decimal)); }
  bool string(std::string& text) { return add(Value(text), kBoxBytes + text.size()); }
  bool binary(Json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(true); }
  bool start_array(std::size_t /*size*/) { return open(false); }

  bool key(std::string& name) {
    reserve(2 * sizeof(Member) + name.size());
    open_.back().object.push_back({std::move(name), Value(), line_});
    return true;
  }

  bool end_object() {
    Object object = std::move(open_.back().object);
    open_.pop_back();
    reject_repeated_keys(object);
    return add(Value(std::move(object)), kBoxBytes);
  }

  bool end_array() {
    Array array = std::move(open_.back().array);
    open_.pop_back();
    return add(Value(std::move(array)), kBoxBytes);
  }

  bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                   const Json::exception& error) {
    // The library's own line number starts from 1, and its message may quote a huge token.
    std::string_view reason = error.what();
    const std::size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != reason.npos ? dash + 3 : reason.find("] ") + 2);
    fail("not valid JSON: " + printable(reason.substr(0, 160)));
  }

 private:
  static constexpr std::size_t kBoxBytes = 64;
  static constexpr std::size_t kMaxBytes = std::size_t{1400} << 20;

  struct Container {
    bool is_object = false;
    Object object;
    Array array;
  };

  [[noreturn]] void fail(std::string_view reason) const {
    bad_input("{}:{}: {}", origin_, line_, reason);
  }

  void reserve(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > kMaxBytes) fail("too many values: they are over the limit of 1400 MiB in memory");
  }

  bool open(bool is_object) {
    if (open_.size() == kMaxNesting) fail("nested deeper than the limit of 32");
    open_.push_back({.is_object = is_object});
    return true;
  }

  bool add(Value value, std::size_t extra_bytes = 0) {
    reserve(sizeof(Value) + extra_bytes);
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().is_object) {
      open_.back().object.back().value = std::move(value);
    } else if (open_.back().array.size() < kMaxListLength) {
      open_.back().array.push_back(std::move(value));
    } else {
      fail("a list is longer than the limit of 10^7 (10000000) sources or entries");
    }
    return true;
  }

  void reject_repeated_keys(const Object& object) {
    std::vector<const Member*> sorted;
    sorted.reserve(object.size());
    for (const Member& member : object) sorted.push_back(&member);
    std::ranges::stable_sort(sorted, {}, &Member::name);
    const auto twin = std::ranges::adjacent_find(sorted, {}, &Member::name);
    if (twin == sorted.end()) return;
    line_ = twin[1]->line;
    fail(fmt::format("duplicate key {}", in_quotes(twin[1]->name)));
  }

  std::string_view origin_;
  Count line_;
  std::size_t bytes_ = 0;
  std::vector<Container> open_;
  Value root_;
};

}  // namespace

Value parse_json(std::string_view text, std::string_view origin, Count first_line) {
  return Builder(origin, first_line).parse(text);
}

bool is_json_lines(std::string_view text) {
  text = trimmed(text);
  const std::size_t end = text.find('\n');
  return end != text.npos && text.starts_with('{') && trimmed(text.substr(0, end)).ends_with('}') &&
         trimmed(text.substr(end)).starts_with('{');
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lockstep::inline base
