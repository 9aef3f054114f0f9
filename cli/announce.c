#include <signal.h>

#include "announce/sending.h"
#include "cli/output.h"
#include "cli/verb.h"

static struct error *run_announce(struct invocation *invocation)
{
    SCOPED(announce_settings) settings = {0};
    TRY(announce_settings_read(invocation->arguments[0], &settings));
    signal(SIGPIPE, SIG_IGN);

    SCOPED(table) table = table_new("RECEIVER\tTEST MESSAGE");
    FOR_EACH (receiver, settings.receivers) {
        SCOPED(message) message = message_for_test(&settings);
        AUTO(error) error = message_send(&message, receiver, &(struct sending){0});
        table_add(&table, "%s", receiver->name);
        table_add(&table, "%s%s", error ? "failed: " : "sent", error ? error->message : "");
        if (error)
            invocation->exit_status = EXIT_FAILURE;
    }
    table_print(&table, "");
    return NULL;
}

const struct verb verb_announce = {
    .name = "announce",
    .arguments = "FILE",
    .summary = "send a test message to each receiver of `serve --announce FILE`",
    .details = "It exits with 1 if any of them does not take it.",
    .example = "crashtool announce /etc/crashtool/announce.conf",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run_announce,
};
