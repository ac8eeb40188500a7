// The blocks of whole lines that the classic log puts around a record.
#pragma once

#include <gclab/core/events/events.hpp>

namespace gclab::detail {

/// `when` is "before" or "after". Empty without a histogram.
std::string histogram_block(const std::optional<Histogram>& histogram, std::string_view when);

/// That of PrintAdaptiveSizePolicy. Empty if nothing was decided.
std::string sizing_block(const SizingReport& report, double seconds, std::uint64_t collection);

}  // namespace gclab::detail
