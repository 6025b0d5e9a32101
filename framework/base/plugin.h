/* Plug-ins lie in lib/numparity/, of the build or of the installation. */
#ifndef FRAMEWORK_BASE_PLUGIN_H
#define FRAMEWORK_BASE_PLUGIN_H

#include "framework/base/error.h"

#include <dlfcn.h>

struct plugin {
    const char *name, *file, *symbol;
    int version; /* the struct that `symbol` names starts with this int */
    int scope;   /* RTLD_LOCAL or RTLD_GLOBAL */
    const char *how_to_build, *how_to_load;
};

/* Loads it for good, and returns its struct. PARITY_UNAVAILABLE if it or a library is missing. */
const void *plugin_load(const struct plugin *plugin, parity_error *error);

#endif
