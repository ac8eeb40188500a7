// All that can make this machine's times differ from another's, and nothing that identifies it.
#pragma once

#include <string>

#include <gclab/bench/run/json.hpp>

namespace gclab::bench::study {

Json machine_json();
/// Equal for machines whose results may be pooled.
std::string id_of_machine(Json machine);

}  // namespace gclab::bench::study
