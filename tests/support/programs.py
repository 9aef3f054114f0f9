"""The programs of tests/apps whose faults must replay; `make test` takes the main ones."""
MAIN_PROGRAMS = [
    "index-from-earlier-kernel", "escaped-particle", "goto-into-barrier-loop", "printf-wide-vector",
    "image-write-rejected", "sampler-bad-handle", "double-only-misaligned",
]
OTHER_PROGRAMS = [
    "array-take-wild-index", "event-released-in-own-callback", "guarded-barrier-in-uneven-loop",
    "host-array-as-kernel-argument", "included-header-struct-mismatch", "late-fault-after-long-run",
    "linked-units-disagree-on-signature", "local-memory-over-limit", "overrun-aborts-in-free",
    "private-array-stack-overflow", "released-buffer-still-bound", "released-event-in-wait-list",
    "staging-freed-before-write", "user-event-never-set",
]
