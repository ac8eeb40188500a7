// The smallest heap in which an input completes three times out of three.
#pragma once

#include <stdexcept>

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/study/setup.hpp>

namespace gclab::bench::study {

/// A probe crashed or gave a wrong result, so no answer could be trusted.
class ProbeFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Its `bytes`, its `probes`, and whether it was `cached` in the user's cache folder. Throws ProbeFault, and
/// ConfigError if no heap will do. `live_data` is as an Input's.
Json find_minimum_heap(const Setup& setup, Bytes live_data, double timeout, bool use_cache);

}  // namespace gclab::bench::study
