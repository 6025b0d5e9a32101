#include "framework/formats/simulation/plugin/hdf5_calls.h"

#include <stdio.h>
#include <zlib.h>

/* libnetcdf turns HDF5's printing off for good when it starts, so its calls are bracketed too. */
static struct {
    hid_t errors;
    unsigned has_new_printer;
    H5E_auto1_t old_printer;
    H5E_auto2_t printer;
    void *context;
} host;

static void leave(void)
{
    (void)(host.has_new_printer ? H5Eset_auto2(H5E_DEFAULT, host.printer, host.context)
                                : H5Eset_auto1(host.old_printer, host.context));
    (void)H5Eset_current_stack(host.errors);
}

static bool enter(parity_error *error)
{
    unsigned major = 0, minor = 0, release = 0;
    host.errors = H5Eget_current_stack(); /* first, since most calls clear them */
    (void)H5get_libversion(&major, &minor, &release);
    (void)H5Eauto_is_v2(H5E_DEFAULT, &host.has_new_printer);
    (void)(host.has_new_printer ? H5Eget_auto2(H5E_DEFAULT, &host.printer, &host.context)
                                : H5Eget_auto1(&host.old_printer, &host.context));
    (void)H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (major == H5_VERS_MAJOR && minor == H5_VERS_MINOR)
        return true;
    leave();
    return fail(error, PARITY_UNAVAILABLE,
                "this program has loaded HDF5 %u.%u, but numparity was built with %d.%d; build "
                "both with the same one",
                major, minor, H5_VERS_MAJOR, H5_VERS_MINOR);
}

void hdf5_release(const hid_t *id)
{
    if (*id > 0)
        (void)H5Idec_ref(*id);
}

enum { FAILURE_BYTES = 240 };

static herr_t keep_cause(unsigned depth, const H5E_error2_t *entry, void *text)
{
    if (depth == 0 && entry->desc)
        (void)snprintf(text, FAILURE_BYTES, "%s", entry->desc);
    return 0;
}

const char *hdf5_failure(void)
{
    static char text[FAILURE_BYTES];
    (void)snprintf(text, sizeof text, "it is damaged");
    (void)H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, text);
    return text;
}

bool contents_add(struct contents *contents, const struct variable *variable, parity_error *error)
{
    return (ARRAY_APPEND(&contents->variables, *variable) && !contents->arena.failed) ||
           fail_no_memory(error);
}

static bool inflate_chunk(const void *packed, size_t packed_size, void *into, size_t size)
{
    uLongf got = size;
    return uncompress(into, &got, packed, packed_size) == Z_OK && got == size;
}

PARITY_API const struct simulation_plugin parity_simulation_plugin = {
    SIMULATION_PLUGIN_VERSION,
    enter,
    leave,
    {[CONTAINER_HDF5] = &hdf5_reader, [CONTAINER_CLASSIC_NETCDF] = &classic_netcdf_reader},
    hdf5_read_chunk,
    inflate_chunk};
