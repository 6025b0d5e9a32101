#include "tests/judge/judging.h"

#include <criterion/criterion.h>

static parity_error refusal(const char *yaml)
{
    parity_error error = {0};
    struct text text = {0};
    text_append(&text, yaml);
    struct policy *policy = policy_create(NULL);
    cr_expect_not(policy_add_file_text(policy, "p.yaml", &text, &error), "accepted: %.200s", yaml);
    policy_free(policy);
    text_free(&text);
    return error;
}

Test(grammar, a_mistake_gets_its_line_and_its_remedy)
{
    static const char *const cases[][3] = {
        {"rules:\n- fixed:\n    atoll: 1\n", ":3:", "did you mean 'atol'"},
        {"version: 1\noverides: []\n", ":2:", "did you mean 'overrides'"},
        {"rule:\n- bitwise\n", ":1:", "did you mean 'rules'"},
        {"rules:\n- match: a\n  nrom: {}\n", ":3:", "did you mean 'norm'"},
        {"rules:\n- bitwse\n", ":2:", "did you mean 'bitwise'"},
        {"rules:\n- fixed: {atol: -1}\n", ":2:", "negative"},
        {"fixed: {atol: .nan}", ":1:", "finite"},
        {"norm: {bound: 1e999}", ":1:", "finite"},
        {"norm: {k: 4, growth: 10, layers: 400}", ":1:", "overflows"},
        {"norm: {bound: 1,5}", ":1:", "with a point"},
        {"norm:\n  bound: 1,5", ":2:", "with a point"},
        {"norm: {bound:0.1}", ":1:", "colon"},
        {"norm: {bound: }", ":1:", "no value"},
        {"norm: 0.1", ":1:", "{bound: 0.01}"},
        {"norm: {}", ":1:", "needs bound or k"},
        {"norm: {bound: 1, k: 2}", ":1:", "not both"},
        {"norm: {k: 2, growth: 1.1}", ":1:", "together"},
        {"norm: {k: 2, dtype: bf61}", ":1:", "did you mean 'bf16'"},
        {"norm: {k: 2, dtype: i32}", ":1:", "floating-point"},
        {"fixed: {atol: 5%}", ":1:", "percentage"},
        {"fixed: {outliers: 5}", ":1:", "share"},
        {"ulp: {max: 1.5}", ":1:", "whole"},
        {"fixed:\n  atol: 1\n  ATOL: 2", ":3:", "twice"},
        {"fixed: {cast: no}\ncast: yes", ":1:", "twice"},
        {"rules: []\nrules: []", ":2:", "twice"},
        {"bitwise: {}\nfixed: {}", ":1:", "one rule"},
        {"rules:\n- match: a\n- bitwise", ":2:", "no rule"},
        {"ignore: {}", ":1:", "needs a reason"},
        {"overrides:\n- when: {gpu: a}\n  bitwise:\n", ":2:", "needs a reason"},
        {"overrides:\n- {bitwise: {}, reason: ' '}", ":2:", "no value"},
        {"rules:\n- {when: {gpu: a}, bitwise: {}, reason: r}", ":2:", "under overrides"},
        {"{when: {gup: a}, bitwise: {}, reason: r}", ":1:", "did you mean 'gpu'"},
        {"{when: {}, bitwise: {}, reason: r}", ":1:", "empty"},
        {"{when: {ranks: few}, bitwise: {}, reason: r}", ":1:", "whole number"},
        {"when:\n  ranks: >=2\n", ":2:", "quotes"},
        {"when:\n  ranks: !=2\n", ":2:", "\"!=2\""},
        {"{bitwise: {}, expires: 2031-02-29}", ":1:", "YYYY-MM-DD"},
        {"{bitwise: {}, match: []}", ":1:", "empty list"},
        {"bitwise:\nmatch: *.grad", ":2:", "quotes"},
        {"bitwise:\nmatch: \"a\\0b\"", ":2:", "NUL"},
        {"rules:\n\t- bitwise", ":2:", "tabs"},
        {"bitwise:\nreason: caf\xe9\n", ":2:", "UTF-8"},
        {"```yaml\nbitwise\n```", ":1:", "fence"},
        {"{\n\t// why\n\t\"rules\": []}", ":3:", "with #"},
        {"{\"ignore\": {\"reason\": \"\\ud83d\\ude00\"}}", ":1:", "character itself"},
        {"version:\u00a01\nrules: []", ":2:", "no-break"},
        {"bitwise:\nmatch: \u201c*.grad\u201d", ":2:", "curly"},
        {"version: 2\nnovelty: 1", ":1:", "version 1"},
        {"bitwise\n---\nfixed", ":2:", "second document"},
        {"# nothing\n", "p.yaml", "empty"},
        {"[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]", ":1:", "nested"},
        {"&a [*a]", ":1:", "without an anchor"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        parity_error error = refusal(cases[i][0]);
        cr_expect(mentions(error.message, cases[i][1]) && mentions(error.message, cases[i][2]),
                  "%s\ngave: %s", cases[i][0], error.message);
        cr_expect_eq(error.status, PARITY_BAD_POLICY);
    }
}

Test(grammar, aliases_cannot_blow_up)
{
    struct text yaml = {0};
    text_append(&yaml, "- &a0 [x, x]\n");
    for (int i = 1; i < 80; i++)
        text_format(&yaml, "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
    parity_error error = refusal(text_string(&yaml));
    cr_expect(mentions(error.message, "aliases"));
    text_free(&yaml);
}

Test(grammar, every_spelling_gives_the_same_rule)
{
    static const char *const spellings[] = {
        "norm: {bound: 0.0007}",
        "\xef\xbb\xbfversion: 1\r\nrules:\r\n  - norm:\r\n      bound: 7E-4\r\n",
        "---\nRULES:\n- Match: '*'\n  Norm: {Bound: \"0.0007\"}\n...\n",
        "norm:\t{bound:\t.0007}",
        "norm: {bound: 0.07%}",
        "norm: {bound: 0.07 %}",
        "{\n\t\"version\":\"1\",\n\t\"rules\":[{\"match\":\"*\",\"norm\":{\"bound\":7e-4}}]\n}",
        "- {match: x, norm: &tight {bound: +7e-04}}\n- {match: y, norm: *tight}",
        "norm: {k: 0.0896, dtype: torch.BFloat16}",
    };
    const double one = 1;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        cr_expect_eq(judge_tensor((struct setup){.file = spellings[i]}, &one, &one, 1)->limit,
                     0.0007, "%s", spellings[i]);
}
