// Events as bytes and back, for the process that made them: a name is stored as its pointer.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <gclab/core/events/events.hpp>

namespace gclab::bench {

/// What the metrics have gained in the window so far, in the order of their declaration.
struct MetricSample {
  double seconds = 0;
  std::vector<double> values;
};

/// The members that results and traces show, of each struct that cannot be copied as bytes.
template <class Struct>
auto stored_members(Struct& of) {
  using Type = std::remove_const_t<Struct>;
  if constexpr (std::is_same_v<Type, PauseEvent>) {
    return std::tie(of.start_seconds, of.seconds, of.stopping_seconds, of.collections);
  } else if constexpr (std::is_same_v<Type, CollectionEvent>) {
    return std::tie(of.kind, of.cause, of.start_seconds, of.seconds, of.executor_seconds, of.before, of.after,
                    of.promotion_failed, of.interrupted_cycle, of.swept, of.trigger, of.survived, of.promoted,
                    of.steps, of.collection_set, of.tenuring_threshold, of.sizing, of.histogram_before,
                    of.histogram_after, of.workers);
  } else if constexpr (std::is_same_v<Type, ConcurrentPhase>) {
    return std::tie(of.name, of.start_seconds, of.seconds, of.active_seconds, of.cpu_seconds, of.abandoned,
                    of.sizing);
  } else if constexpr (std::is_same_v<Type, WorkerFigures>) {
    return std::tie(of.cpu, of.node, of.objects, of.bytes, of.steals, of.steal_attempts, of.overflow_pushes,
                    of.work_seconds, of.steal_seconds, of.termination_seconds, of.idle_seconds, of.timeline);
  } else if constexpr (std::is_same_v<Type, HeapUsage>) {
    return std::tie(of.spaces, of.regions);
  } else if constexpr (std::is_same_v<Type, SpaceUsage>) {
    return std::tie(of.role, of.range, of.top, of.chunks, of.free_blocks);
  } else if constexpr (std::is_same_v<Type, SizingReport>) {
    return std::tie(of.inputs, of.decisions);
  } else if constexpr (std::is_same_v<Type, MetricSample>) {
    return std::tie(of.seconds, of.values);
  } else if constexpr (std::is_same_v<Type, Histogram>) {
    return std::tie(of.types);
  } else {
    static_assert(std::is_same_v<Type, TypeCount>);
    return std::tie(of.name, of.objects, of.bytes);
  }
}

template <class Value>
void append_bytes(std::string& bytes, const Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(Value));
  } else if constexpr (requires { value.size(); }) {
    append_bytes(bytes, value.size());
    for (const auto& element : value) append_bytes(bytes, element);
  } else if constexpr (requires { value.has_value(); }) {
    append_bytes(bytes, value.has_value());
    if (value) append_bytes(bytes, *value);
  } else {
    std::apply([&](const auto&... members) { (append_bytes(bytes, members), ...); }, stored_members(value));
  }
}

/// Takes it off the front of `bytes`.
template <class Value>
Value take_bytes(std::string_view& bytes) {
  Value value{};
  if constexpr (std::is_trivially_copyable_v<Value>) {
    std::memcpy(&value, bytes.data(), sizeof(Value));
    bytes.remove_prefix(sizeof(Value));
  } else if constexpr (requires { value.size(); }) {
    value.resize(take_bytes<std::size_t>(bytes));
    for (auto& element : value) element = take_bytes<typename Value::value_type>(bytes);
  } else if constexpr (requires { value.has_value(); }) {
    if (take_bytes<bool>(bytes)) value = take_bytes<typename Value::value_type>(bytes);
  } else {
    std::apply([&]<class... Member>(Member&... members) { ((members = take_bytes<Member>(bytes)), ...); },
               stored_members(value));
  }
  return value;
}

}  // namespace gclab::bench
