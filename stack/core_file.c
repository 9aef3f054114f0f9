#include "stack/core_file.h"

#include <gelf.h>
#include <sys/procfs.h>
#include <sys/stat.h>

#include "core/journal/crash.h"

enum {
    MOST_THREADS = 4096,
    MOST_SEGMENTS = 1 << 17,
    LARGEST_NOTES = 256 << 20,
};

struct note {
    const char *bytes;
    size_t size;
};

/* One entry of NT_FILE. The paths follow the last. */
struct mapped_file {
    uint64_t start;
    uint64_t end;
    uint64_t page;
};

bool core_file_has_magic(const void *start, size_t size)
{
    return size >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
}

/* ---- Segments */

static int compare_segments(const void *first, const void *second)
{
    const struct core_segment *a = first;
    const struct core_segment *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static void sort_segments(struct core_file *core)
{
    if (core->segments.count > 0)
        qsort(core->segments.items, core->segments.count, sizeof(struct core_segment),
              compare_segments);
}

static int compare_address(const void *address, const void *item)
{
    const struct core_segment *segment = item;
    uint64_t wanted = *(const uint64_t *)address;
    return (wanted >= segment->end) - (wanted < segment->start);
}

static struct core_segment *find_segment(const struct core_file *core, size_t count,
                                         uint64_t address)
{
    return count ? bsearch(&address, core->segments.items, count, sizeof(struct core_segment),
                           compare_address)
                 : NULL;
}

const struct core_segment *core_segment_at(const struct core_file *core, uint64_t address)
{
    return find_segment(core, core->segments.count, address);
}

static void add_segment(struct core_file *core, const GElf_Phdr *header, uint64_t file_size)
{
    if (header->p_memsz == 0 || header->p_memsz > UINT64_MAX - header->p_vaddr)
        return;

    uint64_t present = file_size - MIN(file_size, header->p_offset);
    core->is_cut_short |= present < header->p_filesz;
    *list_add(&core->segments) = (struct core_segment){
        .start = header->p_vaddr,
        .end = header->p_vaddr + header->p_memsz,
        .stored = MIN(MIN(header->p_filesz, header->p_memsz), present),
        .position = header->p_offset,
        .flags = header->p_flags,
    };
}

bool core_read(const struct core_file *core, uint64_t address, void *target, size_t size)
{
    for (size_t done = 0; done < size;) {
        const struct core_segment *segment = core_segment_at(core, address + done);
        uint64_t offset = segment ? address + done - segment->start : 0;
        if (!segment || offset >= segment->stored)
            return false;

        ssize_t part =
            pread(core->descriptor, (char *)target + done,
                  MIN(size - done, segment->stored - offset), (off_t)(segment->position + offset));
        if (part <= 0)
            return false;
        done += part;
    }
    return true;
}

/* ---- Notes */

static bool copy_note(struct note note, void *target, size_t size)
{
    if (note.size >= size)
        memcpy(target, note.bytes, size);
    return note.size >= size;
}

/* The thread that took the signal comes first. */
static void read_thread(struct core_file *core, struct note note)
{
    struct elf_prstatus status;
    struct user_regs_struct registers;
    if (!copy_note(note, &status, sizeof status) || core->others.list.count == MOST_THREADS)
        return;
    memcpy(&registers, status.pr_reg, sizeof registers);

    bool is_first = !core->faulting && core->others.list.count == 0;
    if (is_first && is_fault_signal(status.pr_cursig)) {
        core->faulting = g_new0(struct thread_snapshot, 1);
        core->faulting->thread_id = status.pr_pid;
        core->faulting->signal = status.pr_cursig;
        registers_from_ptrace(core->faulting->registers, &registers);
        return;
    }

    struct stopped_thread *thread = list_add(&core->others.list);
    *thread = (struct stopped_thread){.id = status.pr_pid, .has_registers = true};
    registers_from_ptrace(thread->registers, &registers);
}

/* gdb writes one after each thread. */
static void read_signal(struct core_file *core, struct note note)
{
    siginfo_t info;
    if (!core->faulting || core->others.list.count > 0 || !copy_note(note, &info, sizeof info))
        return;

    core->faulting->signal_code = info.si_code;
    core->faulting->address = (uintptr_t)info.si_addr;
}

static void read_process(struct core_file *core, struct note note)
{
    struct elf_prpsinfo process;
    if (core->name || !copy_note(note, &process, sizeof process))
        return;

    core->process = process.pr_pid;
    core->name = g_utf8_make_valid(process.pr_fname,
                                   (gssize)strnlen(process.pr_fname, sizeof process.pr_fname));
}

static void read_start_values(struct core_file *core, struct note note)
{
    for (Elf64_auxv_t pair; copy_note(note, &pair, sizeof pair);) {
        if (pair.a_type == AT_ENTRY)
            core->entry = pair.a_un.a_val;
        if (pair.a_type == AT_SYSINFO_EHDR)
            core->vdso = pair.a_un.a_val;
        note = (struct note){note.bytes + sizeof pair, note.size - sizeof pair};
    }
}

/* gdb gives no segment to a mapping that it leaves out, as it does with code. */
static void read_files(struct core_file *core, struct note note)
{
    struct {
        uint64_t count;
        uint64_t page_size;
    } head;
    if (!copy_note(note, &head, sizeof head) ||
        head.count > (note.size - sizeof head) / sizeof(struct mapped_file))
        return;

    size_t sorted = core->segments.count;
    const char *end = note.bytes + note.size;
    const char *path = note.bytes + sizeof head + head.count * sizeof(struct mapped_file);
    for (size_t i = 0; i < head.count && path < end && core->segments.count < MOST_SEGMENTS; i++) {
        struct mapped_file file;
        memcpy(&file, note.bytes + sizeof head + i * sizeof file, sizeof file);

        struct core_segment *segment = find_segment(core, sorted, file.start);
        if (!segment) {
            segment = list_add(&core->segments);
            *segment = (struct core_segment){file.start, file.end, .flags = PF_R | PF_X};
        }
        g_free(segment->path);
        segment->path = g_strndup(path, strnlen(path, MIN(end - path, PATH_MAX)));
        segment->offset = file.page * head.page_size;
        path += strnlen(path, end - path) + 1;
    }
    sort_segments(core);
}

static void read_note(struct core_file *core, unsigned type, struct note note)
{
    switch (type) {
    case NT_PRSTATUS:
        return read_thread(core, note);
    case NT_SIGINFO:
        return read_signal(core, note);
    case NT_PRPSINFO:
        return read_process(core, note);
    case NT_AUXV:
        return read_start_values(core, note);
    case NT_FILE:
        return read_files(core, note);
    default:
        return;
    }
}

static void read_notes(struct core_file *core, Elf *elf, const GElf_Phdr *segment)
{
    Elf_Data *data =
        segment->p_filesz > LARGEST_NOTES
            ? NULL
            : elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
    GElf_Nhdr header;
    size_t name;
    size_t contents;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &header, &name, &contents));) {
        const char *bytes = data->d_buf;
        if (header.n_namesz == sizeof "CORE" && memcmp(bytes + name, "CORE", sizeof "CORE") == 0)
            read_note(core, header.n_type, (struct note){bytes + contents, header.n_descsz});
    }
}

