#include "tools/mpiexec/doctor.hpp"

#include <algorithm>
#include <asio/post.hpp>
#include <cstdlib>
#include <set>

#include "bootstrap/settings.hpp"
#include "devices/tcp/greeting.hpp"
#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "tools/mpiexec/branches.hpp"
#include "tools/mpiexec/examiner.hpp"
#include "tools/mpiexec/plan.hpp"

namespace weft::launch {
namespace {

using Kind = Frame::Kind;

struct Patient {
  Host host;
  std::string fault = {};
  std::string address = {};  // the rest are known once it listens
  std::string format = {};
  int cores = 0;
  std::set<int> unprobed = {};

  bool is_well() const { return fault.empty() && !address.empty(); }
};

class Doctor {
 public:
  explicit Doctor(const Options& options) : options_(options) {
    const Placement placement(options);
    for (int node = 0; node < std::ssize(placement.nodes()); ++node) {
      if (placement.nodes()[node].size() != 0) patients_[node].host = placement.nodes()[node].host;
    }
    if (patients_.contains(0)) patients_[0].host.name = host_name();
  }

  int run() {
    for (const auto& [node, patient] : patients_) {
      if (node == 0) {
        ask_to_listen(node);
      } else {
        branches_.reach(node, login_for(patient.host, setting_in(options_, Setting::ssh)),
                        count_set_in(options_, Setting::host_timeout));
      }
    }
    await([](const Patient& patient) { return !patient.address.empty(); });
    probe_all_pairs();
    await([](const Patient& patient) { return patient.unprobed.empty(); });
    const bool is_sound = write_findings();
    branches_.dismiss_all({.kind = Kind::leave});
    while (!branches_.are_all_gone()) io_.run_one();
    return is_sound ? 0 : status::failed;
  }

 private:
  template <class IsDone>
  void await(IsDone is_done) {
    const auto is_settled = [&](const auto& entry) { return !entry.second.fault.empty() || is_done(entry.second); };
    while (!std::ranges::all_of(patients_, is_settled)) io_.run_one();
  }

  void send(const Frame& frame) { frame.node == 0 ? examiner_.serve(frame) : branches_.send(frame); }

  void ask_to_listen(int node) {
    const std::string& own = patients_[node].host.interfaces;
    Fields fields;
    fields.add(secret_).add(own.empty() ? setting_in(options_, Setting::interfaces) : own);
    send({.kind = Kind::listen,
          .node = node,
          .number = node,
          .body = fields.add(setting_in(options_, Setting::ports)).body()});
  }

  void probe_all_pairs() {
    for (auto& [from, caller] : patients_) {
      for (const auto& [to, listener] : patients_) {
        if (from == to || !caller.is_well() || !listener.is_well()) continue;
        caller.unprobed.insert(to);
        send({.kind = Kind::probe, .node = from, .number = to, .body = listener.address});
      }
    }
  }

  void on_frame(const Frame& frame) {
    Patient& patient = patients_.at(frame.node);
    Fields fields(frame.body);
    if (frame.kind == Kind::ready) return ask_to_listen(frame.node);
    if (frame.kind == Kind::lost && patient.fault.empty()) patient.fault = frame.body;
    if (frame.kind == Kind::listen) patient.fault = fields.take();
    if (frame.kind == Kind::listen && patient.fault.empty()) {
      patient.address = fields.take();
      patient.format = fields.take();
      patient.cores = fields.take_number();
    }
    if (frame.kind == Kind::probe && patient.unprobed.erase(frame.number) != 0) {
      if (const std::string fault = fields.take(); !fault.empty()) broken_ways_[{frame.node, frame.number}] = fault;
    }
  }

  // Says whether a job would run.
  bool write_findings() const {
    std::string lines;
    std::size_t faults = broken_ways_.size();
    const Patient* first_well = nullptr;
    for (const auto& [node, patient] : patients_) {
      std::string fault = patient.fault;
      if (fault.empty() && first_well == nullptr) first_well = &patient;
      if (fault.empty() && patient.format != first_well->format) {
        fault = control::unlike_formats("it", patient.format, first_well->host.name, first_well->format);
      }
      faults += fault.empty() ? 0 : 1;
      lines +=
          text(patient.host.name, ": ", fault.empty() ? "works; " + facts_of(patient) : "CANNOT WORK: " + fault, '\n');
    }
    for (const auto& [pair, fault] : broken_ways_) {
      lines += text(patients_.at(pair.first).host.name, " CANNOT REACH ", patients_.at(pair.second).host.name, ": ",
                    fault, '\n');
    }
    if (!broken_ways_.empty()) lines += "Behind a firewall, open a range of ports and name it with --ports.\n";
    if (faults == 0 && patients_.size() > 1) lines += "Every host reaches every other.\n";
    return !write_all(Stream::out, encode_for(Stream::out, lines)) && faults == 0;
  }

  static std::string facts_of(const Patient& patient) {
    std::string facts = text(patient.cores, patient.cores == 1 ? " core" : " cores", "; listens on");
    for (const std::string& host : tcp::Address::parse(patient.address).hosts) facts += text(' ', host);
    return facts;
  }

  const Options& options_;
  const std::string secret_ = random_digits(64);
  std::map<int, Patient> patients_;  // by node
  std::map<std::pair<int, int>, std::string> broken_ways_;
  asio::io_context io_;
  Children children_{io_, static_cast<int>(options_.apps.front().hosts.size()),
                     [](const Ending& ending) { std::_Exit(ending.status); }};
  Branches branches_{io_, children_, [this](const Frame& frame) { on_frame(frame); }};
  Examiner examiner_{io_, [this](const Frame& frame) { on_frame(frame); }};
};

}  // namespace

int run_doctor(const Options& options) { return Doctor(options).run(); }

}  // namespace weft::launch
