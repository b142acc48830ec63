#include "sim/fit/tables.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>

#include "platform/text.hpp"
#include "sim/fit/cells.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

using Cells = std::vector<std::string>;

// The runs of letters in a heading or a unit, in lower case.
class Words {
 public:
  explicit Words(std::string_view written) {
    std::string letters(written);
    // "Mb" is bits and "MB" bytes.
    for (const std::string_view bits : {"Mb/", "Gb/"}) {
      if (const std::size_t at = letters.find(bits); at != std::string::npos) letters.insert(at + 2, "it");
    }
    letters = to_lower(letters);
    for (char& letter : letters) {
      // The last byte of either sign for micro, and the only one in Windows' code page.
      if (letter == '\xB5' || letter == '\xBC') letter = 'u';
      if (letter < 'a' || letter > 'z') letter = ' ';
    }
    words_ = split(letters, ' ');
  }

  bool has(std::initializer_list<std::string_view> any) const {
    return std::ranges::find_first_of(words_, any) != words_.end();
  }

  std::optional<double> seconds() const {
    if (has({"us", "usec", "usecs", "microsecond", "microseconds"})) return 1e-6;
    if (has({"ns", "nsec", "nanosecond", "nanoseconds"})) return 1e-9;
    if (has({"ms", "msec", "millisecond", "milliseconds"})) return 1e-3;
    if (has({"s", "sec", "secs", "second", "seconds"})) return 1;
    return std::nullopt;
  }

  std::optional<double> bytes_a_second() const {
    if (has({"mbit", "mbits", "mbps"})) return 1e6 / 8;
    if (has({"gbit", "gbits", "gbps"})) return 1e9 / 8;
    if (!has({"s", "sec", "second"})) return std::nullopt;
    if (has({"kb", "kbytes"})) return 1e3;
    if (has({"mb", "mbytes", "megabytes"})) return 1e6;
    if (has({"gb", "gbytes", "gigabytes"})) return 1e9;
    return bytes();
  }

  // Benchmarks double their sizes, so their K is 1,024.
  std::optional<double> bytes() const {
    if (has({"k", "kb", "kib"})) return 0x1p10;
    if (has({"m", "mb", "mib"})) return 0x1p20;
    if (has({"g", "gb", "gib"})) return 0x1p30;
    if (has({"b", "byte", "bytes"})) return 1;
    return std::nullopt;
  }

 private:
  std::vector<std::string> words_;
};

struct Column {
  std::size_t index = 0;
  double unit = 1;
  double share = 1;
};

struct Layout {
  std::size_t width = 0;
  std::optional<Column> size{};
  std::optional<Column> time{};
  std::optional<Column> rate{};
  bool is_assumed = false;
};

std::optional<Layout> layout_of_header(const Cells& cells) {
  Layout layout{.width = cells.size()};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Words words(cells[i]);
    if (looks_numeric(cells[i])) return std::nullopt;
    if (words.has({"min", "max", "tail", "stddev", "messages"})) continue;
    if (words.bytes_a_second() || words.has({"bandwidth", "bw", "throughput"})) {
      if (!layout.rate) layout.rate = {i, words.bytes_a_second().value_or(1e6)};
    } else if (words.seconds() || words.has({"latency", "time", "rtt"})) {
      const double share = words.has({"round", "roundtrip", "rtt"}) && !words.has({"half"}) ? 0.5 : 1;
      if (!layout.time) layout.time = {i, words.seconds().value_or(1e-6), share};
    } else if (words.bytes() || words.has({"size", "length"})) {
      if (!layout.size) layout.size = {i, words.bytes().value_or(1)};
    }
  }
  return layout.size && (layout.time || layout.rate) ? std::optional(layout) : std::nullopt;
}

// IMB's four columns have the repetitions second.
Layout layout_without_header(std::size_t width) {
  if (width != 2 && width != 4) {
    throw std::invalid_argument(text("a table of ", width, " columns needs a header, such as 'bytes,microseconds'"));
  }
  return {.width = width, .size = Column{}, .time = Column{width / 2, 1e-6}, .is_assumed = true};
}

