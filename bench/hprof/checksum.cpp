#include <atomic>
#include <cstring>
#include <deque>
#include <limits>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gclab/bench/hprof/checksum.hpp>
#include <gclab/bench/hprof/tags.hpp>
#include <gclab/bench/run/data_parallel.hpp>
#include <gclab/core/object/reference_object.hpp>

namespace gclab::bench::hprof {
namespace {

/// Each step permutes the state, so a change to any one word changes the result.
class Hash {
 public:
  void add(std::uint64_t word) {
    state_ = (state_ ^ word) * kGoldenRatio;
    state_ ^= state_ >> 32;
  }

  void add(std::span<const std::byte> bytes) {
    add(bytes.size());
    std::uint64_t word = 0;
    for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
      std::memcpy(&word, bytes.data(), sizeof word);
      add(word);
    }
    if (bytes.empty()) return;
    word = 0;
    for (std::size_t at = bytes.size(); at-- > 0;) word = word << 8 | std::to_integer<unsigned>(bytes[at]);
    add(word);
  }

  std::uint64_t value() const { return state_; }

 private:
  static constexpr std::uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t state_ = kGoldenRatio;
};

/// A number for each word at which an object may start, kept only for the pages in which one does.
class RankTable {
 public:
  std::uint32_t& operator[](Ref object) {
    const std::uintptr_t word = object.address().bits / kWord.count;
    if (word / kPageWords != latest_number_) {
      latest_number_ = word / kPageWords;
      std::vector<std::uint32_t>& page = pages_[latest_number_];
      if (page.empty()) page.resize(kPageWords);
      latest_ = page;
    }
    return latest_[word % kPageWords];
  }

 private:
  static constexpr std::size_t kPageWords = 256_KiB / kWord;
  std::unordered_map<std::uintptr_t, std::vector<std::uint32_t>> pages_;
  std::uintptr_t latest_number_ = std::numeric_limits<std::uintptr_t>::max();
  std::span<std::uint32_t> latest_;
};

/// A record's padding depends on ObjectAlignmentInBytes, so the zeros at its end do not count.
std::span<const std::byte> data_of(const ObjectAccess& heap, Ref object) {
  std::span<const std::byte> data = heap.bytes(object);
  if (ObjectAccess::kind(object) != Kind::kRecord) return data;
  while (!data.empty() && data.back() == std::byte{0}) data = data.first(data.size() - 1);
  return data;
}

/// A sum of one hash for each object and its rank, so it does not depend on how the threads share them out.
std::uint64_t hash_contents(const ObjectAccess& heap, const std::deque<Ref>& by_rank, std::size_t first) {
  constexpr std::size_t kGrain = 1 << 11;
  std::atomic<std::uint64_t> total{0};
  for_ranges(by_rank.size() - first, kGrain, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t rank = first + begin; rank < first + end; ++rank) {
      Hash hash;
      hash.add(rank);
      hash.add(ObjectAccess::tag(by_rank[rank]));
      hash.add(data_of(heap, by_rank[rank]));
      sum += hash.value();
    }
    total += sum;
  });
  return total;
}

class Walk {
 public:
  explicit Walk(Mutator& mutator) : heap_{mutator} {}

  GraphSummary run(std::span<const Ref> roots) && {
    hash_.add(roots.size());
    for (const Ref root : roots) hash_.add(rank_of(root));
    scan_ranked();
    // So far only the strongly reachable have ranks, and no reference to one of them is ever cleared.
    for (const Proxy& proxy : proxies_) hash_.add(proxy.referent ? ranks_[proxy.referent] : 0);
    hash_.add(hash_contents(heap_, by_rank_, 0));
    summary_.checksum = std::exchange(hash_, {}).value();

    const std::size_t strongly_reachable = by_rank_.size();
    for (; summary_.proxies < proxies_.size(); ++summary_.proxies) {
      const Proxy proxy = proxies_[summary_.proxies];
      if (!proxy.keeps_referent) continue;
      hash_.add(proxy.referent ? rank_of(proxy.referent) : 0);
      scan_ranked();
    }
    hash_.add(hash_contents(heap_, by_rank_, strongly_reachable));
    summary_.checksum_of_rest = hash_.value();
    for (const Proxy& proxy : proxies_)
      summary_.references += proxy.referent && ranks_[proxy.referent] != 0 ? 1 : 0;
    return summary_;
  }

 private:
  struct Proxy {
    Ref referent;
    bool keeps_referent;
  };

  std::uint32_t rank_of(Ref object) {
    std::uint32_t& rank = ranks_[object];
    if (rank == 0) {
      by_rank_.push_back(object);
      rank = static_cast<std::uint32_t>(by_rank_.size());
    }
    return rank;
  }

  void scan_ranked() {
    for (; summary_.objects < by_rank_.size(); ++summary_.objects) {
      const Ref object = by_rank_[summary_.objects];
      const Tag tag = ObjectAccess::tag(object);
      const std::size_t slots = heap_.reference_count(object);
      hash_.add(slots);
      for (std::size_t slot = 0; slot < slots; ++slot) {
        const Ref target = heap_.load(object, slot);
        if (!target) {
          hash_.add(0);
        } else if (tag >= kReferenceTag && header_of(target).is_reference_object()) {
          note_proxy(target, tag == kFinalReferenceTag);
        } else {
          hash_.add(rank_of(target));
          ++summary_.references;
        }
      }
      summary_.bytes += ObjectAccess::size(object);
    }
  }

  void note_proxy(Ref proxy, bool is_final) {
    // Not by referent(), which hides a phantom's and counts as a use of a soft one.
    const Ref referent = detail::Internals::peek(heap_, proxy, detail::kReferentSlot);
    const Kind kind = ObjectAccess::kind(proxy);
    hash_.add(~static_cast<std::uint64_t>(kind));  // No rank is this large.
    proxies_.push_back({referent, is_final || kind == Kind::kSoft});
    summary_.lost_soft_referents |= kind == Kind::kSoft && !referent;
  }

  const ObjectAccess& heap_;
  GraphSummary summary_;
  Hash hash_;
  RankTable ranks_;
  std::deque<Ref> by_rank_;
  std::vector<Proxy> proxies_;
};

}  // namespace

GraphSummary summarize_graph(Mutator& mutator, std::span<const Ref> roots) {
  return Walk{mutator}.run(roots);
}

}  // namespace gclab::bench::hprof
