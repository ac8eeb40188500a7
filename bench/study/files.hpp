// Reads and writes the files of a study.
#pragma once

#include <filesystem>
#include <string>

#include <gclab/bench/run/json.hpp>

namespace gclab::bench::study {

namespace fs = std::filesystem;

/// Null if the file is missing or no JSON object.
Json read_json(const fs::path& path);
/// Whole or not at all, and with its schema.
void write_json(const fs::path& path, Json document);
/// Both give what there is, or nothing.
std::string read_text(const fs::path& path);
std::string last_line(const fs::path& path);

}  // namespace gclab::bench::study
