// Whether a heap maps a shared archive, or is there to write one.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct SharingFlags : FlagGroup {
  SharingFlags() : FlagGroup{"Shared spaces"} {}

  Flag<std::string> file{this, "SharedArchiveFile", "", "The archive; without one, nothing is shared"};
  Flag<bool> dump{this, "DumpSharedSpaces", false, "Write the archive, and do not map it"};
  Flag<bool> use{this, "UseSharedSpaces", true, "Map the archive; if that fails, warn and run unshared"};
  Flag<bool> require{this, "RequireSharedSpaces", false, "Refuse to run unshared"};
  Flag<Bytes> read_only_size{this, "SharedReadOnlySize", 16_MiB, between(0, (8_GiB).count),
                             "When dumping, the room for immutable objects"};
  Flag<Bytes> read_write_size{this, "SharedReadWriteSize", 16_MiB, between(0, (8_GiB).count),
                              "When dumping, the room for the others"};
  Flag<Bytes> base_address{this, "SharedBaseAddress", 32_GiB, between((2_MiB).count, 1ULL << 47),
                           "When dumping with 64-bit references, the address that the archive will need"};

 private:
  FlagSpelling::Action set(bool dumps, bool uses, bool requires_it) {
    return [=, this](const FlagSpelling::Use&) {
      dump.give(dumps);
      use.give(uses);
      require.give(requires_it);
    };
  }

  FlagSpelling share_dump_{this, "-Xshare:dump", "Short for DumpSharedSpaces", set(true, false, false)};
  FlagSpelling share_on_{this, "-Xshare:on", "Short for UseSharedSpaces and RequireSharedSpaces",
                         set(false, true, true)};
  FlagSpelling share_auto_{this, "-Xshare:auto", "Short for UseSharedSpaces alone", set(false, true, false)};
  FlagSpelling share_off_{this, "-Xshare:off", "Turns all three off", set(false, false, false)};
};

}  // namespace gclab
