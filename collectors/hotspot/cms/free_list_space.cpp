#include "free_list_space.hpp"

#include "cms_flags.hpp"

namespace gclab::cms {
namespace {

/// Filling holes costs a young collection more than bumping does. It waits until they are this fraction of
/// the space, or are needed.
constexpr std::size_t kHolesWorthFilling = 256;
/// Returning fewer unused blocks than this is not worth waking the workers for.
constexpr std::size_t kManyBlocks = 2048;

}  // namespace

FreeListSpace::FreeListSpace(Generations& generations, OldSpace& old, const ModUnion& mod_union)
    : old_{old},
      forced_{generations.heap().forced},
      workers_{generations.workers()},
      live_{generations.live()},
      mod_union_{mod_union},
      largest_promotion_{generations.young().reserved().size()},
      lists_{old_.starts(), *generations.heap().flags.get<CmsFlags>().adaptive_free_lists} {
  old_.delegate_to(*this);
}

std::unique_lock<Mutex> FreeListSpace::lock() const {
  std::unique_lock lock{mutex_, std::try_to_lock};
  if (lock) return lock;
  waiting_.fetch_add(1, std::memory_order_relaxed);
  lock.lock();
  waiting_.fetch_sub(1, std::memory_order_relaxed);
  return lock;
}

std::unique_lock<Mutex> FreeListSpace::lock_politely() const {
  spin_briefly_while([this] { return lock_wanted(); });
  return std::unique_lock{mutex_};
}

Span FreeListSpace::take(Bytes minimum, Bytes preferred, Growth growth) {
  Span room = lists_.take_large(minimum, preferred);
  if (room.empty()) room = old_.space().claim(minimum, preferred);
  if (room.empty()) room = lists_.take_small(minimum);
  if (room.empty() && growth == Growth::kAllowed) {
    room = old_.claim(minimum, preferred);
    has_grown_ |= !room.empty();
  }
  return room;
}

Span FreeListSpace::allocate(Bytes size, Growth growth) {
  const auto held = lock();
  Span object = lists_.take_small(size, /*largest=*/size);
  if (object.empty()) object = take(size, size, growth);
  if (object.empty()) return {};
  if (FreeLists::is_indexed(size)) lists_.note_demand(size, 1);
  allocated_ += size;
  // Filler until the mutator gives it a header. Its slots start null, so there is nothing to rescan.
  old_.starts().fill(object);
  if (new_objects_ != NewObjects::kUnmarked) live_.set(object, true);
  return object;
}

void FreeListSpace::release(Span run) {
  if (run.end == old_.space().top()) return old_.space().set_top(run.start);
  lists_.add(run);
  // The entry of the last card may have led to a block that is now gone.
  old_.starts().record(run.end, 0_B);
}

void FreeListSpace::describe(SpaceUsage& usage) const {
  const auto held = lock();
  usage.range = old_.space().range();
  usage.top = old_.space().top();
  usage.free_blocks = lists_.figures(old_.space().free());
}

bool FreeListSpace::begin_promotion(unsigned workers) {
  while (promoters_.size() < workers) promoters_.emplace_back(*this);
  const Space& space = old_.space();
  const Bytes worthwhile = space.capacity() / kHolesWorthFilling;
  top_before_promotion_ = space.top();
  fills_holes_ = lists_.bytes() > (space.free() < largest_promotion_ ? 0_B : worthwhile);
  fits_exactly_ = lists_.indexed_bytes() > worthwhile;
  return fills_holes_;
}

void FreeListSpace::end_promotion() {
  std::size_t left = 0;
  std::size_t most = 0;
  for (PromotionLists& promoter : promoters_) {
    const std::size_t blocks = promoter.retire();
    left += blocks;
    most = std::max(most, blocks);
  }
  if (!fits_exactly_) return;
  workers_.for_each({"return blocks", left - most > kManyBlocks ? Staff::kAll : Staff::kOne},
                    promoters_.size(),
                    [this](Worker&, std::size_t index) { promoters_[index].return_batches(); });
}

}  // namespace gclab::cms
