#include "framework/formats/pickle/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *spill_folder(void)
{
    const char *folder = getenv("TMPDIR");
    /* /tmp is often memory. */
    return folder && *folder ? folder : access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

bool spill_fail(parity_error *error)
{
    return fail_errno(error, PARITY_SYSTEM_ERROR,
                      "set TMPDIR to a folder with room for the unpacked data; cannot use %s",
                      spill_folder());
}

int spill_open(parity_error *error)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/numparity-XXXXXX", spill_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        spill_fail(error);
    else
        (void)unlink(path);
    return descriptor;
}

bool spill_write(int file, const void *bytes, size_t size, uint64_t position, parity_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t put =
            pwrite(file, (const char *)bytes + done, size - done, (off_t)(position + done));
        if (put > 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return spill_fail(error);
    }
    return true;
}
