// What tests may change in G1.
#pragma once

#include <functional>

#include "cycle.hpp"

namespace gclab::g1 {

struct Hooks {
  std::function<void(Stage)> between_steps;  ///< See Pacer.
  // Either of these, turned off, loses objects.
  bool pre_barrier = true;
  bool post_barrier = true;
};

}  // namespace gclab::g1
