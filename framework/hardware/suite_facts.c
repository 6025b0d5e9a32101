#include "framework/hardware/suite_facts.h"

#include "framework/hardware/openblas.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The library that the program's own calls of this function reach; "" if there is none. Only
 * OpenBLAS is asked for its name, since asking a library that dispatches makes it load another. */
static struct openblas_facts provider_of(const char *function)
{
    struct openblas_facts provider = {0};
    void *address = dlsym(RTLD_DEFAULT, function);
    char path[PATH_MAX];
    Dl_info found;
    if (address && dladdr(address, &found) && !openblas_describe_file(found.dli_fname, &provider) &&
        realpath(found.dli_fname, path))
        memccpy(provider.name, strrchr(path, '/') + 1, '\0', sizeof provider.name - 1);
    return provider;
}

/* The C interface may come from another library than Fortran's, as it does with GSL. */
static bool add_blas(struct hardware *hardware, parity_error *error)
{
    struct openblas_facts fortran = provider_of("dgemm_"), c = provider_of("cblas_dgemm");
    const char *other = strcmp(c.name, fortran.name) != 0 ? c.name : "";
    return hardware_format(hardware, "suite_blas", error, "%s%s%s", fortran.name,
                           *fortran.name && *other ? " and " : "", other);
}

bool suite_facts_add(struct hardware *hardware, const struct suite_build *build,
                     parity_error *error)
{
    return (!build->compiler || hardware_set(hardware, "suite_compiler", build->compiler, error)) &&
           (!build->is_observed ||
            (hardware_set(hardware, "fast_math", build->fast_math ? "on" : "off", error) &&
             hardware_set(hardware, "contraction", build->contraction ? "on" : "off", error))) &&
           add_blas(hardware, error);
}
