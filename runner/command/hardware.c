#include "framework/device/device.h"
#include "framework/hardware/keys.h"
#include "reports/page.h"
#include "runner/command/commands.h"

/* A machine without a GPU is no error; `absence` then says why there is none. */
static bool probe_gpu(struct hardware *hardware, parity_error *absence, parity_error *error)
{
    int count;
    if (device_count(&count, absence) && device_select(0, absence) &&
        device_probe(hardware, absence))
        return true;
    *error = *absence;
    return absence->status == PARITY_UNAVAILABLE;
}

static bool print_facts(const struct hardware *hardware, const parity_error *absence,
                        parity_error *error)
{
    struct page page = {0};
    for (const struct hardware_key *key = hardware_keys; key->name; key++)
        if (hardware_get(hardware, key->name))
            page_line(&page, STYLE_PLAIN, "%s: %s", key->name, hardware_get(hardware, key->name));
    if (absence->status != PARITY_OK)
        page_line(&page, STYLE_PLAIN, "# no GPU: %s", absence->message);
    return reporting_print(&page, error);
}

static bool run(const struct command_line *line, int *status, parity_error *error)
{
    (void)line, (void)status;
    struct hardware hardware = {0};
    parity_error absence = {0};
    bool ok = hardware_probe(&hardware, error) && probe_gpu(&hardware, &absence, error) &&
              print_facts(&hardware, &absence, error);
    hardware_free(&hardware);
    return ok;
}

static const struct flag_group groups[] = {{0}};

struct command_line command_hardware = {
    .program = "numparity hardware",
    .usage = "[FLAGS]",
    .about = "Prints the facts that a rank on this machine records, and that an override's\n"
             "`when` can ask about. Of several GPUs it describes the first.",
    .example = "numparity hardware",
    .groups = groups,
    .run = run,
};
