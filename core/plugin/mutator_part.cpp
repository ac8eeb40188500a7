#include <gclab/core/plugin/collector.hpp>

namespace gclab {

Span MutatorPart::allocate(Collector& collector, const Allocation& request) {
  return collector.allocate(request);
}

}  // namespace gclab
