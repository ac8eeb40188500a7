// Counts the objects of a stopped heap by kind and tag.
#pragma once

#include <map>
#include <span>

#include <gclab/core/events/events.hpp>
#include <gclab/core/object/header.hpp>

namespace gclab::detail {

using TagNames = std::map<Tag, std::string>;

Histogram take_histogram(std::span<const Span> runs, const TagNames& names);

}  // namespace gclab::detail
