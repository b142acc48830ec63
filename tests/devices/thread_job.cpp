#include "tests/devices/thread_job.hpp"

#include <stdexcept>

#include "platform/environment.hpp"
#include "platform/scheduling.hpp"

namespace weft {

class ThreadJob::Member final : public Bootstrap {
 public:
  Member(ThreadJob& all, const Job& job) : all_(all), job_(job) {}

  const Job& job() const override { return job_; }
  const SharedSpace& node_memory() override { return all_.space_; }
  Secret secret() override { return ThreadJob::secret; }

  void put(std::string_view key, std::string_view value) override {
    const std::scoped_lock lock(all_.mutex_);
    all_.values_[{job_.rank, std::string(key)}] = value;
    all_.changed_.notify_all();
  }

  std::string get(int rank, std::string_view key) override {
    const std::pair entry(rank, std::string(key));
    std::unique_lock lock(all_.mutex_);
    all_.changed_.wait(lock, [&] { return all_.values_.contains(entry); });
    return all_.values_[entry];
  }

  void fence() override {
    std::unique_lock lock(all_.mutex_);
    const std::size_t size = all_.members_.size();
    const std::size_t complete_at = (all_.fence_arrivals_++ / size + 1) * size;
    all_.changed_.notify_all();
    all_.changed_.wait(lock, [&] { return all_.fence_arrivals_ >= complete_at; });
  }

  void finalize() override {}
  [[noreturn]] void abort(int /*status*/, std::string_view reason) override {
    throw std::runtime_error(std::string(reason));
  }

 private:
  ThreadJob& all_;
  Job job_;
};

ThreadJob::ThreadJob(DeviceKind device, int size) {
  Job job{.id = id, .size = size, .cores = usable_cores(), .launcher_process = process_id(), .device = device};
  for (; job.rank < size; ++job.rank) members_.push_back(std::make_unique<Member>(*this, job));
}

}  // namespace weft
