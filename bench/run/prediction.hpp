// What a result adds when its workers were simulated: the costs that were assumed, and where time was lost.
#pragma once

#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench {

Json simulation_json(const Heap& heap, const Totals& totals);
void add_prediction_lines(std::vector<TableLine>& lines, const Heap& heap, const Totals& totals);

}  // namespace gclab::bench
