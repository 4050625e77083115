#include "base/decode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "llmsim/error.hpp"

namespace llmsim {
namespace {

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned followers = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((0xFF80U >> followers) | (code >> (6 * followers)));
  for (unsigned left = followers; left > 0; --left) {
    text += static_cast<char>(0x80U | ((code >> (6 * (left - 1))) & 0x3FU));
  }
}

std::string from_utf16(std::string_view bytes, std::endian order) {
  const std::size_t high = order == std::endian::big ? 0 : 1;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + high]) * 256U +
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
    } else if ((code & 0xF800U) == 0xD800) {
      code = 0xFFFD;  // Half of a surrogate pair.
    }
    append_utf8(text, code);
  }
  return text;
}

/// As strict as Python, which refuses overlong forms, surrogates and codes beyond U+10FFFF.
bool is_utf8(std::string_view bytes) {
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < bytes.size();) {
    const auto lead = static_cast<unsigned char>(bytes[at++]);
    const auto length = static_cast<unsigned>(std::countl_one(lead));
    if (length == 0) continue;
    if (length == 1 || length > 4 || length - 1 > bytes.size() - at) return false;
    char32_t code = lead & (0x7FU >> length);
    for (const std::size_t end = at + length - 1; at < end; ++at) {
      const auto follower = static_cast<unsigned char>(bytes[at]);
      if (std::countl_one(follower) != 1) return false;
      code = (code << 6U) | (follower & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least_of_length[length] || code > 0x10FFFF || is_surrogate) return false;
  }
  return true;
}

std::string to_utf8(std::string_view bytes) {
  // Without a mark, UTF-16 shows in the zero byte of its first character, which is ASCII.
  const bool has_pair = bytes.size() >= 2;
  if (bytes.starts_with("\xFF\xFE") || (has_pair && bytes[0] != 0 && bytes[1] == 0)) {
    return from_utf16(bytes, std::endian::little);
  }
  if (bytes.starts_with("\xFE\xFF") || (has_pair && bytes[0] == 0 && bytes[1] != 0)) {
    return from_utf16(bytes, std::endian::big);
  }
  return valid_utf8(bytes);
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) {
    return std::string(bytes);
  }
  std::string text;
  for (const char c : bytes) {
    append_utf8(text, static_cast<unsigned char>(c));
  }
  return text;
}

std::string decode_text(std::string_view bytes, const std::string& name) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::string raw = to_utf8(bytes);
  std::string text;
  text.reserve(raw.size());
  for (std::size_t at = raw.starts_with(byte_order_mark) ? 3 : 0; at < raw.size(); ++at) {
    const char c = raw[at];
    if (c == '\r') {
      text += raw[at + 1] == '\n' ? "" : "\n";
    } else if (c == '\xC2' && raw[at + 1] == '\xA0') {
      text += ' ';  // A no-break space, from text pasted out of a web page.
      ++at;
    } else if (static_cast<unsigned char>(c) >= ' ' || c == '\n' || c == '\t') {
      text += c;
    } else {
      throw InputError(fmt::format("{}:{}: holds binary data; expected text in UTF-8 or UTF-16",
                                   name, std::ranges::count(text, '\n') + 1));
    }
  }
  return text;
}

}  // namespace llmsim
