/* An application that knows nothing of crashtool or OpenCL. Its arguments are marks from 0 to 9. */
#include <stdio.h>
#include <stdlib.h>

#include "tally.h"

enum {
    MARKS = 10,
    MOST_ANSWERS = 100
};

int main(int argc, char **argv)
{
    int answers[MOST_ANSWERS];
    int count = 0;
    for (; count + 1 < argc && count < MOST_ANSWERS; count++)
        answers[count] = atoi(argv[count + 1]);

    int bins[MARKS] = {0};
    if (tally(answers, count, bins, MARKS) != 0) {
        fprintf(stderr, "survey: cannot count the answers\n");
        return 1;
    }

    for (int mark = 0; mark < MARKS; mark++)
        printf("%d%c", bins[mark], mark + 1 < MARKS ? ' ' : '\n');
    return 0;
}
