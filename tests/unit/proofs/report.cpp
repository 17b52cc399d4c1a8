#include "report.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "oracle.hpp"
#include "vm/explore/verify.hpp"

namespace fabula::proofs {
namespace {

std::string playOf(const nlohmann::json& lines) {
  std::string play;
  for (const nlohmann::json& line : lines) play += line.get<std::string>() + '\n';
  return play;
}

}  // namespace

Report runVerify(const std::string& source, const std::string& flags) {
  const std::filesystem::path file = std::filesystem::temp_directory_path() / fmt::format("proofs-{}.adv", getpid());
  std::ofstream(file) << source;
  const char* chosen = std::getenv("FABULA_PROGRAM");
  const std::string command = fmt::format("'{}' verify '{}' --format json --max-steps {} {}",
                                          chosen != nullptr ? chosen : FABULA_PROGRAM, file.string(), kMaxSteps, flags);
  Report report;
  FILE* pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("can't run " + command);
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) report.output += static_cast<char>(byte);
  const int status = pclose(pipe);
  report.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  std::filesystem::remove(file);

  const nlohmann::json json = nlohmann::json::parse(report.output, nullptr, false);
  if (!json.is_object()) return report;
  report.complete = !json.contains("reasons");
  report.verdict = json.at("verdict").get<std::string>();
  for (const auto& entry : json.at("walkthroughs").items()) report.walkthroughs[entry.key()] = playOf(entry.value());
  for (const nlohmann::json& problem : json.at("problems")) {
    const nlohmann::json name = problem.value("name", nlohmann::json());
    report.problems.push_back({problem.at("kind").get<std::string>(), name.is_string() ? name.get<std::string>() : "",
                               playOf(problem.value("play", nlohmann::json())),
                               problem.at("message").get<std::string>()});
  }
  return report;
}

Report verifyBySets(const std::shared_ptr<const Game>& game, int effort, const std::string& goal) {
  const explore::Report found = explore::verify(
      game,
      {explore::VerifyOptions::Method::SetsFirst,
       {.proceed = [&](const explore::Progress& now) { return now.overtime || --effort > 0; }, .maxSteps = kMaxSteps},
       nullptr,
       goal.empty() ? explore::Goals() : explore::Goals{goal}});
  Report report{.status = !found.problems.empty() ? 1 : found.gaps.empty() ? 0 : 3};
  report.complete = found.gaps.empty();
  report.verdict = report.status == 1 ? "failed" : report.status == 0 ? "ok" : "inconclusive";
  for (const auto& [ending, play] : found.walkthroughs) {
    const std::string& name = game->module().conditions[ending].name;
    report.output += "# " + name + '\n' + (report.walkthroughs[name] = playOf(play));
  }
  for (const explore::Problem& problem : found.problems) {
    report.problems.push_back({std::string(nameOf(problem.kind)), problem.name, playOf(problem.play), problem.message});
    report.output += problem.message + '\n' + report.problems.back().play;
  }
  return report;
}

}  // namespace fabula::proofs
