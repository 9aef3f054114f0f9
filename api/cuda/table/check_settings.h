/*
 * The variables that tell the device `ptx` what to check, of which the first three need only be
 * set; and the words by which its findings are told apart.
 */
#pragma once

/* It goes on after an access that is out of bounds, but so near that a GPU would mostly let it be.
 */
#define PTX_FORGIVES "CRASHTOOL_PTX_FORGIVES"

/* It tells only of what ends a launch. */
#define PTX_IS_QUIET "CRASHTOOL_PTX_IS_QUIET"

/* It watches shared memory for races, and barriers for threads that miss them. */
#define PTX_CHECKS_ORDER "CRASHTOOL_PTX_CHECKS_ORDER"

/* "X Y Z WIDTH HEIGHT DEPTH", in threads of the grid: it runs those, and tells of no others. */
#define PTX_PART "CRASHTOOL_PTX_PART"

/* "X Y Z SYMBOL": for that thread of that kernel, it tells what led to a fault. */
#define PTX_FOLLOWS "CRASHTOOL_PTX_FOLLOWS"

/*
 * A number: it ends a launch with a time-out once a thread has taken that many turns of loops, and
 * tells of the loop in one of these ways. Threads that wait for each other share the number.
 */
#define PTX_MOST_TURNS "CRASHTOOL_PTX_MOST_TURNS"
#define LOOP_TEXT "Loop "
#define LOOP_IS_ENDLESS LOOP_TEXT "with no end"
#define LOOP_REPEATS LOOP_TEXT "that repeats its values" /* but other stores may yet end it */
#define LOOP_GOES_ON LOOP_TEXT "that goes on after "     /* the number of turns */

/* What else may end a launch. */
#define STOP_TRAP "Trace/breakpoint trap"
#define STOP_BAD_JUMP "Invalid PC"
#define STOP_OVERFLOW "Stack overflow"
#define STOP_FULL_HEAP "Use of a null pointer from malloc"
#define STOP_BAD_FREE "Malloc/Free error encountered : Invalid pointer to free"
