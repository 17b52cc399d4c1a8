#include "cli/dap/wishes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/rpc/json.hpp"
#include "compiler/system/paths.hpp"

namespace fabula::cli {
namespace {

/// Before a function breakpoint's name: it is an event's, though the game names no such event in a literal.
constexpr std::string_view kAnyEvent = "event ";

/// Groups that no file is named like.
constexpr const char *kNames = "\nnames", *kWatches = "\nwatches";

Breakpoint wishFor(Breakpoint::Kind kind, std::string subject, const Json& written) {
  return {.kind = kind,
          .subject = std::move(subject),
          .condition = textIn(written, "condition"),
          .passes = textIn(written, "hitCondition"),
          .message = textIn(written, "logMessage")};
}

}  // namespace

void Wishes::place(Wish& wish) {
  wish.refusal = whyNot_;
  wish.file = kNone;
  if (session_ == nullptr) return;
  Breakpoints& breakpoints = session_->breakpoints();
  Breakpoint wanted = wish.breakpoint;
  wanted.number = wish.number;
  Variables::Frame frame;
  try {
    if (wanted.kind == Breakpoint::Kind::Line) {
      wish.file = breakpoints.findFile(wanted.subject);
      const ModuleFile& file = session_->module().files[wish.file];
      std::error_code ignored;
      if (!file.library && !places_.isOnDisk(file) && os::isAbsolute(wanted.subject) &&
          std::filesystem::exists(wanted.subject, ignored)) {
        throw DebugError(fmt::format("'{}' has changed since the module was built", file.path));
      }
    } else if (wanted.kind == Breakpoint::Kind::Watch) {
      if (const auto known = watched_.find(wanted.subject); known != watched_.end()) {
        wanted.subject = known->second.expression;
        frame = known->second.frame;
      }
    } else if (wanted.subject.starts_with(kAnyEvent)) {
      wanted.subject.erase(0, kAnyEvent.size());
    } else {
      wanted.kind = breakpoints.kindOf(wanted.subject);
    }
    wish.line = breakpoints.add(std::move(wanted), frame ? &*frame : nullptr).line;
  } catch (const DebugError& error) {
    wish.refusal = error.what();
  }
}

Json Wishes::describe(const Wish& wish) {
  Json made{{"id", wish.number}, {"verified", wish.refusal.empty()}};
  if (!wish.refusal.empty()) {
    made["message"] = wish.refusal;
  } else if (wish.file != kNone) {
    made.update(places_.placeOf(session_->module(), {wish.file, wish.line, 0}));
  }
  return made;
}

Json Wishes::placeIn(Session* session, std::string whyNot) {
  session_ = session;
  whyNot_ = std::move(whyNot);
  // Their frames were another module's.
  std::erase_if(watched_, [](const auto& known) { return known.second.frame.has_value(); });
  Json all = Json::array();
  for (auto& [group, wishes] : groups_) {
    for (Wish& wish : wishes) {
      if (session_ != nullptr) session_->breakpoints().remove(wish.number);
      place(wish);
      all.push_back(describe(wish));
    }
  }
  return all;
}

// One that is asked for again is left as it is, with its count of passes.
Json Wishes::replace(const std::string& group, const std::vector<Breakpoint>& wanted) {
  std::vector<Wish> old = std::exchange(groups_[group], {});
  Json placed = Json::array();
  for (const Breakpoint& each : wanted) {
    const auto same = std::ranges::find(old, each, &Wish::breakpoint);
    Wish wish{each};
    if (same != old.end() && same->refusal.empty()) {
      wish = std::move(*same);
      old.erase(same);
    } else {
      wish.number = ++lastNumber_;
      place(wish);
    }
    placed.push_back(describe(groups_[group].emplace_back(std::move(wish))));
  }
  for (const Wish& gone : old) {
    if (session_ != nullptr) session_->breakpoints().remove(gone.number);
  }
  return {{"breakpoints", std::move(placed)}};
}

Json Wishes::setLines(const Json& arguments) {
  const std::string file = places_.fileOf(arguments.at("source"));
  std::vector<Breakpoint> wanted;
  for (const Json& each : memberOf(arguments, "breakpoints"))
    wanted.emplace_back(wishFor(Breakpoint::Kind::Line, file, each)).line = places_.lineOf(countIn(each, "line"));
  return replace(file, wanted);
}

Json Wishes::setNames(const Json& arguments) {
  std::vector<Breakpoint> wanted;
  for (const Json& each : arguments.at("breakpoints"))
    wanted.push_back(wishFor(Breakpoint::Kind::Event, textIn(each, "name"), each));
  return replace(kNames, wanted);
}

Json Wishes::setWatches(const Json& arguments) {
  std::vector<Breakpoint> wanted;
  for (const Json& each : arguments.at("breakpoints"))
    wanted.push_back(wishFor(Breakpoint::Kind::Watch, textIn(each, "dataId"), each));
  return replace(kWatches, wanted);
}

bool Wishes::isByName(u32 number) { return std::ranges::count(groups_[kNames], number, &Wish::number) > 0; }

std::string Wishes::idOfWatch(Session& session, const std::string& expression, const Variables::Frame& frame) {
  const bool outside = expression.starts_with(kOutside);
  const Breakpoint trial = session.breakpoints().add(
      {.kind = Breakpoint::Kind::Watch, .subject = expression.substr(outside ? kOutside.size() : 0), .number = kNone},
      frame && !outside ? &*frame : nullptr);
  const bool framed = session.breakpoints().isFramed(trial.number);
  session.breakpoints().remove(trial.number);
  if (!framed) return trial.subject;
  const std::string id = fmt::format("{} in {} #{}", trial.subject, frame->routine, frame->frame);
  watched_[id] = {trial.subject, frame};
  return id;
}

}  // namespace fabula::cli
