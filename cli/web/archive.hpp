#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fabula::cli {

std::string gzipped(std::string_view bytes);
/// A zip file of these bytes by their paths. The same files give the same bytes.
std::string zipped(const std::map<std::string, std::string>& files);

}  // namespace fabula::cli
