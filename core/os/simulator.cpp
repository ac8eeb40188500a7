#include <gclab/core/os/simulator.hpp>

namespace gclab {
namespace {

// In the static block, which a library otherwise reaches only by a call.
[[gnu::tls_model("initial-exec")]] thread_local detail::Simulator* simulator_here = nullptr;

}  // namespace

// A simulated worker may go on in another thread, so no caller may keep the variable's address.
[[gnu::noinline]] detail::Simulator* detail::Simulator::here() { return simulator_here; }

[[gnu::noinline]] void detail::Simulator::set_here(Simulator* simulator) { simulator_here = simulator; }

void note_shared_write(const void* address, const char* name) {
  if (simulator_here != nullptr) simulator_here->note_use(address, name, detail::Simulator::Use::kWrite);
}

void note_shared_read(const void* address, const char* name) {
  if (simulator_here != nullptr) simulator_here->note_use(address, name, detail::Simulator::Use::kRead);
}

}  // namespace gclab
