#include <gclab/core/detail/counters/counters.hpp>
namespace gclab::detail {
std::unique_ptr<EventSink> open_counters(CounterSources) { return nullptr; }
}
