// What glibc gained after 2.17, which clusters still run. A kernel that is newer than the C library takes the
// flags, and those who pass them allow for one that is not.
#pragma once

#include <cstddef>

#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(*-macro-usage, *-macro-to-enum): a newer <sys/mman.h> has them as macros.
#ifndef MAP_HUGE_SHIFT
#define MAP_HUGE_SHIFT 26
#endif
#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0x100000
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
// NOLINTEND(*-macro-usage, *-macro-to-enum)

namespace gclab::detail {

/// The kernel's number for the calling thread. Safe in a signal handler.
inline pid_t kernel_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

/// The bytes that malloc has handed out and not got back. Before glibc 2.33 the counts have 32 bits.
inline std::size_t malloc_in_use() {
#if __GLIBC_PREREQ(2, 33)
  const auto arenas = mallinfo2();
  return arenas.uordblks + arenas.hblkhd;
#else
  const auto arenas = mallinfo();
  return std::size_t{static_cast<unsigned>(arenas.uordblks)} + static_cast<unsigned>(arenas.hblkhd);
#endif
}

}  // namespace gclab::detail
