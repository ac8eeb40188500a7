// The stand-ins of stand_ins.hpp and the waits of core/os/waiting.hpp, on Relacy.
#include <gclab/core/os/waiting.hpp>

#include "model.hpp"

namespace gclab::simulation {
namespace {

// Relacy constructs the models itself, so they cannot be handed these.
Memory* memory = nullptr;
Weakening weakening_in_force;

Cell* cell_at(const void* address) {
  if (memory == nullptr) return nullptr;
  const auto found =
      std::ranges::find(memory->cells, address, [](const Cell& cell) { return cell.location.address; });
  return found == memory->cells.end() ? nullptr : &*found;
}

Cell& simulated_cell(Location location) {
  Cell* const cell = cell_at(location.address);
  RL_ASSERT(cell != nullptr && cell->location.size == location.size);
  return *cell;
}

bool has(Flaw flaw, Site at) {
  return weakening_in_force.flaw == flaw && std::string_view{at.file}.ends_with(weakening_in_force.file);
}

/// `may_acquire` and `may_release` say what the operation can do at all.
rl::memory_order order_for(Order order, bool may_acquire, bool may_release, Site at) {
  if (order == Order::seq_cst && !has(Flaw::kNoSeqCst, at)) return rl::mo_seq_cst;
  const bool both = order == Order::seq_cst || order == Order::acq_rel;
  const bool acquires = may_acquire && (both || order == Order::acquire) && !has(Flaw::kNoAcquire, at);
  const bool releases = may_release && (both || order == Order::release) && !has(Flaw::kNoRelease, at);
  if (acquires) return releases ? rl::mo_acq_rel : rl::mo_acquire;
  return releases ? rl::mo_release : rl::mo_relaxed;
}

Bits changed(Bits before, Change how, Bits operand, std::size_t size) {
  const std::array results{operand, before + operand, before - operand, before & operand, before | operand};
  return results.at(static_cast<std::size_t>(how)) & ~Bits{0} >> (64 - 8 * size);
}

}  // namespace

void weaken(Weakening weakening) { weakening_in_force = weakening; }

void use(Memory* simulated) { memory = simulated; }

void simulate(Location location) {
  if (memory == nullptr) return;
  Cell& cell = memory->cells.emplace_back();
  cell.location = location;
  cell.value.store(cell.newest(), rl::mo_relaxed, info({}));
}

Bits load(Location location, Order order, Site at) {
  Bits bits = 0;
  std::memcpy(&bits, location.address, location.size);
  for (std::size_t offset = 0; offset < location.size; ++offset) {
    if (Cell* const cell = cell_at(static_cast<char*>(location.address) + offset)) {
      const Bits part = cell->value.load(order_for(order, true, false, at), info(at));
      std::memcpy(reinterpret_cast<char*>(&bits) + offset, &part, cell->location.size);
      offset += cell->location.size - 1;
    }
  }
  return bits;
}

void store(Location location, Bits value, Order order, Site at) {
  if (Cell* const cell = cell_at(location.address))
    cell->value.store(value, order_for(order, false, true, at), info(at));
  std::memcpy(location.address, &value, location.size);
}

Bits change(Location location, Change how, Bits operand, Order order, Site at) {
  if (has(Flaw::kNoAtomicity, at)) {
    const Bits before = load(location, order, at);
    store(location, changed(before, how, operand, location.size), order, at);
    return before;
  }
  Cell& cell = simulated_cell(location);
  const rl::memory_order both = order_for(order, true, true, at);
  const Bits before = how == Change::kExchange ? cell.value.exchange(operand, both, info(at))
                      : how == Change::kAnd    ? cell.value.fetch_and(operand, both, info(at))
                      : how == Change::kOr     ? cell.value.fetch_or(operand, both, info(at))
                      : how == Change::kAdd    ? cell.value.fetch_add(operand, both, info(at))
                                               : cell.value.fetch_sub(operand, both, info(at));
  cell.write_through();
  return before;
}

bool compare_exchange(Location location, Bits& seen, Bits value, bool weak, Order success, Order failure,
                      Site at) {
  if (has(Flaw::kNoAtomicity, at)) {
    const Bits expected = std::exchange(seen, load(location, success, at));
    if (seen == expected) store(location, value, success, at);
    return seen == expected;
  }
  Cell& cell = simulated_cell(location);
  const rl::memory_order won = order_for(success, true, true, at);
  const rl::memory_order lost = order_for(failure, true, false, at);
  const bool swapped = weak ? cell.value.compare_exchange_weak(seen, value, won, info(at), lost, info(at))
                            : cell.value.compare_exchange_strong(seen, value, won, info(at), lost, info(at));
  cell.write_through();
  return swapped;
}

void simulate_lock(const void* mutex) {
  if (memory != nullptr) memory->locks.emplace_back().address = mutex;
}

void set_locked(const void* mutex, bool locked, Site at) {
  if (memory == nullptr) return;
  const auto lock = std::ranges::find(memory->locks, mutex, &Lock::address);
  if (lock != memory->locks.end()) locked ? lock->mutex.lock(info(at)) : lock->mutex.unlock(info(at));
}

}  // namespace gclab::simulation

namespace gclab::detail {

void back_off(unsigned /*round*/) { rl::yield(1, simulation::info({})); }

/// A futex without Relacy's fences: it compares the newest value, and may wake for no reason.
void park(std::atomic<std::uint32_t>& word, std::uint32_t expected) {
  using namespace simulation;
  rl::ctx().sched();
  Cell& cell = simulated_cell(word.here());
  if (cell.newest() == expected || weakening_in_force.flaw == Flaw::kParkWithoutComparing)
    cell.value.wait(rl::ctx(), /*is_timed=*/false, /*allow_spurious_wakeup=*/true, info({}));
}

void unpark_all(std::atomic<std::uint32_t>& word) {
  using namespace simulation;
  constexpr rl::thread_id_t kEveryThread = 64;
  rl::ctx().sched();
  if (weakening_in_force.flaw != Flaw::kNoUnpark)
    simulated_cell(word.here()).value.wake(rl::ctx(), kEveryThread, info({}));
}

}  // namespace gclab::detail
