#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

namespace llmsim {
namespace {

/// Edits that turn one word into the other. Swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, previous);
    std::swap(previous, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// The names within a few typing errors of `unknown`, or else those that contain it or that it
/// contains.
std::vector<std::string_view> nearest(std::string_view unknown,
                                      std::span<const std::string_view> names) {
  constexpr std::size_t longest_compared = 100;
  const std::string word = folded(unknown.substr(0, longest_compared));
  std::size_t best = std::clamp<std::size_t>(word.size() / 3, 1, 3);
  std::vector<std::string_view> misspelt;
  std::vector<std::string_view> related;
  for (const std::string_view name : names) {
    const std::string candidate = folded(name);
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < best) {
      best = distance;
      misspelt.clear();
    }
    if (distance == best) {
      misspelt.push_back(name);
    }
    if (std::min(word.size(), candidate.size()) >= 3 &&
        (candidate.find(word) != std::string::npos || word.find(candidate) != std::string::npos)) {
      related.push_back(name);
    }
  }
  return misspelt.empty() || (best > 1 && !related.empty()) ? related : misspelt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  const std::size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return result;
}

std::string folded(std::string_view name) {
  std::string result = lower_case(trimmed(name));
  std::erase_if(result, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  return result;
}

std::string valid_utf8(std::string_view bytes) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  if (std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; }))
    return std::string(bytes);
  std::string text;
  for (auto at = bytes.begin(); at != bytes.end();) {
    const auto first = at;
    auto code = Utf8::decode(at, bytes.end());
    if (!boost::locale::utf::is_valid_codepoint(code)) {
      code = static_cast<unsigned char>(*first);
      at = first + 1;
    }
    Utf8::encode(code, std::back_inserter(text));
  }
  return text;
}

std::string one_line(std::string_view text) {
  std::string result = valid_utf8(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, ' ');
  return result;
}

std::string in_quotes(std::string_view text) {
  std::size_t end = 60;
  if (text.size() <= end) {
    return fmt::format("'{}'", one_line(text));
  }
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) {
    --end;  // Never cut inside a UTF-8 character.
  }
  return fmt::format("'{}...'", one_line(text.substr(0, end)));
}

std::string suggestion(std::string_view unknown, std::span<const std::string_view> names) {
  const std::vector<std::string_view> close = nearest(unknown, names);
  if (close.empty()) {
    return fmt::format("choose from {}", fmt::join(names, ", "));
  }
  return fmt::format("did you mean {}?", fmt::join(close, " or "));
}

}  // namespace llmsim
