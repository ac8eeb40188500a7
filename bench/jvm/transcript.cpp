#include <gclab/bench/jvm/transcript.hpp>

namespace gclab::bench::jvm {

bool holds_jvm_options(std::string_view entry) {
  const std::string_view name = entry.substr(0, entry.find('='));
  return name == "JAVA_TOOL_OPTIONS" || name == "_JAVA_OPTIONS" || name == "JDK_JAVA_OPTIONS";
}

Transcript transcript_of(const std::vector<std::string>& command) {
  Pipe pipe;
  Child child{command,
              {.output = pipe.writer.get(), .errors = pipe.writer.get(), .withheld = holds_jvm_options}};
  pipe.writer.reset();
  Transcript transcript;
  for (std::string line; read_line(pipe.reader.get(), line);) {
    if (!line.empty()) transcript.lines.push_back(line);
  }
  transcript.exit = child.wait();
  return transcript;
}

}  // namespace gclab::bench::jvm
