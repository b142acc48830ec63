// The JSON library, as the page and the trace use it.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace weft::recording {

using Json = nlohmann::json;

// A program's names and paths need not be UTF-8.
inline std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace weft::recording
