#include <fmt/format.h>

#include <gclab/bench/study/setup.hpp>

namespace gclab::bench::study {
namespace {

std::vector<std::string> with_heap(std::vector<std::string> flags, std::optional<Bytes> heap) {
  if (heap)
    flags.insert(flags.end(), {fmt::format("-Xms{}m", *heap / 1_MiB), fmt::format("-Xmx{}m", *heap / 1_MiB)});
  return flags;
}

}  // namespace

HeapSizes Setup::check(std::optional<Bytes> heap) const {
  return registry.size(registry.flags(dialect, with_heap(flags, heap)));
}

std::vector<std::string> Setup::arguments(const std::string& command, std::optional<Bytes> heap) const {
  std::vector<std::string> words{command, input};
  for (const std::string& plugin : plugins) words.insert(words.end(), {"--plugin", plugin});
  if (dialect != Dialect::kJdk8) words.insert(words.end(), {"--dialect", std::string{name_of(dialect)}});
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), flags.begin(), flags.end());
  return with_heap(std::move(words), heap);
}

}  // namespace gclab::bench::study
