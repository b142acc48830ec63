// Error codes. A code that a call returns carries its class, and names a text that says what exactly was wrong.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

class ErrorCodes {
 public:
  // A code of `error_class` for `message`. The texts of the most recent codes are kept.
  int record(int error_class, std::string message);

  // Both give nothing for a number that is no error code.
  std::optional<int> class_of(int code) const;
  std::optional<std::string> message_of(int code) const;

  // The program's own classes and codes, which are numbered from MPI_ERR_LASTCODE + 1 on.
  int add_class();
  int add_code(int error_class);
  void add_string(int code, std::string_view string);
  void remove_class(int error_class);
  void remove_code(int code);
  void remove_string(int code);
  int last_used() const;

 private:
  struct Added {
    int error_class = 0;
    std::optional<std::string> string;
  };

  Added& added(int code);
  void remove(int code);

  struct Recorded {
    int code = 0;
    std::string message;
  };

  std::vector<Recorded> recent_;
  int recorded_ = 0;
  std::map<int, Added> added_;
};

}  // namespace weft
