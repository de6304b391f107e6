#include "reports/html/gallery.hpp"

#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

/// An entry gets its body, or its summary line, only while the page has fewer bytes than this.
struct Room {
  std::size_t body;
  std::size_t line;
};

constexpr Room kRoomForPassing{1'000'000, 1'350'000};
constexpr Room kRoomForFailing{1'450'000, 1'900'000};

/// A body that starts within its limit may exceed the limit by this many bytes.
constexpr std::size_t kOverrun = 200'000;

}  // namespace

void Gallery::add(const Entry& entry, const std::function<Markup()>& body) {
  const bool passes = entry.tone == Verdict::safe;
  const bool opens = !passes && failing() == 0;
  ++counts_[static_cast<std::size_t>(entry.tone)];
  const Room room = passes ? kRoomForPassing : kRoomForFailing;
  const std::size_t used = failing_.html.size() + passing_.html.size();
  if (used >= room.line) {
    ++left_out_;
    return;
  }
  const Markup line = markup("{}<b>{}</b> <span>{}</span>", badge(entry.tone, entry.word),
                             shortened(entry.name, 200), shortened(entry.summary, 400));
  const Markup inside = used < room.body ? body() : Markup{};
  Markup& shelf = passes ? passing_ : failing_;
  if (inside.empty() || used + inside.html.size() > room.body + kOverrun) {
    ++without_body_;
    shelf += markup("<p class=\"case\">{}</p>\n", line);
  } else {
    shelf += markup("<details{}><summary class=\"case\">{}</summary><div>{}</div></details>\n",
                    opens ? " open" : "", line, inside);
  }
}

Markup Gallery::html() const {
  Markup html = markup("<div class=\"gallery\">\n{}{}</div>\n", failing_, passing_);
  if (without_body_ + left_out_ == 0) return html;
  return markup(
      "<p class=\"note\">To keep this page small it gives only the line of {}{}. "
      "<code>--format json</code> has them all.</p>\n{}",
      counted(without_body_, "case"),
      left_out_ > 0 ? fmt::format(", and leaves out {} more", number(left_out_)) : "", html);
}

}  // namespace lockstep::reports
