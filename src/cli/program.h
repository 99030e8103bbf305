#pragma once

/// Runs the command line. Unlike the rest of the library, it takes over the process's signals and heap. An
/// installed program is only a call of this, so that a wheel holds the code once.
extern "C" [[gnu::visibility("default")]] int irscope_main(int count, char** words);
