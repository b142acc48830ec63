#include "tools/mpiexec/branches.hpp"

#include <algorithm>
#include <asio/post.hpp>

#include "platform/console.hpp"
#include "tools/mpiexec/local_streams.hpp"

namespace weft::launch {
namespace {

using std::chrono::seconds;

constexpr seconds time_to_log_in{20};
constexpr seconds time_to_type{120};
constexpr seconds time_for_last_words{1};
constexpr std::size_t longest_complaint = 2048;

void keep_end_of(std::string& kept, std::string_view more) {
  kept += more;
  kept.erase(0, kept.size() - std::min(kept.size(), longest_complaint));
}

std::string on_one_line(std::string lines) {
  std::ranges::replace(lines, '\r', '\n');
  std::string line;
  for (const std::string& each : split(lines, '\n')) line += text(line.empty() ? "" : " | ", each);
  return line;
}

}  // namespace

class Branches::Branch {
 public:
  Branch(Branches& all, int node) : all_(all), node_(node), timer_(all.io_) {}

  void log_in(const Login& login, int patience) {
    login_ = login;
    patience_ = patience;
    const seconds limit = std::max(seconds(patience), is_terminal(Stream::err) ? time_to_type : time_to_log_in);
    after(limit, [this, limit] {
      if (!trunk_ || !trunk_->has_opened()) cut(text(helper_name_, " got no answer in ", limit.count(), " seconds"));
    });
    must_ask_for_shell(login_) ? ask_for_shell() : start_agent();
  }

  void adopt(std::shared_ptr<Trunk> trunk) {
    trunk_ = std::move(trunk);
    trunk_->hand_over(handlers());
  }

  void send(Frame frame) {
    if (frame.node == node_) frame.node = 0;
    if (trunk_) trunk_->send(frame);
  }

  void dismiss(const Frame& leave) { trunk_ && trunk_->has_opened() ? trunk_->send(leave) : cut("it was not needed"); }

  void cut(const std::string& why) { trunk_ ? trunk_->end(why) : conclude(why); }
  bool is_gone() const { return is_gone_; }

 private:
  void after(seconds delay, std::function<void()> action) {
    timer_.expires_after(delay);
    timer_.async_wait([action = std::move(action)](std::error_code cancelled) {
      if (!cancelled) action();
    });
  }

  Trunk::Handlers handlers() {
    return {[this](Frame frame) { on_frame(std::move(frame)); }, [this](const std::string& why) { on_end(why); }};
  }

  // Says whether it runs.
  bool run_helper(const std::vector<std::string>& words, Children::OnEnding on_ending) {
    helper_name_ = words.front();
    try {
      helpers_.push_back(start_helper(all_.children_, words, std::move(on_ending)));
    } catch (const std::exception& fault) {
      conclude(fault.what());
      return false;
    }
    Conduit& errors = *helpers_.back().streams.err;
    errors.listen([this, &errors](std::string_view bytes) { keep_end_of(complaint_, bytes), errors.read(); }, [] {});
    errors.read();
    return true;
  }

  void ask_for_shell() {
    const auto on_ending = [this](const Ending& /*ending*/) { helpers_.front().streams.out->finish(); };
    if (!run_helper(shell_question(login_), on_ending)) return;
    helpers_.back().streams.in->close();
    Conduit& answer = *helpers_.back().streams.out;
    answer.listen([this, &answer](std::string_view bytes) { keep_end_of(shell_answer_, bytes), answer.read(); },
                  [this] {
                    login_.host.shell = shell_that_answered(shell_answer_);
                    complaint_.clear();
                    if (!is_concluding_) start_agent();
                  });
    answer.read();
  }

  void start_agent() {
    const auto on_ending = [this](const Ending& ending) {
      ending_ = ending;
      helpers_.back().streams.out->finish();
      if (has_closed_) conclude("");
    };
    if (!run_helper(agent_command(login_), on_ending)) return;
    const RankStreams& streams = helpers_.back().streams;
    trunk_ = std::make_shared<Trunk>(all_.io_, streams.out, streams.in, patience_, handlers());
  }

  void on_frame(Frame frame) {
    if (frame.node == 0 || helpers_.empty()) frame.node = node_;
    all_.ways_[frame.node] = this;
    all_.on_frame_(std::move(frame));
  }

  // If ssh has closed the stream, it is about to say why.
  void on_end(const std::string& why) {
    if (!why.empty() || helpers_.empty() || ending_) return conclude(why);
    has_closed_ = true;
    after(time_for_last_words, [this] { conclude(""); });
  }

  void conclude(std::string why) {
    if (std::exchange(is_concluding_, true)) return;
    timer_.cancel();
    if (why.empty() && ending_) why = text(helper_name_, " ended with status ", ending_->status);
    if (why.empty()) why = "it closed the connection";
    for (const Started& helper : helpers_) {
      all_.children_.dismiss(helper.child);
      helper.streams.err->finish();
    }
    // By then the rest of the complaint has been delivered.
    asio::post(all_.io_, [this, why] {
      is_gone_ = true;
      const std::string body = text(why, complaint_.empty() ? "" : ": ", on_one_line(complaint_));
      all_.on_frame_({.kind = Frame::Kind::lost, .node = node_, .number = status::failed, .body = body});
    });
  }

  Branches& all_;
  const int node_;
  asio::steady_timer timer_;
  Login login_;
  int patience_ = 0;
  std::vector<Started> helpers_;  // the one that asked for the shell, if any, and the agent's. A guest has none
  std::string helper_name_;
  std::string shell_answer_;
  std::string complaint_;
  std::optional<Ending> ending_;
  std::shared_ptr<Trunk> trunk_;
  bool has_closed_ = false;
  bool is_concluding_ = false;
  bool is_gone_ = false;
};

Branches::Branches(asio::io_context& io, Children& children, OnFrame on_frame)
    : io_(io), children_(children), on_frame_(std::move(on_frame)) {}

Branches::~Branches() = default;

void Branches::reach(int node, const Login& login, int patience) {
  const auto [entry, is_new] = branches_.try_emplace(node, std::make_unique<Branch>(*this, node));
  if (is_new) entry->second->log_in(login, patience);
}

void Branches::adopt(int node, std::shared_ptr<Trunk> trunk) {
  ways_[node] = (branches_[node] = std::make_unique<Branch>(*this, node)).get();
  ways_[node]->adopt(std::move(trunk));
}

void Branches::send(Frame frame) {
  if (const auto way = ways_.find(frame.node); way != ways_.end()) way->second->send(std::move(frame));
}

void Branches::dismiss_all(const Frame& leave) {
  for (const auto& [node, branch] : branches_) branch->dismiss(leave);
}

void Branches::cut_all(const std::string& why) {
  for (const auto& [node, branch] : branches_) branch->cut(why);
}

bool Branches::are_all_gone() const {
  return std::ranges::all_of(branches_, [](const auto& entry) { return entry.second->is_gone(); });
}

}  // namespace weft::launch
