// <gclab/gclab.h>. The example and the package's test compile it as C.
#include <atomic>

#include <gmock/gmock.h>

#include <gclab/collectors/c_api/handles.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

gclab_heap* create_in_c(const std::string& flags, gclab_options options = {}) {
  std::vector<std::string> words = split_flags(flags);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  options.flags = pointers.data();
  return gclab_heap_create(&options);
}

auto has_failed(gclab_status status, const std::string& phrase) {
  return testing::FieldsAre(status, testing::HasSubstr(phrase));
}

class CApi : public testing::TestWithParam<std::string> {
 protected:
  CApi() { gclab_define_record(heap_, &node_, 100'000, 2, sizeof(long)); }
  ~CApi() override {
    gclab_detach(mutator_);
    gclab_heap_destroy(heap_);
  }

  long& number(gclab_ref node) const { return *static_cast<long*>(gclab_data(node, &node_)); }
  gclab_ref new_node(long value) {
    gclab_ref node = gclab_allocate(mutator_, &node_);
    number(node) = value;
    return node;
  }
  void collect() {
    for (const bool fully : {false, true}) EXPECT_TRUE(gclab_collect(mutator_, fully));
  }

  gclab_heap* heap_ = create_in_c(kVerify + "-Xms16m -Xmx16m " + GetParam());
  gclab_mutator* mutator_ = gclab_attach(heap_);
  gclab_type node_{};
};

INSTANTIATE_TEST_SUITE_P(, CApi,
                         testing::Values(kParallel, "-XX:+UseG1GC -XX:ObjectAlignmentInBytes=32",
                                         kStickyImmix, kLxr + "-XX:-UseCompressedOops",
                                         kShenandoah + "-XX:HeapBaseMinAddress=160g"),
                         name_after_flags);

TEST_P(CApi, MakesAndReadsTheHeadersThatCppDoes) {
  Mutator& in_cpp = c_api::owner_of(mutator_);
  const auto expect_alike = [&](gclab_ref object, const std::function<Ref()>& twin) {
    const Header header = header_of(detail::from_c(object));
    for (const bool hashed : {false, true}) {
      if (hashed) gclab_identity_hash(mutator_, object);
      EXPECT_EQ(gclab_tag(object), header.tag());
      EXPECT_EQ(gclab_reference_count(mutator_, object), in_cpp.reference_count(detail::from_c(object)));
      if (header.kind() == Kind::kDataArray) {
        EXPECT_EQ(gclab_byte_count(object), header.array_payload().count);
      }
    }
    EXPECT_EQ(header, header_of(twin()));
  };
  for (const std::size_t length : {0, 1, 2, 3, 7, 100, 511, 1022, 1023, 4088, 4096, 70'000}) {
    expect_alike(gclab_allocate_references(mutator_, length, 4095),
                 [&] { return in_cpp.allocate_references(length, 4095); });
    expect_alike(gclab_allocate_array(mutator_, length, 3, 9),
                 [&] { return in_cpp.allocate_array<char>(length * 3, 9); });
  }
  expect_alike(new_node(1), [&] { return in_cpp.allocate(heap_->define_record<long>(100'000, 2)); });
}

TEST_P(CApi, RootsOfEveryKindFollowTheirObjects) {
  gclab_ref* const local = gclab_push(mutator_, new_node(1));
  gclab_global* const global = gclab_global_create(mutator_, nullptr);
  gclab_global_set(global, new_node(2));
  std::array<gclab_ref, 2> own{};
  const auto list = [](void* root, gclab_visitor* visitor) {
    gclab_visit_roots(visitor, static_cast<gclab_ref*>(root), 1);
  };
  const std::array sources{gclab_root_source_create(heap_, nullptr, list, own.data()),
                           gclab_root_source_create(heap_, mutator_, list, &own[1])};
  own[0] = new_node(3);
  own[1] = new_node(4);
  collect();
  gclab_ref young = new_node(5);
  gclab_store(mutator_, *local, 1, young);
  collect();
  EXPECT_EQ(number(*local), 1);
  EXPECT_EQ(number(gclab_global_get(global)), 2);
  EXPECT_EQ(number(own[0]) * 10 + number(own[1]), 34);
  EXPECT_EQ(number(gclab_load(mutator_, *local, 1)), 5);

  gclab_push(mutator_, nullptr);
  gclab_pop(mutator_, local);
  EXPECT_EQ(gclab_push(mutator_, nullptr), local);
  gclab_global_destroy(global);
  for (gclab_root_source* source : sources) gclab_root_source_destroy(source);
}

TEST_P(CApi, SwapsCopiesAndFills) {
  gclab_ref* const array = gclab_push(mutator_, gclab_allocate_references(mutator_, 5, 0));
  gclab_ref node = new_node(7);
  gclab_fill_references(mutator_, *array, 0, 2, node);
  gclab_copy_references(mutator_, *array, 1, *array, 3, 2);
  EXPECT_FALSE(gclab_compare_and_swap(mutator_, *array, 2, node, nullptr));
  EXPECT_TRUE(gclab_compare_and_swap(mutator_, *array, 0, node, nullptr));
  for (std::size_t index = 0; index < 5; ++index)
    EXPECT_EQ(gclab_load(mutator_, *array, index), index % 2 == 1 ? node : nullptr);
}

TEST_P(CApi, HoldsObjectsWeakly) {
  gclab_queue* const queue = gclab_queue_create(heap_);
  gclab_ref* const target = gclab_push(mutator_, new_node(1));
  gclab_ref* const soft = gclab_push(mutator_, gclab_make_soft_reference(mutator_, new_node(2), nullptr));
  gclab_ref* const weak = gclab_push(mutator_, gclab_make_weak_reference(mutator_, *target, queue));
  gclab_ref* const phantom = gclab_push(mutator_, gclab_make_phantom_reference(mutator_, *target, nullptr));
  gclab_ref* const ephemeron = gclab_push(mutator_, gclab_make_ephemeron(mutator_, *target, *soft, nullptr));
  EXPECT_TRUE(gclab_finalize(mutator_, new_node(3), queue));
  collect();
  EXPECT_EQ(number(gclab_queue_poll(mutator_, queue)), 3);
  EXPECT_EQ(gclab_referent(mutator_, *weak), *target);
  EXPECT_EQ(gclab_ephemeron_value(mutator_, *ephemeron), *soft);
  *target = nullptr;
  collect();
  EXPECT_EQ(gclab_queue_poll(mutator_, queue), *weak);
  EXPECT_TRUE(gclab_is_cleared(mutator_, *phantom) && gclab_is_cleared(mutator_, *ephemeron));
  EXPECT_EQ(number(gclab_referent(mutator_, *soft)), 2);
  gclab_queue_destroy(queue);
}

TEST_P(CApi, LetsAnotherThreadCollectWhileItPollsOrIsBlocked) {
  std::atomic<int> collections{0};
  std::jthread other{[&] {
    gclab_mutator* const mutator = gclab_attach(heap_);
    while (collections < 3) collections += gclab_collect(mutator, true) ? 1 : 0;
    gclab_detach(mutator);
  }};
  while (collections == 0) gclab_poll(mutator_);
  gclab_block(mutator_);
  other.join();
  gclab_unblock(mutator_);
  EXPECT_EQ(collections, 3);
}

TEST_P(CApi, MovesNothingInACriticalSection) {
  gclab_enter_critical_section(mutator_);
  gclab_ref node = new_node(1);
  gclab_ref* const root = gclab_push(mutator_, node);
  collect();
  EXPECT_EQ(*root, node);
  gclab_leave_critical_section(mutator_);
  EXPECT_EQ(number(*root), 1);
}

TEST_P(CApi, GivesNullForWhatCannotBeAllocatedAndGoesOn) {
  EXPECT_EQ(gclab_allocate_array(mutator_, SIZE_MAX / 8 + 2, 8, 0), nullptr);
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_OUT_OF_MEMORY, "exceeds VM limit"));
  EXPECT_EQ(gclab_allocate_references(mutator_, 1, 4096), nullptr);
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_REFUSED, "4095"));
  gclab_type huge{};
  EXPECT_FALSE(gclab_define_record(heap_, &huge, 0, 70'000, 0));
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_REFUSED, "use an array"));

  ASSERT_TRUE(gclab_define_record(heap_, &huge, 0, 1, 400'000));
  gclab_ref* const list = gclab_push(mutator_, nullptr);
  while (gclab_ref head = gclab_allocate(mutator_, &huge))
    gclab_store(mutator_, head, 0, std::exchange(*list, head));
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_OUT_OF_MEMORY, "out of memory"));
  *list = nullptr;
  EXPECT_NE(gclab_allocate(mutator_, &huge), nullptr);
}

TEST(CHeaps, AreRefusedWithAMessage) {
  EXPECT_EQ(create_in_c("-Xmxlots"), nullptr);
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_REFUSED, "-Xmxlots"));
  EXPECT_EQ(create_in_c("-XX:+UseG1GC -XX:-GCConservativeRoots", {.conservative_roots = true}), nullptr);
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_REFUSED, "immix, sticky-immix, lxr"));
  std::string path = "absent.so";
  const std::array<char*, 2> plugins{path.data()};
  EXPECT_EQ(create_in_c("", {.plugins = plugins.data()}), nullptr);
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_REFUSED, path));
  std::jthread{[] { EXPECT_EQ(gclab_last_error().status, GCLAB_OK); }};
}

