#include <fmt/core.h>

#include <algorithm>

#include "cli/console/output.hpp"
#include "cli/import/code.hpp"
#include "cli/import/draft.hpp"
#include "cli/import/effects.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli::gauss {
namespace {

using Sort = Glossary::Sort;

class ScriptWriter {
 public:
  explicit ScriptWriter(Draft& draft) : draft_(draft), glossary_(draft.glossary) {
    for (const Node& script : draft["scripts"].items()) {
      for (const Node& trigger : script["scriptTriggerers"].items()) {
        const Node parameters = trigger["params"];
        if (trigger["type"].text() == "user-trigger" && parameters.at(2).flag())
          withTwo_.insert(parameters.at(0).text());
      }
    }
    for (const Node& dialog : draft["dialogs"].items()) {
      for (const Node& menu : dialog["subdialogs"].items()) {
        for (const Node& choice : menu.items()) chosen_.insert(choice["script"].text());
      }
    }
  }

  std::string write() {
    for (const Node& room : draft_.rooms) {
      addRoomScript(room, "onEnterScript", "enter");
      addRoomScript(room, "onExitScript", "leave");
    }
    for (const Node& script : draft_["scripts"].items()) addScript(script);
    if (!draft_.walkVerb.empty() && !glossary_.player.empty())
      add(glossary_.invent("walkThere"), {draft_.walkVerb + " *"},
          fmt::format("walkToObj({}, noun1)\n", glossary_.player));
    return std::move(text_);
  }

 private:
  using Triggers = std::vector<std::string>;

  void add(const std::string& name, const Triggers& triggers, const std::string& body) {
    text_ += fmt::format("{}script {}{}{} {}\n", text_.empty() ? "" : "\n", name, triggers.empty() ? "" : " on ",
                         joined(triggers, ", "), block(body));
  }

  /// The editor has no trigger for the start, and enters the first room instead.
  Triggers roomTriggers(std::string_view change, const std::string& room) const {
    Triggers triggers{fmt::format("{} {}", change, room)};
    if (change == "enter" && room == draft_.startRoom) triggers.emplace_back("start");
    return triggers;
  }

  void addRoomScript(const Node& room, std::string_view key, std::string_view change) {
    const std::string script = room[key].text();
    if (script.empty()) return;
    const std::string& name = glossary_.declare(Sort::Room, room["id"].text());
    if (glossary_.find(Sort::Script, script) != nullptr) {
      for (const std::string& trigger : roomTriggers(change, name)) fromRooms_[script].push_back(trigger);
    } else {
      add(glossary_.invent(fmt::format("{}_{}", change, name)), roomTriggers(change, name),
          translateCode(room[key], glossary_));
    }
  }

  const std::string& noun(const Node& id) const {
    return nameOf(glossary_, glossary_.find(Sort::Item, id.text()) != nullptr ? Sort::Item : Sort::Thing, id.text());
  }

  /// `goal` becomes the thing that the player walks to first, if there is one.
  std::string sentence(const Node& parameters, std::string& goal) const {
    const std::string verb = parameters.at(0).text();
    if (verb == "Mouse hover" || verb == "Walk on")
      throw Untranslatable{fmt::format("no trigger stands for {}", quoted(verb))};
    const std::string& first = noun(parameters.at(1));
    if (verb == "Mouse click") return "click " + first;
    const std::string second = parameters.at(2).flag() ? noun(parameters.at(3)) : "";
    const std::string& name = nameOf(glossary_, Sort::Verb, verb);
    for (const std::string& each : {first, second}) {
      const auto figure = draft_.figures.find(each);
      if (figure != draft_.figures.end() && figure->second.walkspot && !glossary_.player.empty() &&
          each != glossary_.player)
        goal = each;
    }
    if (const std::string wording = parameters.at(4).text(); !wording.empty())
      parameters.lose(fmt::format("the sentence is worded by its verb, not as {}", quoted(wording)));
    return fmt::format("{} {}{}", name, first,
                       !second.empty()           ? ' ' + second
                       : withTwo_.contains(verb) ? " alone"
                                                 : "");
  }

  Triggers triggersOf(const Node& trigger, std::string& goal) const {
    const std::string type = trigger["type"].text();
    const Node parameters = trigger["params"];
    if (type == "user-trigger") return {sentence(parameters, goal)};
    if (type == "event-trigger") return {"event " + stringLiteral(parameters.at(0).text())};
    if (type == "enter-room-trigger" || type == "exit-room-trigger")
      return roomTriggers(type == "enter-room-trigger" ? "enter" : "leave",
                          nameOf(glossary_, Sort::Room, parameters.at(0).text()));
    if (type != "timer-trigger") throw Untranslatable{fmt::format("no trigger stands for {}", quoted(type))};
    const double period = parameters.at(0).number().value_or(0);
    if (period < 1) throw Untranslatable{"a timer needs a time of 1 ms or more"};
    return {fmt::format("timer {}{}", numberLiteral(period), parameters.at(1).flag() ? " repeat" : "")};
  }

