#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "cli/console/graphviz.hpp"
#include "cli/console/output.hpp"
#include "cli/report/nets.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

using Kind = Net::Transition::Kind;

constexpr std::size_t kLineWidth = 30;
constexpr std::size_t kMostLines = 4;
constexpr std::size_t kLongestTooltip = 400;

struct Colours {
  std::string_view fill, line;
};

Colours coloursOf(Kind kind) {
  switch (kind) {
    case Kind::Trigger: return {"#d5efd8", "#3b8a4a"};
    case Kind::Action:
    case Kind::Wait: return {"#dbe9fb", "#3f74b5"};
    case Kind::Guard: return {"#fdf0c8", "#b98a12"};
    case Kind::Option: return {"#ecdff7", "#8558ad"};
    case Kind::Interrupt:
    case Kind::Cancel: return {"#fbe0dc", "#c0564a"};
    case Kind::Fork:
    case Kind::Join: return {"#e9ebee", "#4a5260"};
    default: return {"#ffffff", "#4a5260"};
  }
}

std::string folded(std::string_view text) {
  if (const std::size_t end = text.find('\n'); end != std::string_view::npos) {
    return folded(text.substr(0, end)) + '\n' + folded(text.substr(end + 1));
  }
  std::string lines;
  for (std::size_t count = 1;; ++count) {
    // A word or two more is better than a line of its own.
    if (countCodePoints(text.substr(0, 8 * kLineWidth)) <= kLineWidth + 6) return lines.append(text);
    if (count == kMostLines) return lines + clipped(text, "…", kLineWidth);
    const std::size_t full = codePointOffset(text, kLineWidth);
    const std::size_t space = text.rfind(' ', full);
    const bool between = space != std::string_view::npos && space > full / 3;
    lines.append(text.substr(0, between ? space : full)) += '\n';
    text.remove_prefix(between ? space + 1 : full);
  }
}

/// A switch that most of a class's states share is drawn once, without its input, and says where it applies.
Net withSharedSwitches(Net net) {
  constexpr std::size_t kFewestShared = 3, kMostExceptions = 2;
  std::map<std::tuple<Location, std::string, std::vector<u32>>, std::vector<Net::Transition*>> alike;
  for (Net::Transition& each : net.transitions) {
    if (!each.inputs.empty()) alike[{each.location, each.label, each.outputs}].push_back(&each);
  }
  for (const auto& [key, shared] : alike) {
    if (shared.size() < kFewestShared || shared.size() + kMostExceptions < net.places.size()) continue;
    std::vector<bool> applies(net.places.size());
    for (Net::Transition* each : shared) {
      applies[each->inputs.front()] = true;
      each->detail = each != shared.front();
    }
    std::string others;
    for (std::size_t place = 0; place < applies.size(); ++place) {
      if (!applies[place]) others += (others.empty() ? " but " : " and ") + net.places[place].label;
    }
    shared.front()->caption += "\nin any state" + others;
    shared.front()->inputs.clear();
  }
  return net;
}

class Picture {
 public:
  Picture(const Module& module, const Net& net, std::size_t number, bool details, std::string& text)
      : module_(module), net_(net), number_(number), details_(details), text_(text), contents_(net.groups.size() + 1) {}

  void draw() {
    for (std::size_t index = 0; index < net_.places.size(); ++index) {
      if (shows(net_.places[index])) contentsOf(net_.places[index].group) += place(index);
    }
    for (std::size_t index = 0; index < net_.transitions.size(); ++index) {
      if (shows(net_.transitions[index])) contentsOf(net_.transitions[index].group) += transition(index);
    }
    for (std::size_t group = net_.groups.size(); group-- > 0;) closeGroup(group);
    text_ += fmt::format(
        "subgraph cluster_n{} {{\nlabel={}; fontsize=16; fontname=\"Helvetica-Bold\"; fontcolor=\"#22262e\"; "
        "style=\"rounded,filled\"; fillcolor=\"#fafaf7\"; color=\"#d0d0c8\"; margin=14; tooltip={};\n{}",
        number_ + 1, dotString(clipped(net_.name, "…", 2 * kLineWidth)), dotString(describe(module_, net_.location)),
        contentsOf(kNone));
    // Their arcs run every which way, and need the room.
    if (net_.language == Language::Scriptarin || net_.language == Language::Rea) text_ += "edge [minlen=2];\n";
    for (std::size_t index = 0; index < net_.transitions.size(); ++index) {
      if (shows(net_.transitions[index])) drawArcs(index);
    }
    text_ += "}\n";
  }

 private:
  bool shows(const Net::Node& node) const { return details_ || !node.detail; }
  std::string& contentsOf(u32 group) { return group == kNone ? contents_.back() : contents_[group]; }

  std::string tooltip(const Net::Node& node) const {
    return dotString(describe(module_, node.location) + '\n' + clipped(node.label, "…", kLongestTooltip));
  }

