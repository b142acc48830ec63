// Error codes. A code that a call returns carries its class, and names a text that says what exactly was wrong.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft {

class ErrorCodes {
 public:
  // A code of `error_class` for `message`. The texts of the most recent codes are kept.
  int record(int error_class, std::string message);

  // Both give nothing for a number that is no error code.
  std::optional<int> class_of(int code) const;
  std::optional<std::string> message_of(int code) const;

 private:
  struct Recorded {
    int code = 0;
    std::string message;
  };

  std::vector<Recorded> recent_;
  int recorded_ = 0;
};

}  // namespace weft
