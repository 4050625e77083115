#include "base/month.hpp"
#include "catch.hpp"
#include "specs_scratch.hpp"

namespace llmsim {
namespace {

TEST_CASE("a month reads the same in each usual spelling of a date") {
  const std::string text =
      GENERATE("2025-03", " 2025/3 ", "2025-03-15T10:00:00Z", "20250315-1200", "15/03/2025",
               "3/15/2025 9:30", "03/03/2025", "15.03.2025", "03/2025", "2 Mar 2025",
               "March 2, 2025", "MAR 2025", "Mar-25", "02-Mar-25", "2025 March", "Mar2025", "Mar25",
               "15Mar25", "15Mar2025", "202503151200", "2025. 3. 15.", "Mar 2, 25");
  CAPTURE(text);
  CHECK(to_string(parse_month(text, "date")) == "2025-03");
}

TEST_CASE("September may have four letters") {
  CHECK(to_string(parse_month("3 Sept. 2025", "date")) == "2025-09");
}

TEST_CASE("a date that does not show its month is refused") {
  CHECK_THAT(test::refusal([] { return parse_month("02/03/2025", "date"); }),
             ContainsSubstring("its day or its month first; write 2025-03 or 2025-02"));
  const std::string text = GENERATE("", "2025", "2025-13", "45945", "25-Oct", "25/10/15",
                                    "13/13/2025", "soon 2025", "459451", "Mar 5", "Mar 15 12:00",
                                    "Mar25x", "2025-03-45", "2025-035", "03/20255", "1999-03");
  CAPTURE(text);
  CHECK_THAT(test::refusal([&] { return parse_month(text, "date"); }),
             ContainsSubstring("date: must be a month"));
}

}  // namespace
}  // namespace llmsim
