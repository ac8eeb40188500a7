// One worker's room in the old generation during a young collection.
//
// While the indexed lists have enough to offer, each small object gets a block of its own size, from batches
// that the worker takes. The rest come from a linear block. Otherwise that block is the worker's copy buffer,
// and promotion is as cheap as into a compacted space.
#pragma once

#include "free_lists.hpp"

namespace gclab::cms {

class FreeListSpace;

class alignas(64) PromotionLists final : public Promoter {
 public:
  explicit PromotionLists(FreeListSpace& space) : space_{space} {}

  Span claim(Bytes minimum, Bytes preferred) override;
  void give_back(Span unused) override;

  /// Returns the linear block, reports the demand, and makes room for the blocks that are left, which it
  /// counts. One thread at a time.
  std::size_t retire();
  /// Once all have retired. Any worker.
  void return_batches();

 private:
  struct List {
    std::vector<Address> blocks;
    std::size_t demand = 0;
    bool exhausted = false;    ///< The shared lists have no more.
    std::size_t position = 0;  ///< Where the blocks go back to.
  };

  Span take_exact(Bytes size);
  Span take_linear(Bytes size, Bytes preferred);
  Span take_shared(Bytes minimum, Bytes preferred);
  void put_back(Span unused);

  FreeListSpace& space_;
  FreeLists::BySize<List> lists_;
  std::vector<Bytes> sizes_;  ///< Those with any demand.
  Span linear_;
  Bytes promoted_;
};

}  // namespace gclab::cms
