// The words that the `java` command reads for itself, before it hands the rest to the JVM.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/api.hpp>

namespace gclab::detail {

/// The options with two dashes that a JVM runs with, as a FlagSpelling writes them.
std::vector<std::string> long_launcher_options();
/// One of those, with or without a value.
GCLAB_API bool is_long_launcher_option(std::string_view word);

/// As -cp, --add-opens and -jar do.
GCLAB_API bool takes_next_word(std::string_view word);

/// "java", or a path to it.
GCLAB_API bool is_java_command(std::string_view word);

/// Whether the JVM's options end here, as at -jar, -version or a main class. Unless the line `expects_class`,
/// only a name such as kafka.Kafka counts as a class, so that a flag that lacks its dash is still refused.
bool names_program(std::string_view word, bool expects_class);

}  // namespace gclab::detail
