#pragma once

#include <stdexcept>
#include <string>
#include <variant>

namespace llmsim {

/// Input that cannot be used. The one-line message names the file or flag, the field and what is
/// allowed.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Why a well-formed question has no answer.
struct Infeasible {
  std::string system;  ///< The system on which nothing worked.
  std::string limit;   ///< What binds: `memory`, or a keyword such as `gpus` or `max_ttft`.
  std::string reason;  ///< The figures that show it.
  std::string fix;     ///< The nearest change that gives an answer.
};

/// An answer, or the reason that there is none.
template <typename Answer>
using Outcome = std::variant<Answer, Infeasible>;

}  // namespace llmsim
