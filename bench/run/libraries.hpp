// The versions of the libraries that this process loaded, which need not be those that it was built against.
#pragma once

#include <gclab/bench/run/json.hpp>

namespace gclab::bench {

/// By name; null where a library does not say.
Json libraries_json();

}  // namespace gclab::bench
