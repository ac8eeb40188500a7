// Numbered items that are each too small for a task, cut into batches that are not.
#pragma once

#include <algorithm>
#include <cstddef>

namespace gclab::detail {

struct Batches {
  std::size_t items;
  std::size_t size;

  std::size_t count() const { return (items + size - 1) / size; }

  template <class Action>
  void for_items_of(std::size_t batch, Action action) const {
    for (std::size_t item = batch * size; item < std::min(items, (batch + 1) * size); ++item) action(item);
  }
};

}  // namespace gclab::detail
