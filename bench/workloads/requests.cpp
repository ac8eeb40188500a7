// A server: short-lived request graphs, a window of them in flight, and sessions that expire.
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class Requests final : public TwinWorkload {
 public:
  explicit Requests(Setup& setup) : TwinWorkload{setup}, log_{setup.requests} { log_.reserve(requests_); }

  void run(auto m) {
    const int count = share(300'000);
    const int window = share(8'000);
    const int active = count / 16;
    sessions_.set(java::new_references(m, count));
    in_flight_.set(java::new_references(m, window));
    for (int i = 0; i < count; ++i) m.store(sessions_, i, new_session(m));

    int newest = count - 1;
    int slot = 0;
    log_.begin();
    for (std::int64_t id = 0; id < requests_; ++id) {
      // A login replaces the oldest session; most traffic goes to the newest sixteenth.
      if (id % 16 == 0) {
        newest = (newest + 1) % count;
        m.store(sessions_, newest, new_session(m));
      }
      const int range = below(16) == 0 ? count : active;
      const int age = below(range);
      const Local request{m, parse(m, static_cast<int>(id))};
      m.store(request, kSession, m.load(sessions_, (newest + count - age) % count));
      m.store(request, kResponse, render<2>(m, Local{m, m.load(request, kHeaders)}));
      if (below(4) == 0) record(m, Local{m, m.load(request, kSession)});

      if (const Ref done = m.load(in_flight_, slot)) fold_reply(m, done);
      m.store(in_flight_, slot, request);
      if (++slot == window) slot = 0;
      log_.end();
    }
  }

  void drop(auto m, int /*round*/) { drop_fifth(m, sessions_.get()); }

  void fold_live(auto m) {
    for_each(m, sessions_.get(), [&](Ref session) {
      if (session) fold_session(m, session);
    });
    for_each(m, in_flight_.get(), [&](Ref request) {
      if (request) fold_request(m, request);
    });
  }

 private:
  enum RequestSlot { kHeaders, kBody, kSession, kResponse, kRequestSlots };
  enum HeaderSlot { kNext, kText, kHeaderSlots };
  enum PartSlot { kLeft, kRight, kSource, kPartSlots };
  enum SessionSlot { kProfile, kHistory, kSessionSlots };
  enum EventSlot { kDetail, kEventSlots };
  struct Session {
    std::uint64_t token;
    int events;
  };
  static constexpr int kHistoryLength = 4;

  int& id_of(Operand request) const { return Mutator::data(request, request_); }
  int& name_of(Operand header) const { return Mutator::data(header, header_); }
  Session& fields(Operand session) const { return Mutator::data(session, session_); }
  std::uint64_t& stamp_of(Operand event) const { return Mutator::data(event, event_); }

  Ref new_session(auto m) {
    const Local session{m, m.allocate(session_)};
    const std::uint64_t token = next();
    fields(session).token = token;
    m.store(session, kProfile, numbers(m, 32, static_cast<std::uint32_t>(token)));
    m.store(session, kHistory, java::new_references(m, kHistoryLength));
    for (int i = 0; i < kHistoryLength; ++i) record(m, session);
    return session.get();
  }

  void record(auto m, const Local& session) {
    const Local event{m, m.allocate(event_)};
    const std::uint64_t stamp = next();
    stamp_of(event) = stamp;
    m.store(event, kDetail, numbers(m, 8, static_cast<std::uint32_t>(stamp)));
    m.store(m.load(session, kHistory), fields(session).events++ % kHistoryLength, event);
  }

  Ref parse(auto m, int id) {
    const Local request{m, m.allocate(request_)};
    id_of(request) = id;
    for (int i = 3 + below(4); i > 0; --i) {
      const Local header{m, m.allocate(header_)};
      const int name = next_int();
      name_of(header) = name;
      m.store(header, kText, numbers(m, 4, name));
      m.store(header, kNext, m.load(request, kHeaders));
      m.store(request, kHeaders, header);
    }
    m.store(request, kBody, numbers(m, 8 + 8 * below(8), id));
    return request.get();
  }

  /// Needs kDepth + 1 headers.
  template <int kDepth>
  Ref render(auto m, const Local& source) {
    const Ref fresh = m.allocate(part_);
    m.store(fresh, kSource, source);
    if constexpr (kDepth == 0) {
      return fresh;
    } else {
      const Local part{m, fresh};
      m.store(part, kLeft, render<kDepth - 1>(m, source));
      m.store(part, kRight, render<kDepth - 1>(m, Local{m, m.load(source, kNext)}));
      return part.get();
    }
  }

  void fold_reply(auto m, Ref request) {
    const Ref part = m.load(m.load(m.load(request, kResponse), kRight), kLeft);
    fold(name_of(m.load(part, kSource)) + std::int64_t{ints(m.load(request, kBody))[1]});
  }

  void fold_session(auto m, Ref session) {
    fold(fields(session).token + fields(session).events);
    fold_numbers(m.load(session, kProfile));
    for_each(m, m.load(session, kHistory), [&](Ref event) {
      fold(stamp_of(event));
      fold_numbers(m.load(event, kDetail));
    });
  }

  void fold_request(auto m, Ref request) {
    fold(fields(m.load(request, kSession)).token + id_of(request));
    fold_numbers(m.load(request, kBody));
    for (Ref header = m.load(request, kHeaders); header; header = m.load(header, kNext)) {
      fold_numbers(m.load(header, kText));
    }
    fold_part(m, m.load(request, kResponse));
  }

  void fold_part(auto m, Ref part) {
    if (!part) return;
    fold(name_of(m.load(part, kSource)));
    fold_part(m, m.load(part, kLeft));
    fold_part(m, m.load(part, kRight));
  }

  const Record<int> request_ = heap().define_record<int>(named(1, "request"), kRequestSlots);
  const Record<int> header_ = heap().define_record<int>(named(2, "header"), kHeaderSlots);
  const RecordType part_ = heap().define_record(named(3, "part"), kPartSlots);
  const Record<Session> session_ = heap().define_record<Session>(named(4, "session"), kSessionSlots);
  const Record<std::uint64_t> event_ = heap().define_record<std::uint64_t>(named(5, "event"), kEventSlots);
  const std::int64_t requests_ = churn(share(3'000'000));
  Global sessions_{heap()};
  Global in_flight_{heap()};
  RequestLog& log_;
};

}  // namespace

void add_requests(Registry& registry) {
  registry.add<Twin<Requests>>("requests",
                               "A server with short requests and sessions that expire; try --mutators 4",
                               {.heap_size = 1024_MiB, .young_size = 128_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
