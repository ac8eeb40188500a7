#include <gclab/collectors/c_api/handles.hpp>

namespace gclab::c_api {
namespace {

/// It keeps the message alive, with no copy that could fail.
thread_local std::exception_ptr last_exception;
thread_local gclab_error last_error{GCLAB_OK, ""};

}  // namespace

void note_failure() noexcept {
  last_exception = std::current_exception();
  try {
    throw;
  } catch (const std::bad_alloc& error) {
    last_error = {GCLAB_OUT_OF_MEMORY, error.what()};
  } catch (const std::exception& error) {
    last_error = {GCLAB_REFUSED, error.what()};
  } catch (...) {
    last_error = {GCLAB_REFUSED, "a plug-in has thrown something that is no std::exception"};
  }
}

}  // namespace gclab::c_api

gclab_error gclab_last_error() noexcept { return gclab::c_api::last_error; }
