/*
 * The tables of a GPU's core dump, after the description in NVIDIA's cudacoredump.h. Each is a
 * section whose sh_link and sh_info name the row that it belongs to. Later drivers add fields at a
 * row's end, so a row may be shorter or longer than its struct here.
 */
#pragma once

#include <elf.h>
#include <stdint.h>

enum {
    DUMP_MACHINE = 190
};

/* Section types, from SHT_LOUSER. */
enum dump_table {
    TABLE_CUBIN = 7, /* as it was loaded, so with the addresses that it ran at */
    TABLE_CALLERS = 8,
    TABLE_DEVICES = 9,
    TABLE_PROCESSORS = 11,
    TABLE_GRIDS = 12,
    TABLE_BLOCKS = 13,
    TABLE_WARPS = 14,
    TABLE_THREADS = 15,
    TABLE_MAKER = 22,
};

/* A `name` or `detail` is an offset in the section .strtab. */
struct device_row {
    uint64_t name;
    uint64_t chip_name;
    uint64_t architecture_name;
};

struct processor_row {
    uint32_t unread[2];
    uint32_t exception; /* also of warps that have ended since */
    uint32_t has_error_address;
    uint64_t error_address;
    uint32_t unread_too[4];
    uint64_t detail;
};

struct grid_row {
    uint64_t id;
    uint64_t unread[2];
    uint64_t entry_address;
    uint32_t unread_too[10];
    uint32_t size[3];
    uint32_t block_size[3];
};

struct block_row {
    uint64_t grid_id;
    uint32_t index[3];
};

struct warp_row {
    uint64_t error_address;
    uint32_t unread[4];
    uint32_t has_error_address;
};

struct thread_row {
    uint64_t address;
    uint32_t unread[3];
    uint32_t index[3];
    uint32_t exception;
};

struct caller_row {
    uint64_t unread;
    uint64_t return_address;
};

struct maker_row {
    uint64_t unread;
    uint32_t driver_version[2];
    uint32_t api_version[2];
    uint32_t flags;
    uint32_t time;
};