TEST(CHeaps, ThatCannotPinOrScanSaySo) {
  gclab_heap* const heap = create_in_c(kSerial + "-Xmx16m -XX:ConcGCThreads=2");
  EXPECT_THAT(gclab_heap_warning(heap, 0), testing::HasSubstr("ConcGCThreads"));
  EXPECT_EQ(gclab_heap_warning(heap, 1), nullptr);
  gclab_mutator* const mutator = gclab_attach(heap);
  EXPECT_EQ(gclab_pin_create(mutator, gclab_allocate_references(mutator, 1, 0)), nullptr);
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_REFUSED, "cannot pin"));
  EXPECT_EQ(gclab_root_range_create(heap, &heap, 8), nullptr);
  EXPECT_THAT(gclab_last_error(), has_failed(GCLAB_REFUSED, "GCConservativeRoots"));
  gclab_detach(mutator);
  gclab_heap_destroy(heap);
}

TEST(CHeaps, TakeImmediatesPinsAndRanges) {
  gclab_heap* const heap =
      create_in_c(kVerify + "-Xmx16m", {.conservative_roots = true, .immediate_bits = 3});
  gclab_mutator* const mutator = gclab_attach(heap);
  std::vector<gclab_ref> held(2);
  gclab_root_range* const range = gclab_root_range_create(heap, held.data(), sizeof(void*));
  for (gclab_ref& array : held) {
    array = gclab_allocate_references(mutator, 1, 0);
    gclab_store(mutator, array, 0, gclab_immediate(UINTPTR_MAX - 1));
  }
  gclab_pin* const pin = gclab_pin_create(mutator, held[1]);
  for (int count = 0; count < 30'000; ++count) gclab_allocate_array(mutator, 1000, 1, 0);
  for (gclab_ref array : held) {
    EXPECT_TRUE(gclab_is_immediate(mutator, gclab_load(mutator, array, 0)));
    EXPECT_EQ(gclab_bits(gclab_load(mutator, array, 0)), UINTPTR_MAX - 1);
  }
  gclab_pin_destroy(pin);
  gclab_root_range_destroy(range);
  gclab_detach(mutator);
  gclab_heap_destroy(heap);
}

}  // namespace
}  // namespace gclab::test
