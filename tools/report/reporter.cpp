#include "tools/report/reporter.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "platform/console.hpp"
#include "platform/open_file.hpp"
#include "platform/scheduling.hpp"
#include "platform/text.hpp"
#include "sim/quantity.hpp"
#include "sim/simulation.hpp"
#include "tools/report/run.hpp"

namespace weft::recording {
namespace {

constexpr std::size_t most_words = 1000;
constexpr std::size_t named_links = 200;
constexpr Time not_ended = -1;

class Output {
 public:
  Output(std::string what, const std::string& path, const char* mode)
      : what_(std::move(what)), path_(path), file_(open_file(path, mode)) {
    check(file_ != nullptr);
  }

  void write(std::string_view bytes) { check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size()); }
  void close() { check(std::fclose(file_.release()) == 0); }

 private:
  void check(bool has_worked) const {
    if (has_worked) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), text("cannot write the ", what_, " to '", path_, '\''));
  }

  std::string what_;
  std::string path_;
  OwnedFile file_;
};

// Leaves the file as it is, in case the job never starts.
void require_writable(const char* what, const std::optional<std::string>& path) {
  if (!path) return;
  std::error_code ignored;
  const bool is_new = !std::filesystem::exists(std::filesystem::symlink_status(to_path(*path), ignored));
  Output(what, *path, "ab").close();
  if (is_new) std::filesystem::remove(to_path(*path), ignored);
}

// `mpiexec --report ./heat 512` lacks the file's name, and must not cost its user the program.
void require_replaceable(const char* what, const std::optional<std::string>& path, const char* ending, char first) {
  std::error_code ignored;
  if (!path || path->ends_with(ending) || !std::filesystem::is_regular_file(to_path(*path), ignored)) return;
  const OwnedFile file = open_file(*path, "rb");
  const int found = file ? std::fgetc(file.get()) : EOF;
  if (found == EOF || found == first) return;
  throw std::invalid_argument(text("--", what, " would overwrite '", *path, "', which is no ", what,
                                   "; give it a file of its own, as in --", what, " run", ending));
}

Request checked(Request request) {
  require_writable("report", request.page);
  require_writable("trace", request.trace);
  const auto in_full = [](const std::string& path) {
    std::error_code ignored;
    const std::filesystem::path absolute = std::filesystem::absolute(to_path(path));
    const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, ignored);
    return resolved.empty() ? absolute : resolved;
  };
  if (request.page && request.trace && in_full(*request.page) == in_full(*request.trace)) {
    throw std::invalid_argument("--report and --trace need a file each");
  }
  require_replaceable("report", request.page, ".html", '<');
  require_replaceable("trace", request.trace, ".json", '{');
  return request;
}

bool write_file(const char* what, const std::optional<std::string>& path, const Run& run,
                void (*writer)(const Run&, const Write&)) try {
  if (!path) return true;
  Output output(what, *path, "wb");
  writer(run, [&](std::string_view bytes) { output.write(bytes); });
  output.close();
  return true;
} catch (const std::system_error& error) {
  report(error.what());
  return false;
}

}  // namespace

Reporter::Reporter(Request request, const SharedSpace& space, int ranks)
    : request_(checked(std::move(request))), journal_(space, ranks, request_.most_events), endings_(ranks, not_ended) {}

// The last words say why the job ended.
void Reporter::note_words(std::string words) {
  if (words_.size() == most_words) {
    words_.pop_back();
    ++words_left_out_;
  }
  words_.push_back(std::move(words));
}

bool Reporter::write(int status, const sim::Simulation* simulation) {
  std::ranges::replace(endings_, not_ended, journal_.real_time());
  const Recording recording = collect(journal_, simulation != nullptr ? std::span<const Time>() : endings_);
  Circumstances circumstances{request_.command, request_.setting, status, words_, {}, {}};
  if (simulation != nullptr) circumstances.links = simulation->link_loads(named_links);
  std::vector<std::string>& notes = circumstances.notes;
  if (const std::optional<Time> limit = recording.sketched_from()) {
    notes.push_back(text("the limit of ", request_.most_events, " events was reached after ",
                         sim::format_time(sim::Time(*limit)), " of ", sim::format_time(sim::Time(recording.duration)),
                         "; the rest is recorded as totals and a coarse timeline (--max-events raises the limit)"));
  }
  if (has_spawned_) notes.emplace_back("spawned jobs are not recorded");
  for (const std::string& note : notes) report(note);
  if (simulation == nullptr && std::ssize(recording.ranks) > usable_cores()) {
    notes.push_back(text("the ", recording.ranks.size(), " ranks outnumbered the cores, ",
                         "so calls and messages include the time that a rank waited for a core"));
  }
  if (words_left_out_ > 0) notes.push_back(text(words_left_out_, " more of mpiexec's messages are left out"));
  const Run run{circumstances, recording};
  const bool has_page = write_file("report", request_.page, run, write_page);
  return write_file("trace", request_.trace, run, write_trace) && has_page;
}

}  // namespace weft::recording