// Whether a line of text is a benchmark's title, and if so whether that sends one way between two ranks.
std::optional<bool> is_usable_benchmark(std::string_view title) {
  const std::string lower = to_lower(title);
  const Words words(title);
  if (lower.starts_with("benchmarking ")) return words.has({"pingpong", "pingpongspecificsource", "pingponganysource"});
  if (!lower.starts_with("osu") && !lower.starts_with("benchmark:")) return std::nullopt;
  return !words.has({"allreduce", "reduce",     "bcast",    "broadcast", "alltoall", "alltoallv", "all",
                     "allgather", "allgatherv", "gather",   "gatherv",   "scatter",  "scatterv",  "barrier",
                     "bi",        "bibw",       "multiple", "mbw",       "put",      "get",       "accumulate"});
}

struct Line {
  int number = 0;
  bool is_comment = false;
  std::string_view words;
  Cells cells;
};

std::vector<Line> lines_of(std::string_view content) {
  std::vector<Line> lines;
  for (int number = 1; !content.empty(); ++number) {
    const std::string_view whole = content.substr(0, content.find_first_of("\r\n"));
    content.remove_prefix(whole.size());
    content.remove_prefix(content.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, content.size()));
    std::string_view words = trim(whole);
    // mpiexec -l and --tag-output put the rank first.
    if (words.starts_with('[') && words.find(']') != std::string_view::npos) {
      words.remove_prefix(words.find(']') + 1);
      if (words.starts_with("<stdout>:")) words.remove_prefix(words.find(':') + 1);
      words = trim(words);
    }
    const bool is_comment = words.starts_with('#') || words.starts_with("\"#");
    if (is_comment) words = trim(words.substr(words.find('#') + 1));
    Cells cells = cells_of(words);
    if (!cells.empty()) lines.push_back({number, is_comment, words, std::move(cells)});
  }
  return lines;
}

class TableReader {
 public:
  TableReader(std::string_view source, std::string_view content) : source_(source), lines_(lines_of(content)) {
    for (const Line& line : lines_) {
      if (line.is_comment || !looks_numeric(line.cells.front()) || line.cells.size() < 2) continue;
      for (const std::string& cell : line.cells) {
        if (!decimal_mark_) decimal_mark_ = decimal_mark_of(cell);
      }
    }
  }

  void read_into(Measurements::Samples& latency, Measurements::Samples& bandwidth) {
    for (const Line& line : lines_) {
      try {
        read(line);
      } catch (const std::invalid_argument& cause) {
        throw std::runtime_error(text(source_, ':', line.number, ": ", cause.what()));
      }
    }
    if (rows_.empty()) {
      throw std::runtime_error(text(source_, skipped_.empty() ? ": there is no table here" : skipped_,
                                    "; give the output of osu_latency, osu_bw or IMB PingPong, or rows of "
                                    "bytes,microseconds"));
    }
    check_is_no_bandwidth();
    // Beside a time, a rate is usually that same figure again.
    const bool has_own_rates = std::ranges::any_of(rows_, [](const Row& row) {
      return row.bytes >= 64 && row.seconds * row.rate > 1.5 * static_cast<double>(row.bytes);
    });
    for (const Row& row : rows_) {
      if (row.seconds != 0) latency[row.bytes].push_back(row.seconds);
      if (row.rate != 0 && row.bytes != 0 && (row.seconds == 0 || has_own_rates))
        bandwidth[row.bytes].push_back(row.rate);
    }
  }

 private:
  struct Row {
    std::uint64_t bytes = 0;
    double seconds = 0;
    double rate = 0;
    bool is_assumed = false;
  };

  void read(const Line& line) {
    if (const std::optional<bool> is_usable = is_usable_benchmark(line.words)) {
      is_skipping_ = !*is_usable;
      if (is_skipping_)
        skipped_ = text(':', line.number, ": this benchmark is no ping-pong or stream between two ranks");
    } else if (is_skipping_) {
      return;
    } else if (const std::optional<Layout> header = layout_of_header(line.cells)) {
      layout_ = header;
    } else if (!line.is_comment) {
      read_row(line.cells);
    }
  }

