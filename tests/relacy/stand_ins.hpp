// Puts gclab's own code on simulated memory, unchanged. The compiler reads this before each model.
//
// Inside namespace gclab, `std::` then finds the atomics and the mutex below before the standard ones. They
// have the same layout, so the library can make the objects around them. What no model has asked to simulate
// acts as plain memory.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <mutex>

namespace gclab::simulation {

/// As a default argument, it is the place in the code under test.
struct Site {
  // Clang 14, and so clang-tidy, has no std::source_location.
  Site(const char* in_function = __builtin_FUNCTION(), const char* in_file = __builtin_FILE(),
       unsigned at_line = __builtin_LINE())
      : function{in_function}, file{in_file}, line{at_line} {}

  const char* function;
  const char* file;
  unsigned line;
};

struct Location {
  void* address;
  std::size_t size;
};

using Bits = std::uint64_t;
using Order = std::memory_order;
enum class Change : std::uint8_t { kExchange, kAdd, kSubtract, kAnd, kOr };

/// From its present value on, for this schedule. Outside one it does nothing.
void simulate(Location location);
/// Each of the locations that it covers is read by itself.
Bits load(Location location, Order order, Site at);
void store(Location location, Bits value, Order order, Site at);
Bits change(Location location, Change how, Bits operand, Order order, Site at);
bool compare_exchange(Location location, Bits& seen, Bits value, bool weak, Order success, Order failure,
                      Site at);

void simulate_lock(const void* mutex);
void set_locked(const void* mutex, bool locked, Site at);

/// `Storage` is T, or a reference to one.
template <class T, class Storage>
class Atomic {
 public:
  explicit Atomic(Storage value) : value_{value} {}

  T load(Order order = Order::seq_cst, Site at = {}) const {
    return from(simulation::load(here(), order, at));
  }
  operator T() const { return load(); }
  void store(T value, Order order = Order::seq_cst, Site at = {}) const {
    simulation::store(here(), bits(value), order, at);
  }
  T exchange(T value, Order order = Order::seq_cst, Site at = {}) const {
    return apply(Change::kExchange, value, order, at);
  }
  T fetch_add(T value, Order order, Site at = {}) const { return apply(Change::kAdd, value, order, at); }
  T fetch_sub(T value, Order order, Site at = {}) const { return apply(Change::kSubtract, value, order, at); }
  T fetch_and(T value, Order order, Site at = {}) const { return apply(Change::kAnd, value, order, at); }
  T fetch_or(T value, Order order, Site at = {}) const { return apply(Change::kOr, value, order, at); }

  bool compare_exchange_weak(T& seen, T value, Order success, Order failure = Order::seq_cst,
                             Site at = {}) const {
    return swap(seen, value, true, success, failure, at);
  }
  bool compare_exchange_strong(T& seen, T value, Order success, Order failure = Order::seq_cst,
                               Site at = {}) const {
    return swap(seen, value, false, success, failure, at);
  }

  static constexpr std::size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.

  Location here() const { return {const_cast<T*>(&value_), kSize}; }

 private:
  static Bits bits(T value) {
    Bits all = 0;
    std::memcpy(&all, &value, kSize);
    return all;
  }
  static T from(Bits all) {
    T value;
    std::memcpy(&value, &all, kSize);
    return value;
  }
  T apply(Change how, T value, Order order, Site at) const {
    return from(change(here(), how, bits(value), order, at));
  }
  /// No code under test asks for seq_cst on failure, so that stands for an order that was left out.
  bool swap(T& seen, T value, bool weak, Order success, Order failure, Site at) const {
    if (failure == Order::seq_cst) failure = success == Order::relaxed ? Order::relaxed : Order::acquire;
    Bits expected = bits(seen);
    const bool swapped = compare_exchange(here(), expected, bits(value), weak, success, failure, at);
    seen = from(expected);
    return swapped;
  }

  Storage value_;
};

}  // namespace gclab::simulation

// NOLINTBEGIN(readability-identifier-naming): they stand in for the standard names.
namespace gclab::std {

using namespace ::std;

template <class T>
struct atomic : simulation::Atomic<T, T> {
  atomic(T value = {}) : simulation::Atomic<T, T>{value} { simulation::simulate(this->here()); }
};

template <class T>
struct atomic_ref : simulation::Atomic<T, T&> {
  explicit atomic_ref(T& value) : simulation::Atomic<T, T&>{value} {}
};

class mutex {
 public:
  mutex() { simulation::simulate_lock(&layout_); }
  void lock(simulation::Site at = {}) { simulation::set_locked(&layout_, true, at); }
  bool try_lock(simulation::Site at = {}) {
    lock(at);
    return true;
  }
  void unlock(simulation::Site at = {}) { simulation::set_locked(&layout_, false, at); }

 private:
  ::std::mutex layout_;
};

}  // namespace gclab::std
// NOLINTEND(readability-identifier-naming)

// For fast_paths.h, which is C.
#define GCLAB_SIMULATED(type, at) ::gclab::std::atomic_ref<type>(*(type*)(at))
#define GCLAB_LOAD(type, at, order) GCLAB_SIMULATED(type, at).load(::std::memory_order{order})
#define GCLAB_STORE(type, at, value, order) \
  GCLAB_SIMULATED(type, at).store((type)(value), ::std::memory_order{order})
