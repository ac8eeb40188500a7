// The Mirror's pins and conservative roots.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <gclab/bench/conformance/mirror.hpp>

namespace gclab::bench::conformance {

void Mirror::fix(std::size_t index) {
  const Object object = root(index);
  if (!object || test().fixing == Fixing::kNone) return;
  if (test().fixing == Fixing::kByPins) return roots_.pin(index);
  const Bytes last = node(object).header.size() - 1_B;
  const std::array offsets{0_B, last, Bytes{random_.below(last.count)}};
  roots_.point_into(index, offsets.at(random_.below(offsets.size())), /*on_stack=*/random_.one_in(2));
}

void Mirror::scatter_words(Object near) {
  scattered_range_.reset();
  scattered_.resize(random_.below(300));
  for (Address& word : scattered_) {
    const Span among =
        near && !random_.one_in(3) ? Span::of(near.ref.address() - 16_KiB, 32_KiB) : inspector_.heap();
    word = among.start + Bytes{random_.below(among.size().count)};
  }
  scattered_range_.emplace(mutator_.heap(), std::as_bytes(std::span{scattered_}));
}

void Mirror::collect_among(std::vector<Address> words, Collection collection) {
  const Span shared = Span::of(roots_.shared().array.get().address(), roots_.shared().header.size());
  std::erase_if(words, [&](Address word) {
    const auto next = std::ranges::upper_bound(model_.extents, word, {}, &Span::end);
    return (next != model_.extents.end() && next->contains(word)) || shared.contains(word) ||
           inspector_.found_for(word);
  });
  const ConservativeRange range{mutator_.heap(), std::as_bytes(std::span{words})};
  collect(collection);
  for (const Address word : words) {
    if (const Ref found = inspector_.found_for(word); found && stage_.collects_fully) {
      fail({{"a conservative root has revived what was dead",
             fmt::format("no object for the word {:#x}", word.bits), describe(header_of(found))},
            "unknown",
            found.address()});
    }
  }
}

}  // namespace gclab::bench::conformance
