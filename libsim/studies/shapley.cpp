#include "studies/shapley.hpp"

#include <bit>
#include <cstddef>

namespace llmsim {

std::vector<double> shapley_values(std::span<const std::optional<double>> values) {
  const std::size_t everyone = values.size() - 1;
  const auto count = [](std::size_t coalition) {
    return static_cast<std::size_t>(std::popcount(coalition));
  };
  const std::size_t players = count(everyone);
  std::vector<double> factorial(players + 1, 1);
  for (std::size_t i = 1; i <= players; ++i)
    factorial[i] = factorial[i - 1] * static_cast<double>(i);

  std::vector<double> gains(players);
  // For those who join a start, the orders in which they can do so with no value on the way.
  std::vector<double> routes(values.size());
  for (std::size_t start = 0; start < everyone; ++start) {
    const std::optional<double> before = values[start];
    if (!before) continue;
    const std::size_t outside = everyone & ~start;
    routes[0] = 1;
    // This visits the subsets of `outside` in rising order, so each comes after its own subsets.
    for (std::size_t joined = outside & (0 - outside); joined != 0;
         joined = (joined - outside) & outside) {
      double orders = 0;
      for (std::size_t rest = joined; rest != 0; rest &= rest - 1)
        orders += routes[joined ^ (rest & (0 - rest))];
      const std::optional<double> after = values[start | joined];
      routes[joined] = after ? 0 : orders;
      if (!after || orders == 0) continue;

      const double chance = factorial[count(start)] * orders * factorial[count(outside ^ joined)] /
                            factorial[players];
      const double each = chance * (*after - *before) / static_cast<double>(count(joined));
      for (std::size_t rest = joined; rest != 0; rest &= rest - 1)
        gains[static_cast<std::size_t>(std::countr_zero(rest))] += each;
    }
  }
  return gains;
}

}  // namespace llmsim
