// Where mutators allocate. Under UseNUMA it is a chunk for each node, bound to that node before it is
// touched.
//
// Between pauses it is *split*: a thread bumps the top of its own node's chunk, and a full chunk calls for a
// collection. In a pause it is *joined* into one Space, with filler in the gaps, so no kernel knows of
// chunks.
//
//   split    | node 0 ###....| node 1 #######..| node 3 #.... |
//   joined   |        ###ffff         #######ff         #.... |
#pragma once

#include <deque>
#include <mutex>

#include <gclab/core/base/api.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/memory/space.hpp>
#include <gclab/core/plugin/heap_context.hpp>
#include <gclab/numa/detail/node_shares.hpp>
#include <gclab/numa/home_nodes.hpp>

namespace gclab {

class GCLAB_API Eden {
 public:
  /// Binds `range`, so commit it afterwards.
  Eden(HeapContext& heap, Span range);

  /// As Space::claim. In a pause, only for the allocation that ends it.
  Span claim(Bytes minimum, Bytes preferred) {
    return chunks_.empty() ? whole_.claim(minimum, preferred) : claim_in_chunks(minimum, preferred);
  }
  Span claim(Bytes size) { return claim(size, size); }
  /// From any node's chunk, for a thread that cannot collect. Between pauses.
  Span claim_anywhere(Bytes size) {
    return chunks_.empty() ? whole_.claim(size) : claim_while_split(size, size, /*anywhere=*/true);
  }

  Bytes capacity() const { return whole_.capacity(); }
  /// Without the gaps.
  Bytes used() const { return usage({}).used(); }
  SpaceUsage usage(Span generation) const;

  /// Lasts for a collector's pause. If that empties eden, its end also resizes the chunks.
  class [[nodiscard]] Joined {
   public:
    explicit Joined(Eden& eden) : eden_{eden} { eden_.join(); }
    Joined(const Joined&) = delete;
    Joined& operator=(const Joined&) = delete;
    ~Joined() { eden_.split(); }

   private:
    Eden& eden_;
  };

  // While it is joined.

  /// For a kernel that walks it.
  const Space& space() const { return whole_; }
  /// For one that empties or compacts it, and so leaves no gaps.
  Space& space_to_refill();
  Bytes free() const { return whole_.free(); }
  bool empty() const { return whole_.empty(); }
  /// The memory is committed, and its end is not below the top. With another start, eden forgets its objects.
  void set_range(Span range);

 private:
  struct Chunk {
    alignas(64) Space space;
    std::atomic<std::size_t> allocated{0};  ///< By this node's threads, wherever it came from.
    unsigned node = 0;
    Span bound;  ///< What the kernel was last told. The space differs only until eden is next empty.
    Bytes allocated_at_last_sample;
  };

  void join();
  void split();
  Span stretched(const Chunk& chunk, Span range) const;
  Chunk& own_chunk() { return chunks_[nodes_.here()]; }
  Span claim_in_chunks(Bytes minimum, Bytes preferred);
  Span claim_while_split(Bytes minimum, Bytes preferred, bool anywhere = false);
  std::vector<Span> wanted_layout() const;
  void resize_chunks();
  void rebind(Chunk& chunk, Span range);
  void report(MemoryReport& obtained) const;

  alignas(64) Space whole_;
  HeapContext& heap_;
  HomeNodes nodes_;
  std::deque<Chunk> chunks_;  ///< Empty without UseNUMA.
  std::optional<detail::NodeShares> shares_;

  // These change only in a pause.
  bool joined_ = true;
  bool has_gaps_ = false;
  bool changed_ = true;  ///< Since it was joined. If not, the chunks go on where they were.
  /// The last pause left objects behind, so a chunk may be full through no fault of its node.
  bool any_chunk_will_do_ = false;
  mutable std::mutex rebinding_;  ///< Against report(), which any thread may call.
};

}  // namespace gclab
