#include <algorithm>
#include <future>
#include <vector>

#include <gclab/core/os/mapping.hpp>
#include <gclab/core/os/pre_touch.hpp>

namespace gclab::detail {

// Not on the workers: the heap is committed before they exist, and by one of them during a promotion.
bool pre_touch(Span pages, Bytes page, unsigned threads) {
  constexpr Bytes kWorthAThread = 16_MiB;
  const Bytes share = align_up(std::max(kWorthAThread, pages.size() / std::max(threads, 1U) + 1_B), page);
  std::vector<std::future<bool>> helpers;
  for (; pages.size() > share; pages.start += share) {
    // Deferred, and so run by the caller, only if the system refuses a thread.
    helpers.push_back(
        std::async(std::launch::async | std::launch::deferred, populate, Span::of(pages.start, share)));
  }
  bool all = populate(pages);
  for (std::future<bool>& helper : helpers) all &= helper.get();
  return all;
}

}  // namespace gclab::detail
