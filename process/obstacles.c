#include "process/obstacles.h"

#include "core/base/scope.h"

#define NO_NAMESPACE "(?i)creat\\w+ (?:a )?new namespace"

/* The first that fits counts. One with a setting fits only where that has the value. */
static const struct known_obstacle {
    const char *complaint;
    const char *setting;
    const char *value;
    struct obstacle obstacle;
} known_obstacles[] = {
    {"Unknown option",
     NULL,
     NULL,
     {"this bubblewrap is too old", "install bubblewrap 0.7 or later"}},
    {NO_NAMESPACE,
     "user/max_user_namespaces",
     "0",
     {"the kernel allows no user namespaces",
      "run `sysctl user.max_user_namespaces=1000` as root"}},
    {NO_NAMESPACE,
     "kernel/unprivileged_userns_clone",
     "0",
     {"the kernel allows user namespaces only to root",
      "run `sysctl kernel.unprivileged_userns_clone=1` as root"}},
    {"uid map|RTM_NEWADDR",
     "kernel/apparmor_restrict_unprivileged_userns",
     "1",
     {"AppArmor keeps bwrap from using a user namespace",
      "as root, write `abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` "
      "to /etc/apparmor.d/bwrap and run `systemctl reload apparmor`"}},
    {"mount proc",
     NULL,
     NULL,
     {"parts of /proc are covered, as in a container",
      "start the container with `--security-opt systempaths=unconfined`"}},
    {NO_NAMESPACE "|pivot_root|make / slave|uid map|RTM_NEWADDR",
     NULL,
     NULL,
     {"namespaces or mounts are forbidden here, as in a container or a chroot",
      "run it outside, or start the container with `--security-opt seccomp=unconfined "
      "--security-opt apparmor=unconfined --security-opt systempaths=unconfined`"}},
};

static bool has_setting(const struct known_obstacle *known, const char *settings)
{
    g_autofree char *path = g_build_filename(settings, known->setting, NULL);
    g_autofree char *value = NULL;
    return g_file_get_contents(path, &value, NULL, NULL) &&
           strcmp(g_strstrip(value), known->value) == 0;
}

struct obstacle obstacle_of(const char *complaint, const char *settings)
{
    if (!complaint)
        return (struct obstacle){"bwrap is not on PATH", "install bubblewrap"};

    for (size_t i = 0; i < G_N_ELEMENTS(known_obstacles); i++) {
        const struct known_obstacle *known = &known_obstacles[i];
        if (g_regex_match_simple(known->complaint, complaint, G_REGEX_RAW, 0) &&
            (!known->setting || has_setting(known, settings)))
            return known->obstacle;
    }
    return (struct obstacle){NULL,
                             "make `bwrap --unshare-all --ro-bind / / --proc /proc true` work"};
}
