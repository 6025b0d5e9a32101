#include "framework/base/plugin.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const places[] = {"numparity", "../lib/numparity"};

/* Of the shared library or the program that holds this code. */
static bool find_own_folder(char folder[PATH_MAX])
{
    Dl_info info;
    struct link_map *object = NULL;
    if (!dladdr1(places, &info, (void **)&object, RTLD_DL_LINKMAP) ||
        !realpath(*object->l_name ? object->l_name : "/proc/self/exe", folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

static bool find_file(const char *file, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (!find_own_folder(folder))
        return false;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        int length = snprintf(path, PATH_MAX, "%s/%s/%s", folder, places[i], file);
        if (length < PATH_MAX && access(path, F_OK) == 0)
            return true;
    }
    return false;
}

const void *plugin_load(const struct plugin *plugin, parity_error *error)
{
    char path[PATH_MAX];
    bool is_built = find_file(plugin->file, path);
    void *library = is_built ? dlopen(path, RTLD_NOW | plugin->scope) : NULL;
    const int *version = library ? dlsym(library, plugin->symbol) : NULL;
    if (version && *version == plugin->version)
        return version;
    if (!is_built)
        error_set(error, PARITY_UNAVAILABLE,
                  "numparity was built without %s (there is no lib/numparity/%s); %s", plugin->name,
                  plugin->file, plugin->how_to_build);
    else if (!library)
        error_set(error, PARITY_UNAVAILABLE, "cannot load %s (%s); %s", plugin->name, dlerror(),
                  plugin->how_to_load);
    else
        error_set(error, PARITY_SYSTEM_ERROR,
                  "%s is not this version's plug-in; install numparity again", path);
    return NULL;
}
