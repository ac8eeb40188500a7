// The flags that apply to allocation and pauses under every collector.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab::detail {

struct TlabFlags : FlagGroup {
  TlabFlags() : FlagGroup{"Thread-local allocation buffers"} {}

  Flag<bool> use_tlab{this, "UseTLAB", true, "Give each mutator a buffer of its own to allocate in"};
  Flag<bool> resize_tlab{this, "ResizeTLAB", true,
                         "After each collection, size a mutator's TLABs by how much it allocates"};
  Flag<Bytes> tlab_size{this, "TLABSize", 0_B, "Size of a mutator's first TLABs; 0 derives it from eden"};
  Flag<Bytes> min_tlab_size{this, "MinTLABSize", 2_KiB, "Smallest TLAB size"};
};

/// A runtime gives these itself, after its user's flags.
struct EmbeddingFlags : FlagGroup {
  EmbeddingFlags() : FlagGroup{"Embedding"} {}

  Flag<unsigned> immediate_bits{
      this, "GCImmediateBits", 0, between(0, 7),
      "A slot or root with any bit of this mask set is no reference; slots get 64 bits"};
  Flag<bool> conservative_roots{
      this, "GCConservativeRoots", false,
      "Take each word of the mutators' stacks and registers for a possible reference"};
};

struct RuntimeFlags : FlagGroup {
  RuntimeFlags() : FlagGroup{"Pauses and verification"} {}

  Flag<bool> disable_explicit_gc{this, "DisableExplicitGC", false, "Ignore System.gc()"};
  Flag<unsigned> soft_ref_ms_per_mb{this, "SoftRefLRUPolicyMSPerMB", 1000,
                                    "Milliseconds per free MB for which an unused soft reference is kept"};
  Flag<unsigned> gc_locker_retries{
      this, "GCLockerRetryAllocationCount", 2,
      "Waits for critical sections after which an allocation holds new ones off"};
  Flag<unsigned> thrash_limit{
      this, "GCThrashLimit", 1000,
      "Fail an allocation after so many full collections for one heap's worth; 0 is never"};
  Flag<bool> use_vm_thread{this, "UseVMThread", false,
                           "Run pauses on a thread of their own, not on the one that asks"};
  Flag<bool> verify_before_gc{this, "VerifyBeforeGC", false, "Check the heap before each collection"};
  Flag<bool> verify_during_gc{this, "VerifyDuringGC", false,
                              "Check after each remark that every reachable object is marked"};
  Flag<bool> verify_after_gc{
      this, "VerifyAfterGC", false,
      "Check the heap after each collection; with VerifyBeforeGC, also that the graph is unchanged"};
};

}  // namespace gclab::detail
