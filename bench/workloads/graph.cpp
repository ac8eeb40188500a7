// A random directed graph under constant rewiring: following any edge misses the cache.
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class Graph final : public TwinWorkload {
 public:
  using TwinWorkload::TwinWorkload;

  void run(auto m) {
    const int unit = share(1'000'000);
    const std::int64_t steps = churn(unit);
    vertices_.set(java::new_references(m, count_));
    for (int id = 0; id < count_; ++id) m.store(vertices_, id, new_vertex(m, id, 0));
    for (std::int64_t done = 0; done < steps; done += unit) {
      // Afresh for each unit of work, or ever more replaced vertices would linger.
      for (int id = 0; id < count_; ++id) {
        wire(m, m.load(vertices_, id));
        m.poll();
      }
      rewire(m, done + 1, std::min(steps, done + unit));
    }
  }

  /// Removes every fifth id, and every edge that leads to one.
  void drop(auto m, int round) {
    for (int id = 0; id < count_; ++id) {
      m.poll();
      if (id % 5 == round) {
        m.store(vertices_, id, Ref{});
      } else if (const Ref vertex = m.load(vertices_, id)) {
        for_each_edge([&](Edge edge) {
          const Ref target = m.load(vertex, edge);
          if (target && fields(target).id % 5 == round) m.store(vertex, edge, Ref{});
        });
      }
    }
  }

  void fold_live(auto m) {
    for_each(m, vertices_.get(), [&](Ref vertex) {
      if (!vertex) return;
      const Vertex& own = fields(vertex);
      fold(own.weight + own.born + own.id + own.visits);
      for_each_edge([&](Edge edge) {
        const Ref target = m.load(vertex, edge);
        fold(target ? fields(target).weight : 0);
      });
    });
  }

 private:
  enum Edge { kA, kB, kC, kEdges };
  struct Vertex {
    int id;
    int visits;
    std::uint64_t weight;
    std::uint64_t born;
  };

  /// Not a loop: the twin has three fields, and so no loop either.
  [[gnu::flatten]] static void for_each_edge(auto visit) {
    visit(kA);
    visit(kB);
    visit(kC);
  }

  Vertex& fields(Ref vertex) const { return Mutator::data(vertex, vertex_); }

  Ref new_vertex(auto m, int id, std::int64_t step) {
    const Ref vertex = m.allocate(vertex_);
    fields(vertex) = {.id = id, .weight = next(), .born = static_cast<std::uint64_t>(step)};
    return vertex;
  }

  Ref pick(auto m) { return m.load(vertices_, below(count_)); }

  void wire(auto m, Ref vertex) {
    for_each_edge([&](Edge edge) { m.store(vertex, edge, pick(m)); });
  }

  void rewire(auto m, std::int64_t first, std::int64_t last) {
    for (std::int64_t step = first; step <= last; ++step) {
      // Replace one vertex. The old one lingers, edgeless, until nothing points at it.
      const int id = below(count_);
      const Ref fresh = new_vertex(m, id, step);
      const Ref old = m.load(vertices_, id);
      for_each_edge([&](Edge edge) { m.store(old, edge, Ref{}); });
      m.store(vertices_, id, fresh);
      wire(m, fresh);

      // Turn one edge of another vertex towards it.
      const Ref from = pick(m);
      m.store(from, kC, m.load(from, kB));
      m.store(from, kB, m.load(from, kA));
      m.store(from, kA, fresh);
      ++fields(from).visits;

      const int from_id = fields(from).id;
      const int visits = fields(m.load(fresh, kA)).visits;
      trail_.set(java::new_array<int>(m, 96));
      const std::span trail = ints(trail_);
      trail[0] = from_id;
      trail[1] = visits;
      fold(trail[0] + trail[1]);
    }
  }

  const Record<Vertex> vertex_ = heap().define_record<Vertex>(named(1, "vertex"), kEdges);
  const int count_ = share(1'700'000);
  Global vertices_{heap()};
  Global trail_{heap()};
};

}  // namespace

void add_graph(Registry& registry) {
  registry.add<Twin<Graph>>("graph", "A random graph, where following any edge misses the cache",
                            {.heap_size = 1024_MiB, .young_size = 64_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
