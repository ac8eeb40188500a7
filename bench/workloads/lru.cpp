// A chained hash table with least-recently-used eviction: old objects keep gaining young ones.
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class Lru final : public TwinWorkload {
 public:
  explicit Lru(Setup& setup) : TwinWorkload{setup}, log_{setup.requests} {
    log_.reserve((lookups_ + kLookupsPerRequest - 1) / kLookupsPerRequest);
  }

  void run(auto m) {
    buckets_.set(java::new_references(m, capacity_));
    ring_.set(m.allocate(entry_));
    m.store(ring_, kOlder, ring_);
    m.store(ring_, kNewer, ring_);
    for (int key = 0; key < capacity_; ++key) insert(m, key);
    log_.begin();
    for (std::int64_t left = lookups_; left > 0; left -= kLookupsPerRequest) {
      for (std::int64_t i = std::min(left, kLookupsPerRequest); i > 0; --i) look_up(m);
      log_.end();
    }
  }

  void drop(auto m, int /*round*/) {
    for (int i = 0; i < capacity_; ++i) {
      if (below(5) != 0) continue;
      while (const Ref entry = m.load(buckets_, i)) remove(m, entry);
      m.poll();
    }
  }

  void fold_live(auto m) {
    for_each(m, buckets_.get(), [&](Ref entry) {
      for (; entry; entry = m.load(entry, kChain)) {
        fold(key_of(entry));
        fold(key_of(m.load(entry, kOlder)));
        fold(key_of(m.load(entry, kNewer)));
        fold_numbers(m.load(entry, kValue));
      }
    });
  }

 private:
  enum EntrySlot { kChain, kOlder, kNewer, kValue, kEntrySlots };
  /// One lookup takes little longer than reading the clock.
  static constexpr std::int64_t kLookupsPerRequest = 8;

  int& key_of(Operand entry) const { return Mutator::data(entry, entry_); }
  int bucket_of(int key) const { return reduce(mix(key), capacity_); }

  Ref new_value(auto m) {
    const int length = 4 + 2 * below(16);
    return numbers(m, length, next_int());
  }

  void look_up(auto m) {
    const int range = below(4) == 0 ? 4 * capacity_ : capacity_ / 8;
    const Ref entry = use(m, below(range));
    const Local value{m, m.load(entry, kValue)};
    reply_.set(java::new_array<int>(m, 48));
    const std::span copied = ints(value);
    std::copy(copied.begin(), copied.end(), ints(reply_).begin());
    fold(ints(reply_)[copied.size() - 1]);
  }

  /// The key's entry, which is now the newest.
  Ref use(auto m, int key) {
    const Ref found = find(m, key);
    if (!found) {
      if (size_ == capacity_) remove(m, m.load(ring_, kNewer));
      return insert(m, key);
    }
    unlink(m, found);
    link_newest(m, found);
    if (below(4) != 0) return found;
    const Local entry{m, found};
    m.store(entry, kValue, new_value(m));
    return entry.get();
  }

  Ref find(auto m, int key) const {
    Ref entry = m.load(buckets_, bucket_of(key));
    while (entry && key_of(entry) != key) entry = m.load(entry, kChain);
    return entry;
  }

  Ref insert(auto m, int key) {
    const int bucket = bucket_of(key);
    const Local entry{m, m.allocate(entry_)};
    key_of(entry) = key;
    m.store(entry, kValue, new_value(m));
    m.store(entry, kChain, m.load(buckets_, bucket));
    m.store(buckets_, bucket, entry);
    link_newest(m, entry.get());
    ++size_;
    return entry.get();
  }

  void remove(auto m, Ref entry) {
    const int bucket = bucket_of(key_of(entry));
    if (Ref before = m.load(buckets_, bucket); before == entry) {
      m.store(buckets_, bucket, m.load(entry, kChain));
    } else {
      while (m.load(before, kChain) != entry) before = m.load(before, kChain);
      m.store(before, kChain, m.load(entry, kChain));
    }
    unlink(m, entry);
    --size_;
  }

  void link_newest(auto m, Ref entry) {
    const Ref newest = m.load(ring_, kOlder);
    m.store(entry, kOlder, newest);
    m.store(entry, kNewer, ring_);
    m.store(newest, kNewer, entry);
    m.store(ring_, kOlder, entry);
  }

  static void unlink(auto m, Ref entry) {
    const Ref older = m.load(entry, kOlder);
    const Ref newer = m.load(entry, kNewer);
    m.store(older, kNewer, newer);
    m.store(newer, kOlder, older);
  }

  const Record<int> entry_ = heap().define_record<int>(named(1, "entry"), kEntrySlots);
  const int capacity_ = share(1'000'000);
  const std::int64_t lookups_ = churn(share(2'000'000));
  Global buckets_{heap()};
  Global ring_{heap()};  ///< A sentinel: older than it is the newest entry, and newer the oldest.
  Global reply_{heap()};
  int size_ = 0;
  RequestLog& log_;
};

}  // namespace

void add_lru(Registry& registry) {
  registry.add<Twin<Lru>>("lru", "A hash table whose old entries keep gaining young ones",
                          {.heap_size = 1024_MiB, .young_size = 64_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
