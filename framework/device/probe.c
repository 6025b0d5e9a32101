/* The hardware facts of a run that used a GPU. */
#include "framework/device/backend.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether libraries may use TF32. Whether they do is each caller's choice, which cannot be seen. */
static bool tf32_is_allowed(const struct gpu *gpu)
{
    const char *override = getenv("NVIDIA_TF32_OVERRIDE");
    return gpu->sm >= 80 && !(override && strcmp(override, "0") == 0);
}

static bool probe_nccl(struct hardware *hardware, parity_error *error)
{
    void *library = dlopen("libnccl.so.2", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return true;
    int (*get_version)(int *) = (int (*)(int *))dlsym(library, "ncclGetVersion");
    int version = 0;
    bool known = get_version && get_version(&version) == 0;
    dlclose(library);
    char text[40];
    (void)snprintf(text, sizeof text, "%d.%d.%d", version / 10000, version / 100 % 100,
                   version % 100);
    return !known || hardware_set(hardware, "nccl", text, error);
}

bool device_probe(struct hardware *hardware, parity_error *error)
{
    int index = 0;
    struct gpu gpu;
    struct device_versions versions = {0};
    if (!device_selected(&index, error) || !device_describe(index, &gpu, error) ||
        !device_check(device_backend(NULL)->versions(&versions), error, "cudaDriverGetVersion"))
        return false;
    char sm[16];
    (void)snprintf(sm, sizeof sm, "%d", gpu.sm);
    return hardware_set(hardware, "gpu", gpu.name, error) &&
           hardware_set(hardware, "sm", sm, error) &&
           (!*versions.driver || hardware_set(hardware, "driver", versions.driver, error)) &&
           hardware_set(hardware, "cuda", versions.runtime, error) &&
           hardware_set(hardware, "tf32", tf32_is_allowed(&gpu) ? "on" : "off", error) &&
           probe_nccl(hardware, error);
}
