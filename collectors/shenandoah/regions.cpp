#include "regions.hpp"

namespace gclab::shenandoah {

Regions::Regions(HeapContext& heap) : heap_{heap}, table_(reserved_.size() / size_), free_{table_.size()} {
  census_.committed = std::clamp(align_up(heap.sizes.heap.initial, size_), size_, reserved_.size());
  census_.uncommitted = reserved_.size() - census_.committed;
  heap.memory.commit_initial(Span::of(reserved_.start, census_.committed));
  for (std::size_t index = 0; index < table_.size(); ++index) {
    table_[index].space.reset(Span::of(start_of(index), size_));
    if (size_ * index < census_.committed) free_.insert(index);
  }
}

Regions::Census Regions::census() const {
  const std::scoped_lock lock{mutex_};
  return census_;
}

HeapUsage Regions::usage(Bytes unclaimed) const {
  const std::scoped_lock lock{mutex_};
  // TLABs are sized by the first space, so that is never empty.
  const Address boundary = reserved_.start + std::min(census_.old, census_.committed - size_);
  const Address old_top = reserved_.start + (census_.old - std::min(old_slack_, census_.old));
  const Span young{boundary, reserved_.start + census_.committed};
  const Bytes overflow = std::max(old_top, boundary) - boundary;
  const Bytes young_used = census_.young - std::min(unclaimed, census_.young) + overflow;
  return {.spaces = {{SpaceRole::kEden, young, young.start + young_used, reserved_},
                     {SpaceRole::kOld, {reserved_.start, boundary}, old_top - overflow, reserved_}},
          .is_scattered = true};
}

RegionList Regions::select(Traits wanted) {
  const std::scoped_lock lock{mutex_};
  RegionList selected;
  for (Region& region : std::span{table_}.first(census_.committed / size_)) {
    if ((region.traits & wanted) != 0) selected.push_back(&region);
  }
  return selected;
}

Region* Regions::take(Purpose purpose, Bytes object) {
  const Bytes size = align_up(object, size_);
  const std::scoped_lock lock{mutex_};
  if (size > (purpose == Purpose::kMutator ? census_.available() : census_.free() + census_.uncommitted))
    return nullptr;
  const auto first = find_free(size / size_, purpose != Purpose::kPromotion && !is_humongous(object));
  if (!first) return nullptr;
  for (std::size_t index = *first; index < *first + size / size_; ++index) free_.erase(index);

  Region& region = table_[*first];
  region.space.reset(Span::of(start_of(*first), size));
  region.is_humongous = is_humongous(object);
  region.age = 0;
  region.recorded = region.space.bottom();
  region.has_copies = purpose == Purpose::kSurvivors || purpose == Purpose::kPromotion;
  if (region.has_copies) census_.reserve -= std::min(size, census_.reserve);
  set_traits(region, purpose == Purpose::kPromotion ? kPromoted : for_mutators_);
  return &region;
}

std::optional<std::size_t> Regions::find_free(std::size_t count, bool from_top) {
  if (count == 1 && census_.free() != 0_B) return from_top ? free_.highest() : free_.lowest();
  const std::size_t committed = census_.committed / size_;
  std::size_t first = free_.lowest().value_or(committed);
  for (std::size_t index = first; index < std::min(first + count, committed); ++index) {
    if (!free_.contains(index)) first = index + 1;
  }
  if (first + count > committed && !grow(first + count - committed)) return std::nullopt;
  return first;
}

bool Regions::grow(std::size_t count) {
  const Span more = Span::of(reserved_.start + census_.committed, size_ * count);
  if (more.size() > census_.uncommitted || !heap_.memory.commit(more)) return false;
  for (std::size_t index = index_of(more.start); index < index_of(more.end); ++index) free_.insert(index);
  census_.committed += more.size();
  census_.uncommitted -= more.size();
  return true;
}

void Regions::set_traits(Region& region, Traits traits) {
  const Bytes size = region.space.capacity();
  if (region.traits != 0) ((region.traits & kAnyOld) != 0 ? census_.old : census_.young) -= size;
  if (traits != 0) ((traits & kAnyOld) != 0 ? census_.old : census_.young) += size;
  region.traits = traits;
  map_.set(region.space.range(), traits);
}

void Regions::set_in_cycle(bool in_cycle) {
  const std::scoped_lock lock{mutex_};
  for_mutators_ = in_cycle ? kFresh : kYoung;
  if (in_cycle) return;
  for (Region& region : std::span{table_}.first(census_.committed / size_)) {
    if (region.traits == kFresh) set_traits(region, kYoung);
  }
}

void Regions::set_reserve(Bytes reserve) {
  const std::scoped_lock lock{mutex_};
  census_.reserve = align_up(reserve, size_);
}

void Regions::relabel(Region& region, Traits traits) {
  const std::scoped_lock lock{mutex_};
  if (region.traits == 0) free_.erase(index_of(region.space.bottom()));
  set_traits(region, traits);
}

void Regions::release(Region& region) {
  heap_.forced.zap(region.space.used_span());
  const Span range = region.space.range();
  const std::scoped_lock lock{mutex_};
  set_traits(region, 0);
  region.is_humongous = false;
  region.space.reset(Span::of(range.start, size_));
  for (std::size_t index = index_of(range.start); index < index_of(range.end); ++index) free_.insert(index);
}

void Regions::resize(Bytes capacity) {
  const std::scoped_lock lock{mutex_};
  capacity = std::clamp(align_up(capacity, size_), size_, reserved_.size());
  if (capacity > census_.committed) grow((capacity - census_.committed) / size_);
  const Address end = reserved_.start + census_.committed;
  while (census_.committed > capacity && free_.contains(census_.committed / size_ - 1)) {
    census_.committed -= size_;
    census_.uncommitted += size_;
    free_.erase(census_.committed / size_);
  }
  if (const Span spare{reserved_.start + census_.committed, end}; !spare.empty())
    heap_.memory.uncommit(spare);
}

RegionList Regions::movable() {
  RegionList regions;
  for (Address at = reserved_.start; at < reserved_.start + census_.committed;
       at = this->at(at).space.end()) {
    if (!this->at(at).is_humongous) regions.push_back(&this->at(at));
  }
  return regions;
}

void Regions::tally() {
  Bytes slack;
  for (const Region* region : select(kAnyOld)) slack += region->space.free();
  const std::scoped_lock lock{mutex_};
  old_slack_ = slack;
}

}  // namespace gclab::shenandoah
