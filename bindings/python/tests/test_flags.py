"""Messages name Python's options, and not the command's flags."""

import ast

import numparity
import numpy as np
import pytest

X = np.linspace(1, 2, 12, dtype="f4").reshape(3, 4)


def test_a_proposal_can_be_pasted():
    baseline = {"it's": X, "b": X + 1}
    candidate = {"module.it's": X.T, "module.b": X + 1}
    said = str(numparity.compare(baseline, candidate))
    align = ast.literal_eval(said.split("line them up with align=")[1].splitlines()[0])
    assert "--" not in said and numparity.compare(baseline, candidate, align=align)


@pytest.mark.parametrize(
    ("baseline", "candidate", "options", "words"),
    [
        (X, X.astype("f8"), {}, "or compare(cast=True)."),
        (X, X, {"rule": "fixed: {atol: 9}"}, "; compare(strict=True) fails that"),
        (X, 2 * X, {"rule": "bitwise: {}"}, "bitwise (rule=)"),
        (list(X.flat), list(2 * X.flatten()), {}, "listed by Result.tensors"),
        (X, {"a": X, "b": X}, {}, "with align=['include=NAME']."),
        (X, X, {"compute": "bf16"}, "compute= does nothing alone; give reference= or noise= too"),
    ],
)
def test_options_have_their_names_in_python(baseline, candidate, options, words):
    try:
        result = numparity.compare(baseline, candidate, **options)
        said = "\n".join([str(result), *result.warnings])
    except numparity.NoVerdict as error:
        said = str(error)
    assert words in said and "--" not in said


def test_what_only_the_command_can_do_is_called_so(tmp_path):
    (path := tmp_path / "models--mask--x").write_bytes(bytes(range(256)))
    with pytest.raises(numparity.NoVerdict, match=r"models--mask--x.*the command's --dtype"):
        numparity.compare(path, X)
