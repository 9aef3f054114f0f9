/* Forks a child for each replay that the tool asks for, watches it, and has its fault inspected. */
#pragma once

/* Runs in the child, and never returns. `notice` is for loaded_script_open(). */
typedef void replay_function(int notice);

/* Returns when the tool has gone. */
void supervise_replays(replay_function *replay);
