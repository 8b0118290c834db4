// The request to stop, from Ctrl-C, SIGTERM or a failure of the recorder. Every wait for a device heeds it.
#pragma once

#include <stop_token>
#include "shard_spec/error.h"

namespace sweep {

class Interrupted : public MachineError {
public:
    Interrupted() : MachineError("interrupted") {}
};

// A second Ctrl-C ends the process at once.
void stop_on_signals();
void request_stop();
bool stop_requested();
// From now on this thread also stops, alone, when the token does.
void stop_thread_with(std::stop_token token);
// Readable once a stop has been requested.
int stop_descriptor();

}  // namespace sweep
