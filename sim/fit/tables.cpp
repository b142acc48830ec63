#include "sim/fit/tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>

#include "platform/letter_case.hpp"
#include "platform/text.hpp"
#include "sim/fit/cells.hpp"
#include "sim/fit/words.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

using Texts = std::vector<std::string>;

struct Column {
  std::size_t index = 0;
  std::optional<double> unit = 1;  // none if the heading's is unknown
  double share = 1;
  std::string heading{};
};

struct Layout {
  std::size_t width = 0;
  std::size_t indent = 0;  // the unnamed columns on the left
  std::size_t span = 0;    // the header's fields, if a row of as many lines up with them
  std::optional<Column> size{};
  std::optional<Column> time{};
  std::optional<Column> rate{};
  bool is_assumed = false;
};

std::size_t indent_of(const Cells& cells) {
  return std::ranges::find_if_not(cells.fields, &std::string::empty) - cells.fields.begin();
}

// Whether the fields from `indent` on start with the texts.
bool has_no_gap(const Cells& cells, std::size_t indent) {
  return indent + cells.texts.size() <= cells.fields.size() &&
         std::equal(cells.texts.begin(), cells.texts.end(), cells.fields.begin() + static_cast<std::ptrdiff_t>(indent));
}

std::optional<Layout> layout_of_header(const Cells& header, bool is_first) {
  const Texts& cells = header.texts;
  Layout layout{.width = cells.size(), .indent = indent_of(header)};
  if (has_no_gap(header, layout.indent)) layout.span = header.fields.size();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Words words(cells[i]);
    if (looks_numeric(cells[i])) return std::nullopt;
    if (words.has({"min", "max", "tail", "stddev", "messages"})) continue;
    const auto take = [&](std::optional<Column>& column, std::optional<double> unit, double usual, double share = 1) {
      if (!unit && words.has_no_unit()) unit = usual;
      if (!column || (unit && !column->unit)) column = {i, unit, share, cells[i]};
    };
    if (words.bytes_a_second() || words.has({"bandwidth", "bw", "throughput"})) {
      take(layout.rate, words.bytes_a_second(), 1e6);
    } else if ((words.seconds() && !words.is_rate()) || words.has({"latency", "time", "rtt"})) {
      take(layout.time, words.seconds(), 1e-6,
           words.has({"round", "roundtrip", "rtt"}) && !words.has({"half"}) ? 0.5 : 1);
    } else if (words.bytes() || words.has({"size", "length"})) {
      take(layout.size, words.bytes(), 1);
    }
  }
  if (!layout.size) return std::nullopt;
  if (layout.time || layout.rate) return layout;
  // Rows under "bytes,cycles" must not pass for rows without a header.
  if (cells.size() != 2 || layout.size->index != 0 || (!is_first && !layout.size->unit)) return std::nullopt;
  layout.time = {1, std::nullopt, 1, cells[1]};
  return layout;
}

// IMB's four columns have the repetitions second.
Layout layout_without_header(std::size_t width, bool is_bandwidth) {
  if (width != 2 && (width != 4 || is_bandwidth)) {
    throw std::invalid_argument(text("a table of ", width, " columns needs a header, such as 'bytes,microseconds'"));
  }
  if (is_bandwidth) return {.width = width, .size = Column{}, .rate = Column{1, 1e6}};
  return {.width = width, .size = Column{}, .time = Column{width / 2, 1e-6}, .is_assumed = true};
}

// The cells under the header's, if the row has as many fields and all that it holds fits there.
std::optional<Texts> lined_up(const Cells& row, const Layout& layout) {
  if (row.fields.size() != layout.span) return std::nullopt;
  Texts cells(row.fields.begin() + static_cast<std::ptrdiff_t>(layout.indent), row.fields.end());
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells.size() <= layout.width ? std::optional(cells) : std::nullopt;
}

// Such as "real 3.20" or "Job 4711".
bool is_labelled_figure(std::string_view line) {
  const std::string lower = lower_case(line);
  return lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz") >= 2 &&
         lower.find_first_of(",;|") == std::string::npos && !Words(line).has({"nan", "inf"});
}

// mpiexec -l and --tag-output, and srun -l, put the rank first.
std::string_view without_rank(std::string_view line) {
  std::string_view words = trim(line);
  if (words.starts_with('[') && words.find(']') != std::string_view::npos) {
    words.remove_prefix(words.find(']') + 1);
    if (words.starts_with("<stdout>:")) words.remove_prefix(words.find(':') + 1);
    return words;
  }
  const std::size_t colon = words.find(':');
  const bool is_label = colon != 0 && colon != std::string_view::npos &&
                        colon == words.find_first_not_of("0123456789") && trim(words.substr(colon + 1, 1)).empty();
  return is_label ? words.substr(colon + 1) : line;
}

