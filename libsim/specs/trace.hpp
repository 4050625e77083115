#pragma once

#include <cstddef>
#include <vector>

#include "llmsim/trace.hpp"

namespace llmsim {

/// The most requests in one trace.
inline constexpr int max_requests = 50'000'000;

/// Throws InputError.
void check(const Trace& trace);

/// The positions of the requests, by arrival. Those that arrive together keep their order.
[[nodiscard]] std::vector<std::size_t> arrival_order(const Trace& trace);

/// The trace, then copies that share no prefix with it, until there are at least `requests`. It
/// must have a rate.
[[nodiscard]] Trace repeated(const Trace& trace, std::size_t requests);

}  // namespace llmsim
