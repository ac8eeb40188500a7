// Immix's space (Blackburn and McKinley, PLDI 2008): blocks of lines, in which objects may cross lines but
// never blocks. It keeps the blocks in stock by what their last sweep found. One thread at a time.
//
//   in stock --take()--> taken --sweep()--> in stock, or full
//   any in use --condemn()--> condemned --file() or sweep()--> in stock, or full
//
// Invariant: a block is in one stock, or has one owner, or is neither and waits to be filed.
#pragma once

#include <array>

#include <gclab/collectors/toolkit/spaces/backing.hpp>
#include <gclab/collectors/toolkit/tables/line_table.hpp>
#include <gclab/numa/home_nodes.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

class GCLAB_API MarkRegionSpace {
 public:
  static constexpr Bytes kLargestObject = 8_KiB;

  enum class Stock : std::uint8_t {
    kNarrow,  ///< It has holes, but only small ones.
    kRoomy,   ///< It has one that any object fits.
    kFree,
  };

  /// What a sweep found in a block.
  struct Survey {
    Address block;
    LineMask live;
    std::optional<Bytes> live_bytes{};  ///< If unknown, it is estimated from the lines,
    Bytes died{};                       ///< and from the objects that are known to have died.
  };

  struct Choice {
    Bytes room;
    Bytes most_live;
    bool spares_roomy = false;
    std::vector<Ref> spares_blocks_of{};
  };

  /// Under UseNUMA, it binds the range to the nodes in stripes.
  MarkRegionSpace(HeapContext& heap, Span range, Bytes initial);

  Backing& backing() { return backing_; }
  const Backing& backing() const { return backing_; }
  /// False if the system refuses.
  [[nodiscard]] bool commit_at_least(Bytes size);

  /// The blocks that are not free.
  Bytes used() const { return kBlockSize * totals_.used_blocks; }
  /// In the blocks of a stock other than kFree.
  Bytes holes(Stock stock) const {
    return kLineSize * totals_.stocked_lines.at(static_cast<std::size_t>(stock));
  }
  /// What the taken blocks had free.
  Bytes handed_out() const { return kLineSize * handed_out_lines_; }
  /// The lines that the sweeps left in use, and what they found or estimated to be live there.
  Bytes swept_lines() const { return kLineSize * totals_.swept_lines; }
  Bytes live() const { return totals_.live; }
  Bytes live_in(Address block) const { return Bytes{blocks_[index_of(block)].live}; }

  /// The lowest, on the caller's node if that has one, and up to `most` in all if the next ones are in that
  /// stock.
  Span take(Stock stock, std::size_t most);
  bool has_taken() const { return taken_.lowest().has_value(); }
  /// Since the last sweep(), as ascending runs.
  std::vector<Span> taken() const;
  /// A block that is taken stays so.
  void file(const Survey& survey);
  enum class Sweep : std::uint8_t { kTaken, kAll };
  /// Takes the taken blocks back from their owners. The workers survey and file those, or all that are in
  /// use, while one of them does what is to be done `meanwhile`.
  void sweep(Workers& workers, Sweep which, FunctionRef<Survey(Address)> survey,
             FunctionRef<void()> meanwhile);

  /// Takes the sparsest blocks out of stock and returns them, as long as what they hold fits in the room.
  /// What room is left goes to those that no trace has measured yet.
  std::vector<Address> condemn(Workers& workers, const Choice& choice, const LineTable& lines);

 private:
  /// The first three are the stocks.
  enum class State : std::uint8_t { kNarrow, kRoomy, kFree, kFull, kTaken, kCondemned };

  struct Block {
    State state = State::kFree;
    std::uint8_t free_lines = kLinesPerBlock;
    std::uint16_t live = 0;
    bool is_measured = false;
  };

  /// Differences too, which wrap round.
  struct Totals {
    void count(const Block& block, std::size_t times);
    void add(const Totals& more);

    std::size_t used_blocks = 0;
    std::array<std::size_t, 2> stocked_lines{};
    std::size_t swept_lines = 0;
    Bytes live;
  };

  /// What has become of some blocks in one group of an IndexSet. Workers can make these for different groups.
  struct alignas(64) Change {
    std::size_t group;
    std::uint64_t blocks = 0;
    std::array<std::uint64_t, 3> stocked{};
    Totals totals{};
  };

  std::size_t index_of(Address block) const { return (block - backing_.range().start) / kBlockSize; }
  Address block_at(std::size_t index) const { return backing_.range().start + kBlockSize * index; }
  IndexSet& stock_of(State state, std::size_t node) { return stocks_[static_cast<std::size_t>(state)][node]; }
  void add_committed();
  std::size_t node_of(std::size_t index) const { return index / stripe_ % nodes_.count(); }
  static Block after(Block block, const Survey& survey);
  void replace(std::size_t index, Block block, Change& change);
  void apply(const Change& change);
  /// The workers give each block of the changes what `successor(index)` returns.
  template <class Successor>
  void change_all(Workers& workers, const char* name, std::span<Change> changes, Successor successor,
                  FunctionRef<void()> meanwhile);
  std::vector<std::size_t> sparsest(const Choice& choice) const;
  void replace(std::size_t index, Block block);
  void set_state(std::size_t index, State state);

  Backing backing_;
  HomeNodes nodes_;
  std::size_t stripe_;                           ///< So many blocks in a row are on one node.
  std::vector<Block> blocks_;                    ///< The committed ones.
  std::array<std::vector<IndexSet>, 3> stocks_;  ///< By node.
  IndexSet taken_;
  std::size_t handed_out_lines_ = 0;
  Totals totals_;
};

}  // namespace gclab
