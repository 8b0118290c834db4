// The request to stop, from Ctrl-C, SIGTERM or a failure of the recorder. Every wait for a device heeds it.
#pragma once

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
// Readable once a stop has been requested.
int stop_descriptor();

}  // namespace sweep
