#include "framework/base/files.h"
#include "framework/base/threads.h"
#include "tests/threads/checks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX];

void give_up(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: false: %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

static void remove_folder(void)
{
    folder_remove(folder);
}

static void race(void *context, unsigned worker)
{
    *(volatile unsigned *)context += worker;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--plant-race") == 0) {
        threads_run(2, race, &(unsigned){0});
        return EXIT_SUCCESS;
    }
    char name[] = "threads-XXXXXX";
    REQUIRE(mkdtemp(name) && realpath(name, folder) && atexit(remove_folder) == 0 &&
            chdir(folder) == 0);
    check_workloads(); /* first, so that its threads meet whatever is set up on first use */
    check_reducing();
    check_judging();
    check_comparing();
    return EXIT_SUCCESS;
}
