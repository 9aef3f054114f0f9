#include "core/trace/stack.h"

/* clang-format off */
SHAPE(pair,
      FIELD(pair, name),
      FIELD(pair, value));

SHAPE(frame,
      FIELD(frame, function),
      FIELD(frame, file),
      FIELD(frame, line),
      FIELD(frame, module),
      ADDRESS_FIELD(frame, address),
      ADDRESS_FIELD(frame, offset),
      FIELD(frame, inlined),
      LIST_FIELD(frame, arguments, pair));

SHAPE(stack,
      FIELD(stack, thread_id),
      FIELD(stack, thread_name),
      FIELD(stack, test),
      LIST_FIELD(stack, frames, frame),
      LIST_FIELD(stack, python_frames, frame));
/* clang-format on */
