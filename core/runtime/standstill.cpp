#include <gclab/core/runtime/runtime.hpp>
#include <gclab/core/runtime/standstill.hpp>

namespace gclab::detail {

Standstill::Standstill(Mutator& mutator)
    : runtime_{Internals::runtime(mutator)}, lock_{runtime_.world, &Internals::state(mutator).safepoint} {
  lock_.stop_others();
}

Standstill::~Standstill() { lock_.resume_others(); }

Bytes Standstill::allocated() const { return runtime_.mutators.allocated(); }

double Standstill::concurrent_cpu_seconds() const { return runtime_.phases.cpu_seconds(); }

void Standstill::set_watcher(PauseWatcher* watcher) const { runtime_.pauses.set_watcher(watcher); }

}  // namespace gclab::detail
