#include <array>

#include <sched.h>

#include <gclab/core/check.hpp>
#include <gclab/numa/cpus.hpp>

namespace gclab {

std::vector<unsigned> allowed_cpus(pthread_t thread) {
  // The kernel refuses a mask shorter than its own, and can be built for 8,192 CPUs.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> mask{};
  GCLAB_CHECK(pthread_getaffinity_np(thread, sizeof mask, mask.data()) == 0, "cannot read the CPU affinity");
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < mask.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace gclab