  std::string approach(const std::string& goal) const {
    if (goal.empty()) return "";
    const std::string_view facing = directionNamed(draft_.figures.at(goal).node["faceDir"].text());
    return fmt::format("walkToObj({}, {})\n", glossary_.player, goal) +
           (facing.empty() ? "" : fmt::format("setDirection({})\n", facing));
  }

  /// Triggers that send the player to different things each get a script that walks, and then runs the body.
  void addScript(const Node& script) {
    script.knowOnly("code scriptTriggerers");
    std::map<std::string, Triggers> byGoal;
    if (chosen_.contains(script.key()) || fromRooms_.contains(script.key())) byGoal[""] = fromRooms_[script.key()];
    for (const Node& trigger : script["scriptTriggerers"].items()) {
      try {
        std::string goal;
        for (const std::string& text : triggersOf(trigger, goal)) {
          if (std::ranges::count(byGoal[goal], text) == 0) byGoal[goal].push_back(text);
        }
      } catch (const Untranslatable& problem) {
        trigger.lose(problem.why);
      }
    }
    const std::string& name = glossary_.declare(Sort::Script, script.key());
    const std::string body = translateCode(script["code"], glossary_);
    if (byGoal.size() == 1) return add(name, byGoal.begin()->second, approach(byGoal.begin()->first) + body);
    add(name, byGoal[""], body);
    for (const auto& [goal, triggers] : byGoal) {
      if (!goal.empty())
        add(glossary_.invent(name + '_' + goal), triggers, approach(goal) + fmt::format("run({})\n", name));
    }
  }

  Draft& draft_;
  Glossary& glossary_;
  std::set<std::string> withTwo_;              ///< Verbs.
  std::set<std::string> chosen_;               ///< The scripts that dialogues run.
  std::map<std::string, Triggers> fromRooms_;  ///< By script.
  std::string text_;
};

using Menus = std::map<std::string, std::string>;

std::string optionOf(const Node& choice, const std::string& menu, const Menus& menus, const Glossary& glossary) {
  choice.knowOnly("sentence script quit open hidden showOnce chooseOnce");
  std::string body, next = menu;
  if (const std::string script = choice["script"].text(); !script.empty()) {
    if (const std::string* name = glossary.find(Sort::Script, script)) {
      body = fmt::format("run({})\n", *name);
    } else {
      choice["script"].lose("there is no script " + quoted(script));
    }
  }
  if (const std::string open = choice["open"].text(); menus.contains(open)) {
    next = menus.at(open);
  } else if (!open.empty()) {
    choice["open"].lose("the dialogue has no part " + quoted(open));
  }
  if (!choice["quit"].flag()) body += fmt::format("goto({})\n", next);
  const std::string option = fmt::format(
      "option {}{}{} do {}\n", stringLiteral(choice["sentence"].text()), choice["chooseOnce"].flag() ? " once" : "",
      choice["showOnce"].flag() ? fmt::format(" if (visits({}) = 1)", menu) : "", block(body));
  if (!choice["hidden"].flag()) return option;
  choice.lose("nothing shows this hidden choice, so it is a comment");
  std::string comment = option;
  std::ranges::replace(comment, '\n', ' ');
  return "// " + comment + '\n';
}

}  // namespace

std::string writeScripts(Draft& draft) { return ScriptWriter(draft).write(); }

std::string writeDialogs(Draft& draft) {
  Glossary& glossary = draft.glossary;
  if (glossary.dialog.empty()) return "";
  std::string text = fmt::format(
      "// A script opens a dialogue by setting this and firing its event, and closes it by emptying this.\nvar {} = "
      "\"\"\n",
      glossary.dialog);
  for (const Node& dialog : draft["dialogs"].items()) {
    dialog.knowOnly("id subdialogs currentSubDialog hidden");
    const std::string& name = glossary.declare(Sort::Dialog, dialog.key());
    Menus menus;
    for (const Node& menu : dialog["subdialogs"].items())
      menus[menu.key()] = menu.key() == "root" ? name : glossary.invent(name + '_' + menu.key());
    for (const Node& menu : dialog["subdialogs"].items()) {
      std::string options;
      bool offers = false;
      for (const Node& choice : menu.items()) {
        options += optionOf(choice, menus[menu.key()], menus, glossary);
        offers = offers || !choice["hidden"].flag();
      }
      const std::string body =
          offers ? fmt::format("if ({} = \"{}\") Choose {{\n{}}}\n", glossary.dialog, name, indented(options))
                 : options;
      text += fmt::format("\nscript {}{} {}\n", menus[menu.key()],
                          menu.key() == "root" ? " on event " + stringLiteral(name) : "", block(body));
    }
  }
  return text;
}

}  // namespace fabula::cli::gauss
