#include "ashlar/runtime/signals.hpp"

#include <atomic>
#include <csignal>

namespace ashlar::detail {
namespace {

// Any thread may run the handler.
std::atomic<bool> stop_signal_arrived = false;
static_assert(std::atomic<bool>::is_always_lock_free);

void mask_stop_signal(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

void hold_stop_signal() { mask_stop_signal(SIG_BLOCK); }

void catch_stop_signal() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_signal_arrived = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, nullptr);
  mask_stop_signal(SIG_UNBLOCK);
}

bool stop_signalled() { return stop_signal_arrived; }

}  // namespace ashlar::detail