// Whether a line of text is a benchmark's title, and if so whether that sends one way between two ranks.
std::optional<bool> is_usable_benchmark(std::string_view title) {
  const std::string lower = lower_case(title);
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
    const std::string_view printed = without_rank(whole);
    std::string_view words = trim(printed);
    const bool is_comment = words.starts_with('#') || words.starts_with("\"#");
    if (is_comment) words = trim(words.substr(words.find('#') + 1));
    Cells cells = cells_of(is_comment ? words : printed);
    if (!cells.texts.empty()) lines.push_back({number, is_comment, words, std::move(cells)});
  }
  return lines;
}

class TableReader {
 public:
  TableReader(std::string_view source, std::string_view content) : source_(source), lines_(lines_of(content)) {
    for (const Line& line : lines_) {
      if (line.is_comment || !looks_numeric(line.cells.texts.front()) || line.cells.texts.size() < 2) continue;
      for (const std::string& cell : line.cells.texts) {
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
      follow_title(Words(line.words));
    } else if (is_skipping_) {
      return;
    } else if (const std::optional<Layout> header = layout_of_header(line.cells, !layout_)) {
      start_table(header);
    } else if (!line.is_comment) {
      read_row(line);
    }
  }

  void start_table(const std::optional<Layout>& layout) {
    layout_ = layout;
    lone_number_ = nullptr;
    last_size_.reset();
  }

  // The rows of another benchmark are not those of the header above, even if they have none of their own.
  void follow_title(const Words& title) {
    is_bandwidth_ = title.has({"bandwidth", "bw"});
    if (last_size_ && (is_bandwidth_ || title.has({"latency", "pingpong"}))) start_table(std::nullopt);
  }

  // After a table it is an exit status or the like, unless it could be the next size.
  void read_lone_number(const Line& line) {
    const double number = parse_number(line.words).value_or(0);
    const auto last = static_cast<double>(last_size_.value_or(0));
    const bool is_size = number > last && number <= 0x1p30 && number == std::round(number);
    if (is_size && (number <= 2 * last || std::has_single_bit(static_cast<std::uint64_t>(number)))) {
      refuse(line.words, "could be a row that has lost its figure");
    }
    lone_number_ = &line;
  }

  // Whatever else a job prints may lie between the rows.
  void read_row(const Line& line) {
    const Texts& texts = line.cells.texts;
    const bool are_numbers = std::ranges::all_of(texts, looks_numeric);
    if (!layout_ && are_numbers && texts.size() > 1) layout_ = layout_without_header(texts.size(), is_bandwidth_);
    if (!layout_ || std::ranges::none_of(texts, looks_numeric)) return;
    if (texts.size() == 1 && parse_number(line.words)) {
      read_lone_number(line);
      return;
    }
    const Layout& layout = *layout_;
    const std::optional<Texts> placed = lined_up(line.cells, layout);
    const Texts cells = placed.value_or(texts);
    const Column size = layout.size.value_or(Column{});
    const std::size_t needed = std::max(size.index, layout.time.value_or(layout.rate.value_or(size)).index) + 1;
    const bool may_be_shifted = !placed && cells.size() < layout.width && !has_no_gap(line.cells, 0);
    if (cells.size() < needed || cells.size() > layout.width || may_be_shifted) {
      if (!are_numbers) return;
      throw std::invalid_argument(text("the table has ", layout.width, " columns, but this row has ", cells.size()));
    }
    if (!looks_numeric(cells[size.index]) && is_labelled_figure(line.words)) return;
    if (lone_number_ != nullptr) {
      refuse(lone_number_->words, text("stands alone within the table, on line ", lone_number_->number));
    }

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
    last_size_ = row.bytes;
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
    if (cell.empty()) throw std::invalid_argument("a cell of this row is empty");
    const CellNumber number = number_in(cell, decimal_mark);
    const std::optional<double> unit = number.unit.empty() ? column.unit : (Words(number.unit).*unit_of)();
    if (!unit && number.unit.empty()) refuse(column.heading, "has an unknown unit; use one such as bytes, us or MB/s");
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
  std::optional<std::uint64_t> last_size_;  // in this table
  const Line* lone_number_ = nullptr;       // since this table's last row
  bool is_bandwidth_ = false;               // by the title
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
