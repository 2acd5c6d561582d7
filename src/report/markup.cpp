#include "report/markup.hpp"

#include <functional>

namespace spoke::tools::report {

std::string escaped(const std::string& label, std::size_t longest) {
  std::string text;
  for (const char letter : label.substr(0, longest))
    text += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
  return label.size() > longest ? text + "&hellip;" : text;
}

std::string colour_of(const std::string& label) {
  return "hsl(" + std::to_string(std::hash<std::string>()(label) % 360) + " 55% 62%)";
}

}  // namespace spoke::tools::report
