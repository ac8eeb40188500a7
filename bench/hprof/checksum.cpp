#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <unordered_map>
#include <vector>

#include <gclab/bench/hprof/checksum.hpp>
#include <gclab/bench/run/data_parallel.hpp>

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
    for (std::size_t at = 0; at < bytes.size(); at += kWord.count) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], std::min(kWord.count, bytes.size() - at));
      add(word);
    }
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
    std::vector<std::uint32_t>& page = pages_[word / kPageWords];
    if (page.empty()) page.resize(kPageWords);
    return page[word % kPageWords];
  }

 private:
  static constexpr std::size_t kPageWords = 256_KiB / kWord;
  std::unordered_map<std::uintptr_t, std::vector<std::uint32_t>> pages_;
};

/// A record's padding depends on ObjectAlignmentInBytes, so the zeros at its end do not count.
std::span<const std::byte> data_of(const ObjectAccess& heap, Ref object) {
  std::span<const std::byte> data = heap.bytes(object);
  if (ObjectAccess::kind(object) != Kind::kRecord) return data;
  while (!data.empty() && data.back() == std::byte{0}) data = data.first(data.size() - 1);
  return data;
}

/// A sum of one hash for each object and its rank, so it does not depend on how the threads share them out.
std::uint64_t hash_contents(const ObjectAccess& heap, const std::deque<Ref>& by_rank) {
  constexpr std::size_t kGrain = 1 << 11;
  std::atomic<std::uint64_t> total{0};
  for_ranges(by_rank.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t rank = begin; rank < end; ++rank) {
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

}  // namespace

GraphSummary summarize_graph(const ObjectAccess& heap, std::span<const Ref> roots) {
  GraphSummary summary;
  Hash hash;
  RankTable ranks;
  std::deque<Ref> by_rank;
  const auto rank_of = [&](Ref object) {
    std::uint32_t& rank = ranks[object];
    if (rank == 0) {
      rank = static_cast<std::uint32_t>(++summary.objects);
      by_rank.push_back(object);
    }
    return rank;
  };

  hash.add(roots.size());
  for (const Ref root : roots) hash.add(rank_of(root));
  for (std::size_t next = 0; next < summary.objects; ++next) {
    const Ref object = by_rank[next];
    const std::size_t slots = heap.reference_count(object);
    hash.add(slots);
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const Ref target = heap.load(object, slot);
      hash.add(target ? rank_of(target) : 0);
      if (target) ++summary.references;
    }
    summary.bytes += ObjectAccess::size(object);
  }
  hash.add(hash_contents(heap, by_rank));
  summary.checksum = hash.value();
  return summary;
}

}  // namespace gclab::bench::hprof
