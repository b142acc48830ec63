#include "sim/event_log.hpp"

#include <cerrno>
#include <system_error>

#include "platform/text.hpp"

namespace weft::sim {

void EventLog::create(const std::string& path) { EventLog(path, "wb").write("picoseconds,event,rank,source,bytes\n"); }

EventLog::EventLog(const std::string& path, const char* mode) : path_(path), file_(open_file(path, mode)) {
  if (!file_) fail();
}

void EventLog::note_arrival(Time time, const Packet& packet) const {
  write(text(time.count(), ",arrival,", packet.destination, ',', packet.source, ',', packet.size, '\n'));
}

void EventLog::note_end(Time time, int rank) const { write(text(time.count(), ",end,", rank, ",,\n")); }

// The next line may come from another process.
void EventLog::write(const std::string& line) const {
  if (std::fputs(line.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) fail();
}

void EventLog::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), text("cannot write the event log '", path_, '\''));
}

}  // namespace weft::sim