  // Whatever else a job prints may lie between the rows.
  void read_row(const Cells& cells) {
    const bool are_numbers = std::ranges::all_of(cells, looks_numeric);
    if (!layout_ && are_numbers && cells.size() > 1) layout_ = layout_without_header(cells.size());
    if (!layout_) return;
    const Layout& layout = *layout_;
    const Column size = layout.size.value_or(Column{});
    const std::size_t needed = std::max(size.index, layout.time.value_or(layout.rate.value_or(size)).index) + 1;
    if (cells.size() < needed || cells.size() > layout.width) {
      if (!are_numbers) return;
      throw std::invalid_argument(text("the table has ", layout.width, " columns, but this row has ", cells.size()));
    }
    if (std::ranges::none_of(cells, looks_numeric)) return;

    Row row{.bytes = size_in(cells[size.index], size), .is_assumed = layout.is_assumed};
    if (layout.time) {
      const std::string& cell = cells[layout.time->index];
      row.seconds = value_in(cell, *layout.time, &Words::seconds, decimal_mark_);
      if (row.seconds < 1e-9 || row.seconds > 3600) refuse(cell, "is not a time from 1 ns to an hour");
    }
    if (layout.rate && layout.rate->index < cells.size()) {
      const std::string& cell = cells[layout.rate->index];
      row.rate = value_in(cell, *layout.rate, &Words::bytes_a_second, decimal_mark_);
      if (row.rate > 1e15) refuse(cell, "is beyond any network");
    }
    rows_.push_back(row);
  }

  // Sizes are whole, so a mark before three digits is for thousands.
  std::uint64_t size_in(const std::string& cell, const Column& column) const {
    const bool has_points = column.unit == 1 && cell.find('.') != std::string::npos && decimal_mark_ == ',';
    const double bytes = value_in(cell, column, &Words::bytes, has_points ? ',' : '.');
    if (bytes > 0x1p30 || std::abs(bytes - std::round(bytes)) > 0.01)
      refuse(cell, "is not a whole size of up to 1 GiB");
    return std::llround(bytes);
  }

  static double value_in(const std::string& cell, const Column& column, std::optional<double> (Words::*unit_of)() const,
                         std::optional<char> decimal_mark) {
    const CellNumber number = number_in(cell, decimal_mark);
    const std::optional<double> unit = number.unit.empty() ? column.unit : (Words(number.unit).*unit_of)();
    if (!unit) refuse(cell, "has an unknown unit");
    return number.value * *unit * column.share;
  }

  [[noreturn]] static void refuse(std::string_view cell, std::string_view cause) {
    throw std::invalid_argument(text('\'', cell, "' ", cause));
  }

  // No latency grows in step with the size from the first few bytes on.
  void check_is_no_bandwidth() const {
    const auto figure = [&](std::uint64_t bytes) {
      const auto row = std::ranges::find(rows_, bytes, &Row::bytes);
      return row == rows_.end() || !row->is_assumed ? NAN : row->seconds;
    };
    if (figure(32) > 4 * figure(4)) {
      throw std::runtime_error(text(source_,
                                    ": these figures grow like bandwidths; add a header that says what they "
                                    "are, such as 'bytes,MB/s'"));
    }
  }

  std::string_view source_;
  std::vector<Line> lines_;
  std::optional<char> decimal_mark_;
  std::optional<Layout> layout_;
  bool is_skipping_ = false;
  std::string skipped_;  // the place and the cause
  std::vector<Row> rows_;
};

}  // namespace

void Measurements::read(std::string_view source, std::string_view content) {
  TableReader(source, content).read_into(latency_, bandwidth_);
}

Series Measurements::medians(const Samples& samples) {
  Series series;
  for (auto [bytes, figures] : samples) {
    std::ranges::sort(figures);
    series[bytes] = (figures[figures.size() / 2] + figures[(figures.size() - 1) / 2]) / 2;
  }
  return series;
}

}  // namespace weft::sim
