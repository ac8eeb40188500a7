// What is fuzzed. A target takes any bytes. It returns whether gclab accepted them, and ends the process if
// gclab does anything but accept them or refuse them with a message.
#pragma once

#include <array>
#include <string_view>

namespace gclab::fuzz {

bool try_flags(std::string_view input);
bool try_options(std::string_view input);
bool try_study(std::string_view input);
bool try_jvm_log(std::string_view input);
bool try_scenario(std::string_view input);
bool try_hprof(std::string_view input);
bool try_archive(std::string_view input);
bool try_recording(std::string_view input);

struct Target {
  std::string_view name;
  bool (*accepts)(std::string_view input);
};

inline constexpr std::array kTargets{Target{"flags", try_flags},       Target{"options", try_options},
                                     Target{"study", try_study},       Target{"jvm_log", try_jvm_log},
                                     Target{"scenario", try_scenario}, Target{"hprof", try_hprof},
                                     Target{"archive", try_archive},   Target{"recording", try_recording}};

}  // namespace gclab::fuzz
