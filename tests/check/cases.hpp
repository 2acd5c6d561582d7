// A program of named cases, of which the command line picks one.
#pragma once

#include <map>
#include <string>

inline std::map<std::string, void (*)()>& cases() {
  static std::map<std::string, void (*)()> all;
  return all;
}

/// Each line that a report must name ends in a comment with `BUG` and the name of its case.
#define CASE(name)                                                       \
  static void name();                                                    \
  static const bool name##_listed = cases().emplace(#name, name).second; \
  static void name()
