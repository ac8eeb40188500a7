// Hands a heap's events to its sinks.
#pragma once

#include <mutex>
#include <vector>

#include <gclab/core/events/events.hpp>

namespace gclab::detail {

class EventStream {
 public:
  void subscribe(EventSink& sink) {
    const std::scoped_lock lock{mutex_};
    sinks_.push_back(&sink);
  }
  void unsubscribe(EventSink& sink) {
    const std::scoped_lock lock{mutex_};
    std::erase(sinks_, &sink);
  }

  /// A sink that throws ends the process: unwinding would leave the pause's allocation without a header.
  template <class Parameter, class Event>
  void emit(void (EventSink::*handler)(Parameter), const Event& event) noexcept {
    const std::scoped_lock lock{mutex_};
    for (EventSink* sink : sinks_) (sink->*handler)(event);
  }

 private:
  std::mutex mutex_;
  std::vector<EventSink*> sinks_;
};

}  // namespace gclab::detail
