// LXR (Zhao, Blackburn and McKinley, PLDI 2022): reference counts on Immix's heap, in short pauses, with a
// concurrent trace for what they miss. docs/reference/lxr.md explains it.
//
//   1. Mutators allocate objects that have no count, and log the first store into each old slot.
//   2. A pause evacuates the young objects that the roots and the logged slots reach. It notes an
//      increment for what each of those slots holds now, and a decrement for what it held.  counting.hpp
//   3. Concurrently, the counts are changed, and lines without any are freed.               reclaimer.hpp
//   4. Now and then a pause also starts a trace, which runs when 3 has nothing to do.       cycle.hpp
//   5. A pause ends it, and 3 then frees all that is not marked.
//   6. The next few pauses also evacuate the sparse blocks that it chose.                   evacuator.hpp
//
// lxr.cpp has the pauses, and policy.hpp the decisions.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::lxr {

struct Hooks {
  /// For tests. It makes the background thread's steps short, and is asked before each, with the phase's
  /// name.
  std::function<bool(std::string_view phase)> allows_step{};
};

void add_to(Registry& registry, const std::string& name, const Hooks& hooks = {});

}  // namespace gclab::lxr
