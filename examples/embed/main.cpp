// A small Lisp on a gclab heap: its command line and exit status. docs/guide/embed.md walks through the rest.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <memory>

#include "interpreter.hpp"
#include "reader.hpp"

namespace lisp {
namespace {

constexpr int kBadInput = 2;
constexpr int kOutOfMemory = 3;

std::string read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rb"), std::fclose};
  std::string text;
  for (int letter = 0; file && (letter = std::getc(file.get())) != EOF;) text += static_cast<char>(letter);
  if (!file || std::ferror(file.get()) != 0) throw Error{std::strerror(errno)};
  return text;
}

void run_program(Heap& heap, const std::string& text) {
  Runtime runtime{heap};
  Interpreter::run(runtime, [&](Interpreter& interpreter) {
    interpreter.define_keywords();
    interpreter.define_builtins();
    interpreter.evaluate(read_program(interpreter.values, runtime.symbols, text));
  });
  if (runtime.failure) std::rethrow_exception(runtime.failure);
}

int report(int status, const std::string& message) {
  std::cerr << message << '\n';
  return status;
}

}  // namespace
}  // namespace lisp

int main(int argc, char** argv) {
  using namespace lisp;
  gclab::HeapOptions options;
  std::vector<std::string> files;
  std::vector<std::string> plugins;
  for (int index = 1; index < argc; ++index) {
    if (argv[index] == std::string_view{"--plugin"} && index + 1 < argc) {
      plugins.emplace_back(argv[++index]);
    } else {
      (argv[index][0] == '-' ? options.flags : files).emplace_back(argv[index]);
    }
  }
  if (files.size() != 1)
    return report(kBadInput, "usage: lisp [--plugin LIB.so] [flags such as -XX:+UseSerialGC -Xmx16m] FILE");
  const std::string& path = files.front();

  try {
    gclab::Registry registry = gclab::builtin_collectors();
    for (const std::string& plugin : plugins) gclab::load_plugin(registry, plugin);
    options.flags.push_back("-XX:GCImmediateBits=" + std::to_string(kIntegerBit));
    Heap heap{registry, options};
    for (const std::string& warning : heap.warnings()) std::cerr << "lisp: warning: " << warning << '\n';
    run_program(heap, read_file(path));
  } catch (const Error& error) {
    const std::string line = error.line != 0 ? ":" + std::to_string(error.line) : "";
    return report(kBadInput, path + line + ": " + error.what());
  } catch (const gclab::ConfigError& error) {
    return report(kBadInput, std::string{"lisp: "} + error.what());
  } catch (const gclab::OutOfMemory& error) {
    return report(kOutOfMemory, path + ": " + error.what() + "; -Xmx sets its size");
  } catch (const std::bad_alloc&) {
    return report(kOutOfMemory, path + ": the process is out of memory");
  }
}
