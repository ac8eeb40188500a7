#include <fmt/format.h>

#include <gclab/bench/study/setup.hpp>

namespace gclab::bench::study {
namespace {

Words with_heap(Words flags, std::optional<Bytes> heap) {
  if (heap) append(flags, {fmt::format("-Xms{}m", *heap / 1_MiB), fmt::format("-Xmx{}m", *heap / 1_MiB)});
  return flags;
}

}  // namespace

Sizing Setup::check(std::optional<Bytes> heap) const { return engine->size(with_heap(flags, heap)); }

Words Setup::arguments(const std::string& command, std::optional<Bytes> heap) const {
  Words words{command, input};
  for (const Words& part : {engine->arguments_for(flags), options, with_heap(flags, heap), program})
    append(words, part);
  return words;
}

}  // namespace gclab::bench::study
