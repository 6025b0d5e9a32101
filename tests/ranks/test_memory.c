#include "fixtures/process/kill_evidence.h"
#include "framework/base/files.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

static void machine(const char *cgroups, const char *mounts)
{
    cr_assert(folder_create(scratch_path("proc/self"), NULL));
    cr_assert(folder_create(scratch_path("cg/job/step"), NULL));
    scratch_text("proc/meminfo", "MemTotal:  64 kB\nMemFree: 1 kB\nMemAvailable:\t32 kB\n");
    scratch_text("proc/vmstat", "pgfault 5\noom_kill 9\n");
    scratch_text("proc/self/cgroup", cgroups);
    scratch_text("proc/self/mountinfo", mounts);
}

Test(memory, without_a_cgroup_it_is_the_machines)
{
    machine("0::/\n", "1 0 8:1 / / rw - ext4 /dev/sda rw\n");
    struct memory_state state = memory_read_state(scratch_path("."));
    cr_expect(state.limit == 65536 && state.available == 32768 && !state.container);
    cr_expect(state.scope == KILLS_OF_MACHINE && state.oom_kills == 9);
}

Test(memory, version_2_counts_a_parents_limit_and_not_its_cache)
{
    machine("0::/job/step\n", "2 1 0:9 / /cg rw shared:4 - cgroup2 cgroup2 rw\n");
    scratch_text("cg/job/step/memory.max", "max\n");
    scratch_text("cg/job/step/memory.events", "oom 7\noom_kill 2\noom_group_kill 0\n");
    scratch_text("cg/job/memory.max", "10000\n");
    scratch_text("cg/job/memory.current", "9000\n");
    scratch_text("cg/job/memory.stat", "anon 6000\ninactive_file 2000\nactive_file 1000\n");
    struct memory_state state = memory_read_state(scratch_path("."));
    cr_expect(state.limit == 10000 && state.available == 4000 && state.container);
    cr_expect(state.scope == KILLS_OF_CGROUP && state.oom_kills == 2);
}

Test(memory, version_1_in_a_container_that_mounts_its_own_part)
{
    machine("5:cpu:/other\n4:memory:/docker/1f/job\n0::/\n",
            "2 1 0:8 / /unified rw - cgroup2 cgroup2 rw\n"
            "3 1 0:7 /other /cpu rw - cgroup cgroup rw,cpu\n"
            "4 1 0:9 /docker/1f /cg rw - cgroup cgroup rw,memory\n");
    scratch_text("cg/job/memory.limit_in_bytes", "9223372036854771712\n");
    scratch_text("cg/job/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n");
    scratch_text("cg/memory.limit_in_bytes", "8000\n");
    scratch_text("cg/memory.usage_in_bytes", "5000\n");
    scratch_text("cg/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
    struct memory_state state = memory_read_state(scratch_path("."));
    cr_expect(state.limit == 8000 && state.available == 3500 && state.container);
    cr_expect(state.scope == KILLS_OF_CGROUP && state.oom_kills == 3);
}

Test(memory, a_kill_is_blamed_only_on_evidence)
{
    static const struct {
        uint64_t peak, declared, least_available;
        int kills; /* -1: unknown */
        enum kill_cause cause;
        const char *words;
    } cases[] = {
        {950, 0, 5, 1, KILL_CAUSE_THIS_TEST, "This test used too much"},
        {300, 200, 5, 1, KILL_CAUSE_THIS_TEST, "of 200 bytes declared"},
        {950, 0, 5, -1, KILL_CAUSE_THIS_TEST, "OOM kills: unknown"},
        {100, 0, 5, 1, KILL_CAUSE_SOMETHING_ELSE, "Something else on the machine"},
        {600, 700, 5, 2, KILL_CAUSE_SOMETHING_ELSE, "OOM kills in the cgroup: 2"},
        {600, 0, 300, 0, KILL_CAUSE_SOMETHING_ELSE, "Something else killed it"},
        {400, 0, 5, 1, KILL_CAUSE_UNKNOWN, "cannot tell"},
        {950, 0, 5, 0, KILL_CAUSE_UNKNOWN, "cannot tell"},
        {100, 0, 800, -1, KILL_CAUSE_UNKNOWN, "cannot tell"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct memory_state before = {1000, 900, true,
                                      cases[i].kills < 0 ? KILLS_UNKNOWN : KILLS_OF_CGROUP, 4};
        struct kill_evidence evidence = {cases[i].peak, cases[i].declared, cases[i].least_available,
                                         before, before};
        evidence.after.oom_kills += (uint64_t)cases[i].kills;
        struct text text = {0};
        cr_expect_eq(kill_explain(&evidence, &text), cases[i].cause, "%zu: %s", i, text.bytes);
        cr_expect(strstr(text.bytes, cases[i].words), "%zu: %s", i, text.bytes);
        text_free(&text);
    }
}
