#include "services/common/server/event_loop.h"

// clang-format off: Boost 1.74 uses <utility> without including it.
#include <utility>
// clang-format on

#include <sodium.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <map>
#include <thread>

#include "absl/random/random.h"
#include "services/common/uptime.h"

namespace yearworm {
struct EventLoop::State {
  // One alarm serves all the timers, which are many and mostly cancelled.
  void SetAlarm() {
    if (timers.empty() || timers.begin()->first.first >= alarm_time) return;
    alarm_time = timers.begin()->first.first;
    alarm.expires_after(absl::ToChronoNanoseconds(alarm_time - yearworm::Uptime()));
    alarm.async_wait([this](boost::system::error_code replaced) {
      if (!replaced) RunTimers();
    });
  }

  void RunTimers() {
    // In the past, so that the timers that these set do not each set the alarm.
    alarm_time = -absl::InfiniteDuration();
    for (const absl::Duration now = yearworm::Uptime();
         !timers.empty() && timers.begin()->first.first <= now;) {
      timers.extract(timers.begin()).mapped()();
    }
    alarm_time = absl::InfiniteDuration();
    SetAlarm();
  }

  boost::asio::io_context io{1};
  boost::asio::steady_timer alarm{io};
  absl::Duration alarm_time = absl::InfiniteDuration();
  std::map<Timer, Task> timers;
  uint64_t timers_made = 0;
  absl::BitGen random;
  std::thread thread;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() { Stop(); }

void EventLoop::Start() {
  state_->io.get_executor().on_work_started();
  state_->thread = std::thread([this] { state_->io.run(); });
}

void EventLoop::Stop() {
  state_->io.stop();
  if (state_->thread.joinable()) state_->thread.join();
}

void EventLoop::Await(const Task& task) {
  const auto done = std::make_shared<std::promise<void>>();
  Post([&task, done] {
    task();
    done->set_value();
  });
  done->get_future().wait();
}

absl::Duration EventLoop::Uptime() const { return yearworm::Uptime(); }

void EventLoop::Post(Task task) { boost::asio::post(state_->io, std::move(task)); }

EventLoop::Timer EventLoop::After(absl::Duration delay, Task task) {
  const Timer timer(Uptime() + delay, ++state_->timers_made);
  state_->timers.emplace(timer, std::move(task));
  state_->SetAlarm();
  return timer;
}

void EventLoop::Cancel(const Timer& timer) { state_->timers.erase(timer); }

std::string EventLoop::RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

uint64_t EventLoop::RandomNumber() { return state_->random(); }

boost::asio::io_context& EventLoop::io() { return state_->io; }

}  // namespace yearworm