/* ---- The file */

static struct error *check_header(Elf *elf)
{
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return error_new(ERROR_INVALID, "the core file is cut short within its first bytes");
    if (header.e_type != ET_CORE)
        return error_new(ERROR_INVALID, "this is a program or a library, not a core file; "
                                        "a core's program goes after --executable");
    if (header.e_machine != PROCESSOR_ELF_MACHINE || gelf_getclass(elf) != ELFCLASS64)
        return error_new(ERROR_INVALID, "the core file is of another kind of processor; "
                                        "import it on such a machine");
    return NULL;
}

static struct error *read_elf(struct core_file *core, Elf *elf, uint64_t file_size)
{
    TRY(check_header(elf));

    GElf_Phdr header;
    GElf_Phdr notes = {0};
    for (int i = 0; i < MOST_SEGMENTS && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_LOAD)
            add_segment(core, &header, file_size);
        else if (header.p_type == PT_NOTE && !notes.p_filesz)
            notes = header;
    }
    sort_segments(core);
    read_notes(core, elf, &notes);

    if (!core->faulting && core->others.list.count == 0)
        return error_new(ERROR_INVALID, "the core file holds no thread, so it was probably cut "
                                        "short; raise `ulimit -c`, or copy it again");
    return NULL;
}

struct error *core_file_open(int descriptor, struct core_file **core)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return error_from_errno("cannot read the core file");

    AUTO(core_file) opened = g_new0(struct core_file, 1);
    opened->descriptor = descriptor;
    opened->time = status.st_mtime;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    struct error *error = read_elf(opened, elf, status.st_size);
    elf_end(elf);
    TRY(error);

    *core = g_steal_pointer(&opened);
    return NULL;
}

void core_file_free(struct core_file *core)
{
    FOR_EACH (segment, core->segments)
        g_free(segment->path);
    g_free(core->segments.items);
    g_free(core->others.list.items);
    g_free(core->faulting);
    g_free(core->name);
    g_free(core);
}
