#include "cli/report/chart.hpp"

#include <fmt/core.h>

#include "cli/console/graphviz.hpp"
#include "cli/console/output.hpp"
#include "cli/report/json.hpp"

namespace fabula::cli {
namespace {

using Step = explore::Chart::Step;

constexpr std::size_t kCaptionWidth = 24;

/// With its room below it.
std::string captionOf(const Step& step) {
  std::string label = step.label;
  if (step.kind == Step::Kind::Answer) label = "“" + label + "”";
  if (step.kind == Step::Kind::Wait) label = fmt::format("wait for {}", label);
  return wrapped(label, kCaptionWidth) + (step.room.empty() ? "" : "\n(" + step.room + ")");
}

std::string_view lookOf(const Step& step) {
  if (step.kind == Step::Kind::Ending) return R"(shape=ellipse, style=filled, peripheries=2, fillcolor="#cdeccb")";
  if (step.optional) return R"(style="rounded,dashed,filled", fillcolor="#f5f5f5")";
  return step.kind == Step::Kind::Action ? R"(fillcolor="#dce9f7")" : R"(fillcolor="#fbeccd")";
}

/// Mermaid reads `#N;` as the character N, and nothing else in quotes is safe from being taken as markup.
std::string mermaidString(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\n') {
      escaped += "<br>";
    } else if (static_cast<u8>(letter) < ' ' ||
               std::string_view("\"#&<>`\\%$*_").find(letter) != std::string_view::npos) {
      escaped += fmt::format("#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return '"' + (escaped.empty() ? " " : escaped) + '"';
}

/// `firm` and `dashed` each format two numbers.
std::string arrows(const explore::Chart& chart, std::string_view firm, std::string_view dashed) {
  std::string text;
  for (std::size_t id = 0; id < chart.steps.size(); ++id) {
    for (const u32 need : chart.steps[id].needs) text += fmt::format(fmt::runtime(firm), need, id);
    for (const std::vector<u32>& choice : chart.steps[id].alternatives) {
      for (const u32 other : choice) text += fmt::format(fmt::runtime(dashed), other, id);
    }
  }
  return text;
}

}  // namespace

std::string chartAsDot(const Module& module, const explore::Chart& chart) {
  std::string text =
      "digraph puzzles {\n"
      "  graph [nodesep=0.3, ranksep=0.35];\n"
      "  node [shape=box, style=\"rounded,filled\", color=\"#55606c\", fontname=\"Helvetica\", fontsize=11];\n"
      "  edge [color=\"#55606c\", arrowsize=0.7, fontname=\"Helvetica\", fontsize=9];\n";
  for (std::size_t id = 0; id < chart.steps.size(); ++id) {
    const Step& step = chart.steps[id];
    text += fmt::format("  s{} [label={}, {}, tooltip={}];\n", id, dotString(captionOf(step)), lookOf(step),
                        dotString(describe(module, step.location)));
  }
  return text + arrows(chart, "  s{} -> s{};\n", "  s{} -> s{} [style=dashed, label=\" or\"];\n") + "}\n";
}

std::string chartAsMermaid(const explore::Chart& chart) {
  std::string text = "flowchart TD\n";
  for (std::size_t id = 0; id < chart.steps.size(); ++id) {
    const Step& step = chart.steps[id];
    const bool ending = step.kind == Step::Kind::Ending;
    text += fmt::format("  s{}{}{}{}{}\n", id, ending ? "([" : "[", mermaidString(captionOf(step)), ending ? "])" : "]",
                        step.optional ? ":::optional" : "");
  }
  return text + arrows(chart, "  s{} --> s{}\n", "  s{} -.->|or| s{}\n") +
         "  classDef optional stroke-dasharray: 4 3\n";
}

std::string chartAsJson(const Module& module, const explore::Chart& chart) {
  constexpr std::array<std::string_view, 4> kKinds = {"action", "answer", "wait", "ending"};
  Json steps = Json::array();
  for (const Step& step : chart.steps) {
    Json json{{"id", steps.size()}, {"kind", kKinds[static_cast<u8>(step.kind)]}, {"label", step.label}};
    json["room"] = step.room.empty() ? Json() : Json(step.room);
    json.update({{"optional", step.optional}, {"needs", step.needs}, {"oneOf", step.alternatives}});
    steps.push_back(located(std::move(json), module, step.location));
  }
  return jsonText({{"steps", std::move(steps)}}, {"steps"});
}

}  // namespace fabula::cli
