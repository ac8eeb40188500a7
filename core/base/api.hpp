// The library hides every symbol but those marked GCLAB_API. A mark in `detail` is for inline code and the
// gclab command, and promises nothing.
#pragma once

#define GCLAB_API [[gnu::visibility("default")]]
