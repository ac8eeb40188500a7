// A line of flags is parsed and sized. No heap is made, since flags can name files to write.
#include <gclab/collectors/hotspot/sizing/sizing.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"
#include "support/sound_sizes.hpp"

namespace gclab::fuzz {

bool try_flags(std::string_view input) {
  if (may_name_options_file(input)) return false;
  return is_accepted([&] {
    FlagSet flags = collectors().flags(input.size() % 2 == 0 ? Dialect::kJdk8 : Dialect::kJdk7);
    // Most mutations spoil a name, and would never get as far as sizing.
    if (input.size() % 7 != 0) flags.parse(split_flags("-XX:+IgnoreUnrecognizedVMOptions"));
    flags.parse(split_flags(input));
    const std::string flaw{test::flaw_in(size_heap(collectors(), flags, {8, 16_GiB}))};
    GCLAB_CHECK(flaw.empty(), flaw.c_str());
  });
}

}  // namespace gclab::fuzz
