#include "regions.hpp"

namespace gclab::g1 {

Regions::Regions(HeapContext& heap)
    : heap_{heap},
      reserved_{heap.memory.reserved()},
      size_{heap.sizes.region_size},
      zones_{heap.memory.add_side_table<std::uint8_t, Zones::kSize.count>().base()},
      cards_{heap.memory},
      starts_{heap.memory},
      nodes_{heap},
      stripe_{needed_for(heap.memory.page_size())},
      table_(reserved_.size() / size_),
      free_(nodes_.count(), IndexSet{table_.size()}),
      in_use_{table_.size()},
      census_{.reserved = table_.size()} {
  const Bytes stripe = size_ * stripe_;
  for (std::size_t index = 0; nodes_.are_used() && stripe * index < reserved_.size(); ++index) {
    const Address start = reserved_.start + stripe * index;
    heap.placement->bind({start, std::min(start + stripe, reserved_.end)},
                         nodes_.number(index % nodes_.count()));
  }
  const std::size_t initial = std::clamp<std::size_t>(needed_for(heap.sizes.heap.initial), 1, table_.size());
  heap.memory.commit_initial(Span::of(reserved_.start, size_ * initial));
  add_committed(initial);

  const Span writable = heap.memory.shared_writable();
  archive_.role = Role::kOld;
  archive_.space.reset(writable);
  archive_.space.set_top(writable.end);
  zones_.set(enclosing(writable, Zones::kSize), Zones::kOld);
}

Regions::Census Regions::census() const {
  const std::scoped_lock lock{mutex_};
  return census_;
}

HeapUsage Regions::usage(std::size_t eden_target) const {
  const std::scoped_lock lock{mutex_};
  Bytes eden_used;
  Bytes survivor_used;
  Bytes old_used = settled_;
  unsettled_.for_each([&](std::size_t index) {
    const Region& region = *table_[index];
    (region.role == Role::kEden ? eden_used
     : region.is_young()        ? survivor_used
                                : old_used) += region.space.used();
  });
  const std::size_t in_eden = census_.of(Role::kEden);
  const std::size_t eden = std::clamp(eden_target, in_eden, in_eden + census_.of(Role::kFree));
  const std::size_t survivors = census_.of(Role::kSurvivor);

  Address next = reserved_.start;
  const auto space = [&](SpaceRole role, std::size_t regions, Bytes used) {
    const Address start = std::exchange(next, next + size_ * regions);
    return SpaceUsage{role, {start, next}, start + used, reserved_};
  };
  return {{space(SpaceRole::kEden, eden, eden_used), space(SpaceRole::kTo, 0, 0_B),
           space(SpaceRole::kFrom, survivors, survivor_used),
           space(SpaceRole::kOld, census_.committed - eden - survivors, old_used)},
          RegionUsage{.size = size_,
                      .reserved = reserved_,
                      .eden = in_eden,
                      .survivor = survivors,
                      .old = census_.of(Role::kOld),
                      .humongous = census_.old() - census_.of(Role::kOld)}};
}

Region& Regions::holding(Address address) const {
  while (at(address).role == Role::kTail) address = address - size_;
  return at(address);
}

std::vector<Region*> Regions::select(const IndexSet& among, FunctionRef<bool(const Region&)> wanted) const {
  const std::scoped_lock lock{mutex_};
  std::vector<Region*> selected;
  among.for_each([&](std::size_t index) {
    if (wanted(*table_[index])) selected.push_back(table_[index].get());
  });
  return selected;
}

std::vector<Region*> Regions::select_with_archive(FunctionRef<bool(const Region&)> wanted) {
  std::vector<Region*> selected = select(wanted);
  if (!archive_.space.empty()) selected.push_back(&archive_);
  return selected;
}

Region* Regions::take_young(Role role, unsigned node, FunctionRef<bool(const Census&)> allowed) {
  const std::scoped_lock lock{mutex_};
  if (!allowed(census_) || (census_.of(Role::kFree) == 0 && !grow(1))) return nullptr;
  for (;; node = (node + 1) % nodes_.count()) {
    if (const std::optional<std::size_t> index = free_[node].highest()) {
      set_role(*table_[*index], role);
      return table_[*index].get();
    }
  }
}

Region* Regions::take_old() {
  const std::scoped_lock lock{mutex_};
  if (census_.of(Role::kFree) == 0 && !grow(1)) return nullptr;
  std::size_t lowest = SIZE_MAX;
  for (const IndexSet& of_node : free_) lowest = std::min(lowest, of_node.lowest().value_or(lowest));
  make_old(*table_[lowest]);
  return table_[lowest].get();
}

Region* Regions::take_humongous(Bytes object) {
  const std::size_t count = needed_for(object);
  const std::scoped_lock lock{mutex_};
  std::size_t first = 0;
  for (std::size_t index = 0; index < std::min(first + count, census_.committed); ++index) {
    if (table_[index]->role != Role::kFree) first = index + 1;
  }
  if (first + count > census_.committed && !grow(first + count - census_.committed)) return nullptr;

  for (std::size_t index = 0; index < count; ++index)
    set_role(*table_[first + index], index == 0 ? Role::kHumongous : Role::kTail);
  Region& region = *table_[first];
  region.space.reset(Span::of(region.space.bottom(), size_ * count));
  starts_.record(region.space.claim(object).start, object);
  zones_.set(region.space.range(), Zones::kOld);
  zones_.change(region.zones(), Zones::kPinned);
  region.is_new = true;
  return &region;
}

std::vector<Region*> Regions::movable() const {
  std::vector<Region*> regions;
  for (const auto& region : std::span{table_}.first(census_.committed)) {
    if (region->role < Role::kHumongous) regions.push_back(region.get());
  }
  return regions;
}

void Regions::release(Region& region) {
  const Span range = region.space.range();
  if (region.is_old()) cards_.set(range, Card::kClean);
  zones_.set(range, Zones::kRemembered);
  const std::size_t first = index_of(region);
  for (std::size_t index = first; index < first + range.size() / size_; ++index) {
    table_[index]->space.reset(range_of(index));
    set_role(*table_[index], Role::kFree);
  }
}

void Regions::make_old(Region& region) {
  set_role(region, Role::kOld);
  zones_.set(region.space.range(), Zones::kOld);
}

void Regions::settle(const Region* open) {
  unsettled_.for_each([&](std::size_t index) {
    Region& region = *table_[index];
    if (region.is_young() || &region == open) return;
    settled_ += region.settled = region.space.used();
    unsettled_.erase(index);
  });
}

void Regions::resize(std::size_t count) {
  if (count > census_.committed) grow(std::min(count, census_.reserved) - census_.committed);
  const Address end = committed().end;
  while (census_.committed > count && table_[census_.committed - 1]->role == Role::kFree) {
    --census_.committed;
    free_list_of(census_.committed).erase(census_.committed);
    --census_.by_role[static_cast<std::size_t>(Role::kFree)];
  }
  if (committed().end < end) heap_.memory.uncommit({committed().end, end});
}

void Regions::set_role(Region& region, Role role) {
  const std::size_t index = index_of(region);
  (region.role == Role::kFree ? free_list_of(index) : in_use_).erase(index);
  (role == Role::kFree ? free_list_of(index) : in_use_).insert(index);
  role == Role::kHumongous ? humongous_.insert(index) : humongous_.erase(index);
  role == Role::kFree ? unsettled_.erase(index) : unsettled_.insert(index);
  settled_ -= std::exchange(region.settled, 0_B);
  --census_.by_role[static_cast<std::size_t>(std::exchange(region.role, role))];
  ++census_.by_role[static_cast<std::size_t>(role)];
}

bool Regions::grow(std::size_t count) {
  if (count == 0 || count > census_.reserved - census_.committed ||
      !heap_.memory.commit(Span::of(committed().end, size_ * count))) {
    return false;
  }
  add_committed(count);
  return true;
}

void Regions::add_committed(std::size_t count) {
  for (; count > 0; --count) {
    const std::size_t index = census_.committed++;
    table_[index] = std::make_unique<Region>();
    table_[index]->space.reset(range_of(index));
    zones_.set(range_of(index), Zones::kRemembered);
    free_list_of(index).insert(index);
    ++census_.by_role[static_cast<std::size_t>(Role::kFree)];
  }
}

}  // namespace gclab::g1
