/* How shells, launchers and test runners tell that a program died of a signal. */
#include <signal.h>

#include "import/records.h"

#define SEGV_WORDS                                                                                                \
    "[Ss]egmentationfault|Memoryfault|Speicherzugriffsfehler|Erreurdesegmentation|"                               \
    "Violacióndesegmento|Erroredisegmentazione|Falhadesegmentação|Ошибкасегментирования|" \
    "Naruszenieochronypamięci|Segmentatiefout|段错误"
#define ABRT_WORDS                                                                                               \
    "Abort(?:ed|trap|ado)?|abort|IOTinstruction|Abgebrochen|Abandon|Annullato|Аварийныйостанов|" \
    "Przerwane|Afgebroken|已放弃|已中止"
#define BUS_WORDS "[Bb]userror|Bus-Zugriffsfehler|Erreurdubus|总线错误"
#define ILL_WORDS                                                                                  \
    "Illegalinstruction|illegalhardwareinstruction|UngültigerMaschinenbefehl|"                    \
    "Instructionnonpermise|非法指令"
#define FPE_WORDS "[Ff]loating(?:-?point)?exception|Gleitkomma-Ausnahme|浮点数例外"
#define TRAP_WORDS "Trace/(?:breakpoint|BPT)trap|tracetrap"
#define SYS_WORDS "Badsystemcall|invalidsystemcall"

#define DUMPED                                                                                                 \
    "\\((?:coredump(?:ed|creato)?|Speicherabzug[a-z]{0,12}|`core'generado|核心已转储|стекпамят|" \
    "образпамят|imagemdonúcleo|zrzutpamięci|geheugendump)"

enum {
    SIGNAL_STATUS = 128 /* and the signal's number, as an exit status */
};

static int signal_in_words(struct span words)
{
    static const struct {
        const char *pattern;
        int signal;
    } signals[] = {
        {SEGV_WORDS "|SegFault", SIGSEGV},
        {ABRT_WORDS, SIGABRT},
        {BUS_WORDS, SIGBUS},
        {ILL_WORDS "|Illegal", SIGILL},
        {FPE_WORDS "|Numerical", SIGFPE},
        {TRAP_WORDS, SIGTRAP},
        {SYS_WORDS, SIGSYS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        if (span_find(words, signals[i].pattern, NULL))
            return signals[i].signal;
    }
    return 0;
}

static bool names_job(struct span before)
{
    static const char job[] =
        "(?:(?:line|Zeile|ligne|sh):?\\d{1,9}:\\d{0,9}|\\[\\d{1,3}\\][+-]?\\d{0,9}|zsh:)$";
    enum {
        LONGEST = 40
    };
    return span_find(span_last(before, LONGEST), job, NULL);
}

/* Prose has these words too, so they need a mark of the shell's, or a line of their own. */
static bool is_shells_line(const struct match *match)
{
    static const char other_speaker[] =
        "(?:tasks?[\\d,-]{1,40}:|\\*\\*\\*\\[[^]]{1,100}\\]|EXITSTRING:)$";
    enum {
        LONGEST = 120
    };
    struct span words = match->groups[1];
    if (match->groups[2].length)
        return true;
    if (!words.gaps[0] || !words.gaps[words.length])
        return false;

    char after = words.gaps[words.length];
    bool is_alone = words.gaps[0] == GAP_LINE && (after == GAP_LINE || after == GAP_END) &&
                    !g_ascii_islower(words.text[0]) && words.length > strlen("Abort") &&
                    !strchr(".,)", span_at(match->after, 0) ?: ' ');
    return is_alone || names_job(match->before) ||
           span_find(span_last(match->before, LONGEST), other_speaker, NULL);
}

static struct crash *end_run(struct crashes *crashes, const struct match *record, int signal)
{
    struct crash *crash = &crashes->current;
    bool ends_panic = is_panic_message(crash->fault.message) && !crash->fault.signal;
    if (ends_panic)
        crash->fault.signal = signal;
    else
        crashes_begin(crashes, record, signal);
    crash->is_over = true;
    return crash;
}

static bool read_words(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = end_run(crashes, record, signal_in_words(record->groups[1]));
    struct span rest = record->after;
    span_take(&rest, ")");
    if (names_job(record->before) && rest.length && rest.gaps[0] == GAP_SPACE)
        circumstances_set(&crash->circumstances.application.name, field_program(rest));
    return true;
}

static bool read_fish(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = end_run(crashes, record, field_signal(record->groups[2]));
    circumstances_set(&crash->circumstances.application.name, field_program(record->groups[1]));
    return true;
}

/* Linux's numbers. Those of other signals tell of no fault. */
static int signal_of(struct span name)
{
    static const int faults[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
    int number = span_decimal(name) % SIGNAL_STATUS ?: field_signal(name) ?: signal_in_words(name);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        if (number == faults[i])
            return number;
    }
    return 0;
}

static bool names_fault(const struct match *match)
{
    return signal_of(match->groups[1]) != 0;
}

static bool is_fishs_fault(const struct match *match)
{
    return signal_of(match->groups[2]) != 0;
}

static bool read_ending(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = end_run(crashes, record, signal_of(record->groups[1]));
    struct match rank;
    if (span_find(record->before, "processrank(\\d{1,9})withPID\\d{1,9}onnode.{1,64}$", &rank))
        crash_note(crash, "The launcher names rank %d.", span_decimal(rank.groups[1]));
    return true;
}

static bool read_caught(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = crashes_begin(crashes, record, signal_of(record->groups[1]));
    struct match match;
    crash->is_from_handler = true;
    if (span_find(record->after, "^\\([^()]{1,100}ataddress", &match))
        crash->fault.has_address = span_take(&match.after, "(nil)") ||
                                   span_take_address(&match.after, &crash->fault.address);
    return true;
}

const struct rule shell_rules[] = {
    {"(" SEGV_WORDS "|" ABRT_WORDS "|" BUS_WORDS "|" ILL_WORDS "|" FPE_WORDS "|" TRAP_WORDS
     "|" SYS_WORDS ")(" DUMPED "|(?<=fault):11|(?<=trap):[56]|(?<=error):10|(?<=tion):[48])?",
     read_words, is_shells_line},
    {"fish:[^'\"]{0,64}['\"](.{1,300}?)['\"]terminatedbysignal(SIG[A-Z]{3,4})", read_fish,
     is_fishs_fault},
    {"(?|(?:exitedon|terminated(?:by|with)|(?:[Kk]illed|interrupted)by|died(?:of|from|with)|\\()"
     "signal:?(\\d{1,2})"
     "|KILLEDBYSIGNAL:(\\d{1,2})|code=(?:dumped|killed),status=(\\d{1,2})/"
     "|(?:terminatedby(?:signal)?|coredumpedwith|diedwith<Signals\\.)(SIG[A-Z]{3,4})"
     "|Signal(\\d{1,2})\\(SIG[A-Z]{3,4}\\)receivedbyPID|(?:with|Process(?:completed|finished)with)"
     "exit(?:code|status)(13\\d)"
     "|\\*\\*\\*Exception:(SegFault|Illegal|Numerical)|Subprocess(abort)ed\\*\\*\\*)",
     read_ending, names_fault},
    {"(?|(?:[Cc]aught|[Rr]eceived|[Ff]atal)signal:?(\\d{1,2})|receivedsignal(SIG[A-Z]{3,4}):)",
     read_caught, names_fault},
    {0},
};
