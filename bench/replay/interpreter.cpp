// Invariant: the scenario's names are the only roots, and it alone allocates.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/replay/interpreter.hpp>
#include <gclab/bench/run/java_arrays.hpp>

namespace gclab::bench::replay {
namespace {

constexpr std::string_view kTable = "an array of references";
constexpr std::string_view kReference = "a soft, weak or phantom reference";

std::string_view describe(Ref object) {
  if (!object) return "null";
  if (Mutator::kind(object) == Kind::kDataArray) return "a byte array";
  return Mutator::kind(object) == Kind::kReferenceArray ? kTable : kReference;
}

class Interpreter {
 public:
  Interpreter(Mutator& mutator, const Scenario& scenario)
      : scenario_{scenario},
        cleared_(scenario.labels.size()),
        mutator_{mutator},
        roots_(scenario.names.size()),
        source_{mutator, [this](RootSource::Visitor visit) { visit(roots_); }} {}

  void run() {
    Heap& heap = mutator_.heap();
    const std::span start_up = scenario_.start_up();
    if (runs_shared(heap) && !start_up.empty()) {
      for (std::size_t root = 0, roots = roots_of(start_up); root < roots; ++root)
        roots_[root] = find_shared(heap, std::string{scenario_.names[root]});
    } else {
      run(start_up);
    }
    if (wants_archive(heap)) archive(roots_of(start_up));
    run(std::span{scenario_.statements}.subspan(start_up.size()));
  }

  std::vector<Probe> probes() const {
    std::vector<Probe> taken;
    for (std::size_t label = 0; label < cleared_.size(); ++label) {
      if (const std::optional<bool> cleared = cleared_[label])
        taken.push_back({scenario_.labels[label], *cleared});
    }
    std::ranges::sort(taken, {}, &Probe::label);
    return taken;
  }

 private:
  /// Names are numbered as they first appear, so those of the opening statements come first.
  static std::size_t roots_of(std::span<const Statement> opening) {
    std::size_t roots = 0;
    for (const Statement& statement : opening) {
      if (statement.verb != Verb::kGarbage) roots = std::max(roots, std::size_t{statement.root} + 1);
    }
    return roots;
  }

  /// No statement writes into a byte array.
  void archive(std::size_t roots) {
    std::vector<SharedRoot> named;
    named.reserve(roots);
    for (std::size_t root = 0; root < roots; ++root)
      named.push_back({std::string{scenario_.names[root]}, roots_[root]});
    write_archive(mutator_, named, [](Ref object) { return Mutator::kind(object) == Kind::kDataArray; });
  }

  void run(std::span<const Statement> statements) {
    while (!statements.empty()) {
      const Statement& statement = statements.front();
      const std::size_t body = statement.verb == Verb::kRepeat ? statement.other : 0;
      execute(statement, statements.subspan(1, body));
      statements = statements.subspan(1 + body);
    }
  }

  void execute(const Statement& statement, std::span<const Statement> body) {
    const std::size_t root = statement.root;
    const std::size_t other = statement.other;
    switch (statement.verb) {
      case Verb::kAlloc:
        roots_[root] = new_bytes(statement);
        break;
      case Verb::kDrop:
        roots_[root] = {};
        break;
      case Verb::kGarbage:
        for (std::size_t left = statement.count / statement.size; left > 0; --left) new_bytes(statement);
        break;
      case Verb::kRefs:
        roots_[root] = new_table(statement);
        break;
      case Verb::kList:
        roots_[root] = new_table(statement);
        [[fallthrough]];
      case Verb::kFill:
        fill(statement);
        break;
      case Verb::kThin:
        thin(statement);
        break;
      case Verb::kSet:
        mutator_.store(roots_[root], checked_index(statement), roots_[other]);
        break;
      case Verb::kGet:
        roots_[other] = mutator_.load(roots_[root], checked_index(statement));
        break;
      case Verb::kSoft:
        roots_[root] = make_soft_reference(mutator_, roots_[other]);
        break;
      case Verb::kWeak:
        roots_[root] = make_weak_reference(mutator_, roots_[other]);
        break;
      case Verb::kPhantom:
        roots_[root] = make_phantom_reference(mutator_, roots_[other]);
        break;
      case Verb::kProbe:
        require(statement, kReference, R"("soft", "weak" or "phantom")");
        cleared_[other] = is_cleared(mutator_, roots_[root]);
        break;
      case Verb::kGc:
        mutator_.collect(Collection::kFull);
        break;
      case Verb::kRepeat:
        for (std::size_t left = statement.count; left > 0; --left) run(body);
        break;
    }
  }

  Ref new_bytes(const Statement& statement) {
    return statement.permanent ? java::new_array<std::byte>(mutator_, statement.size, Permanent{})
                               : java::new_array<std::byte>(mutator_, statement.size);
  }

  Ref new_table(const Statement& statement) {
    return statement.permanent ? java::new_references(mutator_, statement.count, Permanent{})
                               : java::new_references(mutator_, statement.count);
  }

  void fill(const Statement& statement) {
    const Ref& table = roots_[statement.root];  // The root itself, which collections update.
    for (std::size_t slot = 0, length = table_length(statement); slot < length; ++slot) {
      if (!mutator_.load(table, slot)) mutator_.store(table, slot, new_bytes(statement));
    }
  }

  void thin(const Statement& statement) {
    for (std::size_t slot = 0, length = table_length(statement); slot < length; ++slot) {
      if (slot % statement.count != 0) mutator_.store(roots_[statement.root], slot, Ref{});
    }
  }

  void require(const Statement& statement, std::string_view wanted, std::string_view makers) const {
    const std::string_view found = describe(roots_[statement.root]);
    if (found == wanted) return;
    throw scenario_.error_at(
        statement.line, fmt::format("{} is {}, not {}; {} makes one", shown(scenario_.names[statement.root]),
                                    found, wanted, makers));
  }

  std::size_t table_length(const Statement& statement) const {
    require(statement, kTable, R"("refs" or "list")");
    return java::length(mutator_, roots_[statement.root]);
  }

  std::size_t checked_index(const Statement& statement) const {
    const std::size_t length = table_length(statement);
    if (statement.count < length) return statement.count;
    throw scenario_.error_at(statement.line,
                             fmt::format("index {} is out of range: {} has {} slots, counted from 0",
                                         statement.count, shown(scenario_.names[statement.root]), length));
  }

  const Scenario& scenario_;
  std::vector<std::optional<bool>> cleared_;  ///< By label.
  Mutator& mutator_;
  std::vector<Ref> roots_;
  RootSource source_;
};

}  // namespace

std::string archive_identity(const Scenario& scenario) {
  std::string identity;
  for (const Statement& statement : scenario.start_up()) {
    identity += fmt::format("{} {} {} {}\n", static_cast<int>(statement.verb),
                            statement.verb == Verb::kGarbage ? "" : scenario.names[statement.root],
                            statement.count, statement.size);
  }
  return identity;
}

RunResult run_scenario(Heap& heap, const Scenario& scenario, EventSpool* spool) {
  RunResult result;
  Mutator mutator{heap};
  Interpreter interpreter{mutator, scenario};
  Window window{mutator, spool};
  try {
    interpreter.run();
  } catch (const OutOfMemory& error) {
    result.outcome = error.shortage();
  }
  result.measurement = window.close();
  result.probes = interpreter.probes();
  result.lines.push_back({"scenario", scenario.path});
  result.add_json = [path = scenario.path](Json& document) { document["scenario"] = path; };
  return result;
}

}  // namespace gclab::bench::replay
