// The file that --event-log asks for: a line for each packet as it arrives, and then one for each rank's last clock.
// Whoever has the engine appends to it, so its order is the engine's.
#pragma once

#include <string>

#include "platform/open_file.hpp"
#include "sim/event.hpp"

namespace weft::sim {

class EventLog {
 public:
  // Empties the file and writes its heading. Each of these throws if the file cannot be written.
  static void create(const std::string& path);

  explicit EventLog(const std::string& path) : EventLog(path, "ab") {}

  void note_arrival(Time time, const Packet& packet) const;
  void note_end(Time time, int rank) const;

 private:
  EventLog(const std::string& path, const char* mode);
  void write(const std::string& line) const;
  [[noreturn]] void fail() const;

  std::string path_;
  OwnedFile file_;
};

}  // namespace weft::sim
