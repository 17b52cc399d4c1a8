#include "cli/report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

using Verdict = TestResult::Verdict;

std::string testCase(std::string_view suite, const TestResult& result) {
  const std::string head = fmt::format(R"(    <testcase name="{0}" classname="{1}" file="{0}" time="{2:.3f}")",
                                       xmlEscaped(result.path), xmlEscaped(suite), result.seconds);
  if (result.verdict == Verdict::Passed) return head + "/>\n";
  return fmt::format("{0}>\n      <{1} message=\"{2}\" type=\"{1}\">{3}</{1}>\n    </testcase>\n", head,
                     result.verdict == Verdict::Failed ? "failure" : "error", xmlEscaped(result.message),
                     xmlEscaped(result.details));
}

}  // namespace

std::string renderJunit(std::string_view suite, std::span<const TestResult> results) {
  std::string cases;
  double seconds = 0;
  for (const TestResult& result : results) {
    cases += testCase(suite, result);
    seconds += result.seconds;
  }
  const std::string totals =
      fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")", xmlEscaped(suite), results.size(),
                  std::ranges::count(results, Verdict::Failed, &TestResult::verdict),
                  std::ranges::count(results, Verdict::Broken, &TestResult::verdict), seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"0\">\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, cases);
}

}  // namespace fabula::cli
