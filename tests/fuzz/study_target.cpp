// A study's file is read, with its pasted flags and #SBATCH lines. The copy that a sweep would store must
// read as the same study. Nothing is run.
#include <gclab/bench/study/study.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"

namespace gclab::fuzz {

bool try_study(std::string_view input) {
  const auto copy_of = [](std::string_view text) {
    return bench::study::read_study(MemoryFile{text}.path(), {}).as_toml;
  };
  std::string copy;
  if (may_name_options_file(input) || !is_accepted([&] { copy = copy_of(input); })) return false;
  GCLAB_CHECK(copy_of(copy) == copy, "the stored copy is another study");
  return true;
}

}  // namespace gclab::fuzz
