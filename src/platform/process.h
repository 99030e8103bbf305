#pragma once

// This process, its signals and the programs that it starts. The browser build has none of these.

#include <functional>
#include <string>
#include <vector>

namespace irscope::platform {

/// The program's own file, or "" if the system does not say.
std::string program_path();
/// The file that holds this code, which is irscope's library or else the program.
std::string binary_path();

void set_variable(const char* name, const std::string& value);

/// Replaces this process by the command. Returns only if it cannot be started.
void replace_process(std::vector<std::string> words);

/// Whether a browser that is started here would be seen.
bool has_display();
/// Starts `browser`, or the system's own if that is empty. Returns false if it cannot be started.
bool open_in_browser(std::string address, std::string browser);

/// Has `clean_up`, which must be safe in a signal handler, called when a signal ends the process. A closed
/// pipe and a limit on the size of files become errors of `write`.
void handle_signals(void (*clean_up)());
/// Calls `start`, and then waits for Ctrl-C or a request to end. No thread that it starts gets those signals.
void run_until_interrupted(const std::function<void()>& start);

}  // namespace irscope::platform
