#include "cli/report/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/report/annotations.hpp"

namespace fabula::cli {
namespace {

using explore::Problem;
using explore::Report;

constexpr std::string_view kInconclusive = "inconclusive";

struct RuleInfo {
  std::string_view id, summary, help;
};

/// In the order of Problem::Kind, and then that of a gap.
constexpr std::array<RuleInfo, 5> kRules = {{
    {"dead-end", "From a position that the player can reach, no ending can be reached",
     "Replay the play with 'fabula debug'. Refuse its last move, or give the player a way back."},
    {"ending-unreachable", "No play reaches an ending",
     "See with 'fabula chart' how far a player can get, and what the ending still needs."},
    {"never-violated", "A never condition can hold", "Replay the play with 'fabula debug' to see what makes it hold."},
    {"runtime-error", "A play fails", "Replay the play with 'fabula debug', which stops at the error."},
    {kInconclusive, "Something that could matter wasn't searched",
     "Change what the message names, or give the search more time or memory."},
}};

bool isPlaced(const Module& module, Location location) { return location.file < module.files.size(); }

std::string_view verdictName(const Report& report) {
  constexpr std::array<std::string_view, 3> kNames = {"ok", "failed", kInconclusive};
  return kNames[static_cast<u8>(report.verdict())];
}

/// Up to the line's end, where the source is there.
Region regionOf(const Module& module, Location location) {
  if (!isPlaced(module, location)) return {};
  const auto end = static_cast<u32>(countCodePoints(sourceLine(module, location)) + 1);
  return {module.files[location.file].path,
          {location.line, location.column},
          {location.line, std::max(end, location.column)}};
}

/// Code scanning drops a result that has no place, so one about the whole game stands at the start of its first file.
Location placedSomewhere(const Module& module, Location location) {
  if (isPlaced(module, location)) return location;
  const auto first = std::ranges::find(module.files, false, &ModuleFile::library);
  return {static_cast<u32>(first - module.files.begin()), 1, 1};
}

std::string withPlay(const Problem& problem) {
  return problem.play.empty() ? problem.message : problem.message + "\nplay: " + joined(problem.play, "; ");
}

std::string positionsOf(const Report& report) {
  constexpr double kLargestSpelt = 1e15;
  if (report.positions >= kLargestSpelt) return fmt::format("{:.1e} positions", report.positions);
  std::string text = counted(static_cast<std::size_t>(report.positions), "position");
  for (std::size_t at = text.find(' '); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

/// What the count of positions doesn't tell apart.
std::string asideOf(const Report& report) {
  std::vector<std::string> aside(report.exact ? 0 : 1, "timing");
  for (const std::string& name : report.ignored) aside.push_back('`' + name + '`');
  std::string text;
  for (std::size_t at = 0; at < aside.size(); ++at)
    text += (at > 0 && at + 1 == aside.size() ? " and " : ", ") + aside[at];
  return text.empty() ? text : text + " aside";
}

std::string playLines(const explore::Play& play) {
  constexpr std::size_t kMostShown = 40, kLastShown = 10;
  const std::size_t skipped = play.size() > kMostShown ? play.size() - kLastShown : 0;
  std::string text = skipped > 0 ? fmt::format("    ({} earlier commands: --write saves them all)\n", skipped) : "";
  for (std::size_t at = skipped; at < play.size(); ++at) text += "    " + play[at] + '\n';
  return text;
}

/// They mostly have one cause.
std::string problemsOfALine(const Module& module, std::span<const Problem> problems, const Output& output) {
  constexpr std::size_t kMostShown = 3;
  std::string text;
  for (const Problem& problem : problems.first(std::min(problems.size(), kMostShown))) {
    text += fmt::format("{}{} {} [{}]\n{}", placePrefix(module, problem.location), output.paint("error:", Style::Red),
                        problem.message, nameOf(problem.kind), excerpt(module, problem.location));
    if (!problem.play.empty()) text += "  It happens after:\n" + playLines(problem.play);
  }
  for (std::size_t at = kMostShown; at < problems.size(); ++at)
    text += fmt::format("{}`{}`", at == kMostShown ? "  At the same line also: " : ", ", problems[at].name);
  return problems.size() > kMostShown ? text + '\n' : text;
}

}  // namespace

std::string placePrefix(const Module& module, Location location) {
  return isPlaced(module, location) ? describe(module, location) + ": " : "";
}

std::string gapsAsText(const Module& module, const std::vector<Report::Gap>& gaps, const Output& output) {
  std::string text;
  for (const Report::Gap& gap : gaps) {
    text += fmt::format("{}{} {}\n{}", placePrefix(module, gap.location), output.paint("not proved:", Style::Yellow),
                        gap.message, excerpt(module, gap.location));
  }
  return text;
}

std::string verdictAsText(const Module& module, const Report& report, const Output& output) {
  std::string text;
  for (const Report::Walkthrough& walkthrough : report.walkthroughs) {
    text += fmt::format("The ending `{}` is reached {}\n{}", module.conditions[walkthrough.ending].name,
                        walkthrough.play.empty() ? "at the start." : "by:", playLines(walkthrough.play));
  }
  for (auto first = report.problems.begin(); first != report.problems.end();) {
    const auto end = std::find_if(first, report.problems.end(), [&](const Problem& one) {
      return one.kind != first->kind || one.location.file != first->location.file ||
             one.location.line != first->location.line;
    });
    text += problemsOfALine(module, {first, end}, output);
    first = end;
  }
  text += gapsAsText(module, report.gaps, output);
  const std::string positions = positionsOf(report) + asideOf(report);
  switch (report.verdict()) {
    case Report::Verdict::Ok:
      return text + fmt::format("{}: the player can't get stuck, and no play fails ({})\n",
                                output.paint("ok", Style::Green), positions);
    case Report::Verdict::Failed:
      return text + fmt::format("{}: {}{} ({})\n", output.paint("failed", Style::Red),
                                counted(report.problems.size(), "problem"), report.gaps.empty() ? "" : " so far",
                                positions);
    default:
      return text + fmt::format("{}: no problem so far ({})\n", output.paint(kInconclusive, Style::Yellow), positions);
  }
}

std::string verdictAsJson(const Module& module, const Report& report) {
  Json json{{"verdict", verdictName(report)}, {"states", std::min(report.positions, 1e300)}};
  json.update({{"walkthroughs", Json::object()}, {"problems", Json::array()}});
  for (const Report::Walkthrough& one : report.walkthroughs)
    json["walkthroughs"][module.conditions[one.ending].name] = one.play;
  for (const Problem& one : report.problems) {
    const Json problem{{"kind", nameOf(one.kind)}, {"name", one.name}, {"message", one.message}, {"play", one.play}};
    json["problems"].push_back(located(problem, module, one.location));
  }
  for (const Report::Gap& gap : report.gaps)
    json["reasons"].push_back(located({{"message", gap.message}}, module, gap.location));
  return jsonText(json);
}

std::string verdictAsSarif(const Module& module, const Report& report) {
  Json rules, results = Json::array();
  for (const RuleInfo& rule : kRules)
    rules.push_back({{"id", rule.id},
                     {"shortDescription", sarifText(rule.summary)},
                     {"fullDescription", sarifText(rule.summary)},
                     {"help", sarifText(rule.help)}});
  const auto add = [&](std::size_t rule, std::string_view level, const std::string& message, Location at) {
    results.push_back(
        sarifResult(kRules[rule].id, rule, level, message, regionOf(module, placedSomewhere(module, at))));
  };
  for (const Problem& problem : report.problems)
    add(static_cast<u8>(problem.kind), "error", withPlay(problem), problem.location);
  for (const Report::Gap& gap : report.gaps) add(kRules.size() - 1, "warning", gap.message, gap.location);
  return sarifLog(std::move(rules), std::move(results));
}

std::string verdictAsGithub(const Module& module, const Report& report) {
  std::string text;
  for (const Problem& problem : report.problems) {
    text += githubAnnotation("error", regionOf(module, problem.location), nameOf(problem.kind), withPlay(problem));
  }
  for (const Report::Gap& gap : report.gaps)
    text += githubAnnotation("warning", regionOf(module, gap.location), kInconclusive, gap.message);
  return text;
}

}  // namespace fabula::cli
