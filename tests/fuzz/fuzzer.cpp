// libFuzzer's way in: gclab_fuzzer --target=NAME, and then libFuzzer's own arguments.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "fuzz/targets.hpp"

namespace {

const gclab::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const gclab::fuzz::Target& target : gclab::fuzz::kTargets) {
    if (*count > 1 && (*arguments)[1] == "--target=" + std::string{target.name}) chosen = &target;
  }
  if (chosen != nullptr) return 0;
  std::fputs("the first argument is --target=NAME, for one of the names that scripts/fuzz lists\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
