// Sets up what the process inherits, its signals and standard streams, so that no fault there harms a result.
#pragma once

namespace gclab::bench {

/// For the main thread, before it opens a file or starts another thread.
void prepare_surroundings();

}  // namespace gclab::bench
