// The report as tables of text, which the terminal and the page both show.
#pragma once

#include "report/overview.hpp"

namespace spoke::tools::report {

struct row {
  std::vector<std::string> cells;
  /// It ends the row, and may be of any width.
  std::string label;
  /// In a tree, how far the label is indented.
  std::size_t depth = 0;
  /// Goes below the label.
  std::string remark = {};
};

struct table {
  std::string title;
  row heads;
  std::vector<row> rows = {};
};

/// Without those that would be empty.
std::vector<table> tables_of(const overview& sums);

/// Such as "31% of bandwidth", or "-".
std::string share_text(const total& kernel);

}  // namespace spoke::tools::report
