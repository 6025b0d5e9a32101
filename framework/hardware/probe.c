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
            (string_starts_with(line, "model name") ||
             string_starts_with(line, "CPU implementer") || string_starts_with(line, "CPU part")))
            text_format(text, "%s%.*s", text->length ? " " : "", (int)strcspn(value + 2, "\n"),
                        value + 2);
    }
    (void)fclose(info);
}
#endif

/* Stored baselines and overrides are named by this, so it tells only AVX2 from none. AVX-512 can
 * change no result, and `arch` already says whether there is NEON. */
static enum isa reported_isa(void)
{
#ifdef PARITY_HAVE_AVX2
    return isa_level() >= ISA_AVX2 ? ISA_AVX2 : ISA_SCALAR;
#else
    return ISA_SCALAR;
#endif
}

#ifdef __clang__
#define COMPILER "clang", __clang_major__, __clang_minor__, __clang_patchlevel__
#else
#define COMPILER "gcc", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__
#endif

bool hardware_probe(struct hardware *hardware, parity_error *error)
{
    struct utsname system;
    struct openblas_facts blas;
    struct text cpu = {0};
    describe_cpu(&cpu);
    bool ok = (!cpu.failed || fail_no_memory(error)) &&
              (uname(&system) != 0 || hardware_set(hardware, "arch", system.machine, error)) &&
              hardware_format(hardware, "cpu", error, "%s", text_string(&cpu)) &&
              hardware_set(hardware, "isa", isa_name(reported_isa()), error) &&
              hardware_format(hardware, "compiler", error, "%s %d.%d.%d", COMPILER);
    text_free(&cpu);
    return ok && (!openblas_describe(&blas) ||
                  (hardware_set(hardware, "blas", blas.name, error) &&
                   hardware_format(hardware, "threads", error, "%d", blas.threads)));
}
