/* What this process can find out about its own machine. */
#include "framework/base/isa.h"
#include "framework/base/text.h"
#include "framework/hardware/hardware.h"
#include "framework/hardware/openblas.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#ifdef __x86_64__
#include <cpuid.h>

static void describe_cpu(struct text *text)
{
    enum { FIRST_BRAND_LEAF = 2 };
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        if (!__get_cpuid(0x80000000 + FIRST_BRAND_LEAF + (unsigned)i, &words[4 * i],
                         &words[4 * i + 1], &words[4 * i + 2], &words[4 * i + 3]))
            return;
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    size_t length = strlen(brand);
    while (length && brand[length - 1] == ' ')
        length--;
    text_append_bytes(text, brand, length);
}
#else
/* Arm names a core by its implementer and part, and has no model name. */
static void describe_cpu(struct text *text)
{
    FILE *info = fopen("/proc/cpuinfo", "re");
    if (!info)
        return;
    char line[256];
    while (fgets(line, sizeof line, info) && line[0] != '\n') {
        const char *value = strstr(line, ": ");
        if (value &&
            (strncmp(line, "model name", 10) == 0 || strncmp(line, "CPU implementer", 15) == 0 ||
             strncmp(line, "CPU part", 8) == 0))
            text_format(text, "%s%.*s", text->length ? " " : "", (int)strcspn(value + 2, "\n"),
                        value + 2);
    }
    (void)fclose(info);
}
#endif

static void describe_arch(struct text *text)
{
    struct utsname system;
    if (uname(&system) == 0)
        text_append(text, system.machine);
}

/* Stored baselines and overrides are named by this, so it tells only AVX2 from none. AVX-512 can
 * change no result, and `arch` already says whether there is NEON. */
static void describe_isa(struct text *text)
{
#ifdef PARITY_HAVE_AVX2
    text_append(text, isa_name(isa_level() >= ISA_AVX2 ? ISA_AVX2 : ISA_SCALAR));
#else
    text_append(text, isa_name(ISA_SCALAR));
#endif
}

static void describe_compiler(struct text *text)
{
#ifdef __clang__
    text_format(text, "clang %d.%d.%d", __clang_major__, __clang_minor__, __clang_patchlevel__);
#else
    text_format(text, "gcc %d.%d.%d", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__);
#endif
}

static bool probe_without_blas(struct hardware *hardware, parity_error *error)
{
    static const struct {
        const char *key;
        void (*describe)(struct text *text);
    } probes[] = {
        {"arch", describe_arch},
        {"cpu", describe_cpu},
        {"isa", describe_isa},
        {"compiler", describe_compiler},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(probes); i++) {
        struct text value = {0};
        probes[i].describe(&value);
        if (value.failed)
            ok = fail_no_memory(error);
        else if (value.length)
            ok = hardware_set(hardware, probes[i].key, value.bytes, error);
        text_free(&value);
    }
    return ok;
}

bool hardware_probe(struct hardware *hardware, parity_error *error)
{
    struct openblas_facts blas;
    if (!probe_without_blas(hardware, error))
        return false;
    if (!openblas_describe(&blas))
        return true;
    char threads[16];
    (void)snprintf(threads, sizeof threads, "%d", blas.threads);
    return hardware_set(hardware, "blas", blas.name, error) &&
           hardware_set(hardware, "threads", threads, error);
}
