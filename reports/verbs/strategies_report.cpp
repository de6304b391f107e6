#include "reports/verbs/strategies_report.hpp"

#include <fmt/format.h>

#include "reports/html/parts.hpp"
#include "reports/messages/fixes.hpp"
#include "reports/messages/words.hpp"
#include "sim/model/loaders/strategy.hpp"
#include "sim/model/loops/loop.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

std::vector<std::string_view> key_names(KeySet keys) {
  std::vector<std::string_view> each;
  for (const Key key : keys) each.push_back(info(key).name);
  return each;
}

std::string key_words(const Strategy& strategy) {
  KeySet keys = strategy.keys;
  for (const Variant& variant : strategy.variants) keys = keys | variant.keys;
  return fmt::format("{}", fmt::join(key_names(keys), ", "));
}

std::string strategy_text(const Strategy& strategy) {
  std::string text = fmt::format("{:<18}{}\n", strategy.name, strategy.library) +
                     paragraph(std::string(18, ' '), strategy.call);
  text += paragraph(fmt::format("{:<18}keys: ", ""), key_words(strategy));
  for (const Variant& variant : strategy.variants)
    text += paragraph(fmt::format("  --variant {:<19}", variant.name), variant.about);
  return text;
}

std::string strategies_html() {
  Markup html = banner(Verdict::unknown, "The loaders that are modelled") +
                markup("<p class=\"note\">A strategy's first variant is its default.</p>");
  for (const Strategy* strategy : all_strategies()) {
    Markup facts = markup(
        "<dt>library</dt><dd>{}</dd><dt>call</dt><dd><code>{}</code></dd><dt>keys</dt><dd>{}</dd>",
        strategy->library, strategy->call, key_words(*strategy));
    for (const Variant& variant : strategy->variants)
      facts += markup("<dt>variant</dt><dd><b>{}</b>: {}</dd>", variant.name, variant.about);
    html += section(strategy->name, markup("<dl>{}</dl>", facts));
  }
  return html.html;
}

void write_spellings(JsonWriter& json, std::span<const Spelling> spellings) {
  json.key("advice").array(spellings,
                           [&](const Spelling& spelling) { json.value(spelling.words); });
}

const Trainer& trainer_named(std::string_view name) {
  return trainer_of(named<TrainerId>("trainer", name));
}
const Wrapper& wrapper_named(std::string_view name) {
  return wrapper_of(named<WrapperId>("wrapper", name));
}

void write_loops(JsonWriter& json) {
  json.key("trainers").array(kNames<TrainerId>, [&](std::string_view name) {
    json.object([&] {
      json.field("name", name);
      json.field("library", trainer_named(name).library);
      write_spellings(json, trainer_named(name).spellings);
    });
  });
  json.key("wrappers").array(kNames<WrapperId>, [&](std::string_view name) {
    json.object([&] {
      json.field("name", name);
      json.field("library", wrapper_named(name).library);
    });
  });
}

std::string loops_text() {
  std::string text;
  for (const std::string_view name : kNames<TrainerId>)
    text += fmt::format("--trainer {:<12}{}\n", name, trainer_named(name).library);
  for (const std::string_view name : kNames<WrapperId>)
    text += fmt::format("--wrapper {:<12}{}\n", name, wrapper_named(name).library);
  return text;
}

void write_strategy(JsonWriter& json, const Strategy& strategy) {
  const auto write_declared = [&](KeySet keys, Promises promises) {
    json.field("keys", key_names(keys));
    json.key("promises").array(promises, [&](Promise promise) { json.value(name_of(promise)); });
  };
  json.object([&] {
    json.field("name", strategy.name);
    json.field("library", strategy.library);
    json.field("call", strategy.call);
    write_declared(strategy.keys, strategy.promises);
    write_spellings(json, strategy.spellings);
    json.key("variants").array(strategy.variants, [&](const Variant& variant) {
      json.object([&] {
        json.field("name", variant.name);
        json.field("about", variant.about);
        write_declared(strategy.keys | variant.keys, strategy.promises | variant.promises);
      });
    });
  });
}

}  // namespace

Report strategies_report() {
  return {.text =
              [] {
                std::string text;
                for (const Strategy* strategy : all_strategies())
                  text += strategy_text(*strategy) + "\n";
                return text + "A strategy's first variant is its default.\n\n" + loops_text();
              },
          .json =
              [](JsonWriter& json) {
                json.key("strategies").array(all_strategies(), [&](const Strategy* strategy) {
                  write_strategy(json, *strategy);
                });
                write_loops(json);
                write_spellings(json, usual_spellings());
              },
          .html = strategies_html};
}

}  // namespace lockstep::reports
