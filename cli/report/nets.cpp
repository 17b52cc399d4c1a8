#include "cli/report/nets.hpp"

#include <fmt/core.h>

#include <array>

#include "cli/report/json.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

struct Arc {
  std::string from, to;
};

std::vector<Arc> arcsOf(const Net& net, std::size_t number) {
  std::vector<Arc> arcs;
  for (std::size_t index = 0; index < net.transitions.size(); ++index) {
    const Net::Transition& transition = net.transitions[index];
    const std::string id = transitionId(number, index);
    for (const auto* places : {&transition.inputs, &transition.reads}) {
      for (const u32 place : *places) arcs.push_back({placeId(number, place), id});
    }
    for (const auto* places : {&transition.outputs, &transition.reads}) {
      for (const u32 place : *places) arcs.push_back({id, placeId(number, place)});
    }
  }
  return arcs;
}

std::string_view fileOf(const Module& module, Location location) {
  return location.file < module.files.size() ? std::string_view(module.files[location.file].path) : "";
}

std::string_view languageName(Language language) {
  constexpr std::array<std::string_view, 4> kNames = {"adventure", "carl", "scriptarin", "rea"};
  return kNames[static_cast<u8>(language)];
}

Json netAsJson(const Module& module, const Net& net, std::size_t number) {
  const auto withLine = [&](Json node, Location location) {
    node.update({{"file", fileOf(module, location)}, {"line", location.line}});
    return node;
  };
  Json json{{"name", net.name}, {"language", languageName(net.language)}};
  for (const char* list : {"places", "transitions", "arcs"}) json[list] = Json::array();
  for (const Net::Place& one : net.places) {
    const std::string id = placeId(number, json["places"].size());
    json["places"].push_back(withLine({{"id", id}, {"label", one.label}, {"tokens", one.tokens}}, one.location));
  }
  for (const Net::Transition& one : net.transitions) {
    const std::string id = transitionId(number, json["transitions"].size());
    json["transitions"].push_back(withLine({{"id", id}, {"label", one.label}}, one.location));
  }
  for (const Arc& arc : arcsOf(net, number)) json["arcs"].push_back({{"from", arc.from}, {"to", arc.to}});
  return json;
}

std::string pnmlLabels(const Module& module, const std::string& name, Location location) {
  return fmt::format(
      R"(<name><text>{}</text></name><toolspecific tool="fabula" version="1"><source file="{}" line="{}"/></toolspecific>)",
      xmlEscaped(name), xmlEscaped(fileOf(module, location)), location.line);
}

std::string netAsPnml(const Module& module, const Net& net, std::size_t number) {
  std::string text = fmt::format(
      "  <net id=\"n{0}\" type=\"http://www.pnml.org/version-2009/grammar/ptnet\">\n    {1}\n    <page "
      "id=\"n{0}_page\">\n",
      number + 1, pnmlLabels(module, net.name, net.location));
  for (std::size_t index = 0; index < net.places.size(); ++index) {
    const Net::Place& place = net.places[index];
    text += fmt::format(
        "      <place id=\"{}\">{}{}</place>\n", placeId(number, index),
        pnmlLabels(module, place.label, place.location),
        place.tokens == 0 ? "" : fmt::format("<initialMarking><text>{}</text></initialMarking>", place.tokens));
  }
  for (std::size_t index = 0; index < net.transitions.size(); ++index) {
    const Net::Transition& transition = net.transitions[index];
    text += fmt::format("      <transition id=\"{}\">{}</transition>\n", transitionId(number, index),
                        pnmlLabels(module, transition.label, transition.location));
  }
  std::size_t arcs = 0;
  for (const Arc& arc : arcsOf(net, number)) {
    text +=
        fmt::format("      <arc id=\"n{}_a{}\" source=\"{}\" target=\"{}\"/>\n", number + 1, ++arcs, arc.from, arc.to);
  }
  return text + "    </page>\n  </net>\n";
}

}  // namespace

std::string placeId(std::size_t net, std::size_t place) { return fmt::format("n{}_p{}", net + 1, place + 1); }
std::string transitionId(std::size_t net, std::size_t transition) {
  return fmt::format("n{}_t{}", net + 1, transition + 1);
}

std::string netsAsJson(const Module& module, std::span<const Net> nets) {
  Json json{{"nets", Json::array()}};
  for (const Net& net : nets) json["nets"].push_back(netAsJson(module, net, json["nets"].size()));
  return jsonText(json, {"nets", "places", "transitions", "arcs"}, "");
}

std::string netsAsPnml(const Module& module, std::span<const Net> nets) {
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<pnml xmlns=\"http://www.pnml.org/version-2009/grammar/pnml\">\n";
  for (std::size_t index = 0; index < nets.size(); ++index) text += netAsPnml(module, nets[index], index);
  // The grammar asks for at least one net.
  if (nets.empty()) text += netAsPnml(module, {.name = "empty"}, 0);
  return text + "</pnml>\n";
}

}  // namespace fabula::cli
