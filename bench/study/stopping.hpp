// How many rounds a study needs that asks for a precision, or has a budget. It decides between rounds, from
// the folder alone, so a sweep that is resumed decides as one that was not.
#pragma once

#include <gclab/bench/study/folder.hpp>
#include <gclab/bench/study/study.hpp>

namespace gclab::bench::study {

struct Outlook {
  std::size_t more_rounds = 0;
  const char* stopped = nullptr;  ///< The key whose limit is reached, if there are to be no more.
  std::string account;            ///< In words.
};

/// For a folder whose planned rounds have all run.
Outlook outlook_for(const Folder& folder, const Study& study);

}  // namespace gclab::bench::study