  void closeGroup(std::size_t group) {
    if (contents_[group].empty()) return;
    contentsOf(net_.groups[group].parent) += fmt::format(
        "subgraph cluster_n{}_g{} {{\nlabel={}; fontsize=12; fontcolor=\"#5b6472\"; fillcolor=\"#5b64720f\"; "
        "color=\"#b4bac4\"; margin=10;\n{}}}\n",
        number_ + 1, group + 1, dotString(clipped(net_.groups[group].label, "…", kLineWidth)), contents_[group]);
    contents_[group] = {};
  }

  std::string place(std::size_t index) const {
    const Net::Place& each = net_.places[index];
    std::string label = folded(each.caption);
    const std::string tokens = each.tokens == 0 ? "" : each.tokens == 1 ? "●" : fmt::format("● × {}", each.tokens);
    label += (label.empty() || tokens.empty() ? "" : "\n") + tokens;
    const std::string_view look = each.detail     ? R"(shape=ellipse, fontsize=9, color="#a0a6b0", fontcolor="#6b7280")"
                                  : label.empty() ? "shape=circle, width=0.2, fixedsize=true"
                                                  : "shape=ellipse, width=0.7, height=0.5, penwidth=1.6";
    return fmt::format("{} [label={}, {}, tooltip={}];\n", placeId(number_, index), dotString(label), look,
                       tooltip(each));
  }

  std::string transition(std::size_t index) const {
    const Net::Transition& each = net_.transitions[index];
    const Colours colours = coloursOf(each.kind);
    const std::string_view shape = each.caption.empty() ? "width=0.7, height=0.07, fixedsize=true, " : "";
    return fmt::format("{} [label={}, shape=box, {}fillcolor=\"{}\", color=\"{}\", tooltip={}];\n",
                       transitionId(number_, index), dotString(folded(each.caption)), shape,
                       each.caption.empty() ? colours.line : colours.fill, colours.line, tooltip(each));
  }

  /// To the script's start, or a loop's. The statements' places come in the order of the code.
  bool leadsBack(const Net::Transition& transition, u32 place) const {
    if (place == net_.armed) return true;
    if (net_.statements.empty() || place < net_.statements.front().second) return false;
    return !transition.inputs.empty() && place < transition.inputs.back();
  }

  void drawArcs(std::size_t index) {
    const Net::Transition& each = net_.transitions[index];
    const std::string id = transitionId(number_, index);
    const auto holds = [](const std::vector<u32>& places, u32 place) {
      return std::ranges::binary_search(places, place);
    };
    for (const u32 place : each.inputs) {
      if (!shows(net_.places[place])) continue;
      text_ += fmt::format("{} -> {}{};\n", placeId(number_, place), id,
                           holds(each.outputs, place)  ? " [dir=both]"
                           : each.kind == Kind::Option ? " [minlen=3]"
                                                       : "");
    }
    for (const u32 place : each.reads) {
      if (!shows(net_.places[place])) continue;
      text_ += fmt::format("{} -> {} [style=dashed, arrowhead=empty];\n", placeId(number_, place), id);
    }
    for (const u32 place : each.outputs) {
      if (!shows(net_.places[place]) || holds(each.inputs, place)) continue;
      // A way back is drawn from its end, so that it doesn't pull the picture out of shape.
      text_ += leadsBack(each, place)
                   ? fmt::format("{} -> {} [dir=back, weight=0, color=\"#b9bec7\"];\n", placeId(number_, place), id)
                   : fmt::format("{} -> {};\n", id, placeId(number_, place));
    }
  }

  const Module& module_;
  const Net& net_;
  std::size_t number_;
  bool details_;
  std::string& text_;
  std::vector<std::string> contents_;  ///< Of each group, then of the net itself.
};

}  // namespace

std::string netsAsDot(const Module& module, std::span<const Net> nets, bool details) {
  // A few nets look best in rows. Many differ too much in size for that, and are fitted together.
  constexpr std::size_t kMostInRows = 16;
  std::string text =
      fmt::format("digraph nets {{\npack=16; packmode={};\n", nets.size() <= kMostInRows ? "array_t" : "cluster");
  text +=
      "graph [fontname=\"Helvetica\", labeljust=l, nodesep=0.25, ranksep=0.22, pad=0.2];\n"
      "node [fontname=\"Helvetica\", fontsize=11, style=filled, fillcolor=\"#ffffff\", color=\"#4a5260\", height=0.28, "
      "margin=\"0.1,0.04\"];\n"
      "edge [color=\"#6b7280\", arrowsize=0.6];\n";
  for (std::size_t index = 0; index < nets.size(); ++index) {
    const bool shares = nets[index].language == Language::Scriptarin && !details;
    Picture(module, shares ? withSharedSwitches(nets[index]) : nets[index], index, details, text).draw();
  }
  return text + "}\n";
}

}  // namespace fabula::cli
