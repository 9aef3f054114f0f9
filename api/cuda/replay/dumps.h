/* A GPU tells where a fault was only in a core dump, which ends the process. */
#pragma once

extern const char *const cuda_dump_settings[];

char *cuda_describe_dump(const char *folder);
