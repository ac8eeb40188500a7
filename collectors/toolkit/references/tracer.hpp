// What reference processing needs of a trace. Each kernel implements it, as does a collector that traces by
// itself.
#pragma once

#include <gclab/workers/workers.hpp>

namespace gclab {

class Tracer {
 public:
  virtual ~Tracer() = default;

  /// Where a condemned object now is, or null if it has not been reached. Only while nobody traces.
  virtual Ref survivor(Ref object) const = 0;
  /// Reaches a condemned object, queues its children, and returns where it now is.
  virtual Ref keep_alive(Worker& worker, Ref object) = 0;
  /// Traces from what the worker has queued, until its queue is empty.
  virtual void drain(Worker& worker) = 0;
};

}  // namespace gclab
