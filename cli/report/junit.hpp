#pragma once

#include <span>
#include <string>

namespace fabula::cli {

struct TestResult {
  /// Failed is a refusal or a failed expectation; Broken is a compile or runtime error.
  enum class Verdict { Passed, Failed, Broken };

  std::string path;
  Verdict verdict = Verdict::Passed;
  std::string message;  ///< One line.
  std::string details;
  double seconds = 0;
};

std::string renderJunit(std::string_view suite, std::span<const TestResult> results);

}  // namespace fabula::cli
