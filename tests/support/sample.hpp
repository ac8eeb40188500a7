// Under the sanitizers, where GCLAB_TEST_SAMPLE is set, a test that repeats itself takes fewer turns.
#pragma once

#include <cstdlib>

namespace gclab::test {

inline bool is_sampled() { return std::getenv("GCLAB_TEST_SAMPLE") != nullptr; }

inline int sampled(int turns) { return is_sampled() ? turns / 4 : turns; }

}  // namespace gclab::test
