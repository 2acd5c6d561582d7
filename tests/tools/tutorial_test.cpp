// The tools say what docs/tutorial.md shows them saying.
#include "support/workspace.hpp"
#include "tools/lines.hpp"

#include <gmock/gmock.h>

namespace {

using spoke::test::workspace;
using testing::HasSubstr;
using testing::Not;

/// The rest of the tutorial's first line that has `start`.
std::string shown(const std::string& start) {
  const std::string text = spoke::test::read_file(SPOKE_TUTORIAL);
  return lines_of(text.substr(text.find(start))).at(0);
}

TEST(Tutorial, TheCheckerFindsTheRaceUntilItIsFixed) {
  const workspace here;
  EXPECT_THAT(here.run("spoke check -- '" SPOKE_EXAMPLES "/count_cells'").output,
              testing::AllOf(HasSubstr(shown("spoke check: data race")), HasSubstr(shown("count_cells.cpp:")),
                             HasSubstr(shown("Make both"))));
  EXPECT_TRUE(here.run("spoke check -- '" SPOKE_EXAMPLES "/count_cells' atomic").succeeded);
}

TEST(Tutorial, TheProfilerFindsTheStrideUntilItIsGone) {
  const workspace here;
  const std::string profile = "SPOKE_DEVICE=cpu spoke profile -- '" SPOKE_EXAMPLES "/layout'";
  const std::string advice = shown("neighbouring work-items");
  EXPECT_THAT(here.run(profile).output, HasSubstr(advice));
  EXPECT_THAT(here.run(profile + " arrays").output, Not(HasSubstr(advice)));
}

}  // namespace
