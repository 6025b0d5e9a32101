"""What the `parity` fixture gives a test."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .._assert_close import Context, assert_close, assert_close_in
from .._call import require_verdict
from .._compare import _names_file, as_yaml, flat_facts, judge, listed
from .._errors import NoVerdict, warn
from .._keywords import with_defaults
from .._result import Result
from .._sets import set_of
from . import _golden
from ._hardware import torch_facts

if TYPE_CHECKING:
    from ..torch import CheckResult


@dataclass(frozen=True)
class Settings:
    policy_file: Path | None
    golden_dir: Path
    update_golden: bool
    facts: Mapping[str, object]


class Record(NamedTuple):
    """A comparison, or else a baseline that was stored instead."""

    test: str
    result: Result | None
    stored: str | None = None


def _as_policy(rules: Any) -> str:
    """A rule's bare name, such as "logits", would be taken for a policy file's."""
    texts = [text if ":" in text else f"{text}: {{}}" for text in map(as_yaml, listed(rules))]
    if len(texts) == 1:
        return texts[0]
    return "\n".join("-\n" + textwrap.indent(text, "  ") for text in texts)


class Parity:
    """numparity's calls, under the project's policy file and on this machine's facts.

    Each comparison goes into --parity-json and --parity-html under the test's id. The second in a
    test has "#2" after that id, and so on.
    """

    def __init__(self, test: str, settings: Settings) -> None:
        self._test, self._settings = test, settings
        self._count = 0
        self._records: list[Record] = []
        self._golden_names: set[str | None] = set()

    def assert_close(self, actual: Any, expected: Any, **options: Any) -> None:
        """As numparity.assert_close. Without rtol and atol, the policy file's rules apply."""
        test = self._next_id()
        context = Context(
            test,
            self._settings.policy_file,
            self._hardware({}),
            lambda result: self._keep(test, result),
        )
        assert_close_in(context, actual, expected, with_defaults(assert_close, options))

    def compare(self, baseline: Any, candidate: Any, **options: Any) -> Result:
        """As numparity.compare, but the policy file's overrides win over `rule`.

        If the test never looks at a result that has not passed, the test fails.
        """
        options = self._options(options)
        result = judge(baseline, candidate, **options)
        self._keep(options["test"], result)
        if require_verdict(result).passed:
            for text in result.warnings:
                warn(text)
        result._was_read = False
        return result

    def check(self, baseline: Any, candidate: Any, **options: Any) -> "CheckResult":
        """As numparity.torch.check. A `policy` takes the place of the policy file.

        If the test never looks at a mismatch that `raises=False` returned, the test fails.
        """
        from ..torch._check import check, enforced

        raises, options = options.pop("raises", True), self._options(options)
        policy_file = options.pop("policy_file")
        options["policy"] = options.get("policy") or policy_file
        result = check(baseline, candidate, raises=False, **options)
        if (comparison := result._comparison) is not None:
            self._keep(options["test"], comparison)
            comparison._was_read = False
        return enforced(result) if raises else result

    def assert_golden(
        self, candidate: Any, name: str | None = None, *, digests: bool = False, **options: Any
    ) -> None:
        """Asserts parity with the baseline that --parity-update-golden stored for this test.

        `name` tells several of one test apart. With `digests`, at most 10 KB are stored for each
        tensor. The options are those of compare.
        """
        if name in self._golden_names:
            raise NoVerdict("give each assert_golden of a test a name of its own")
        self._golden_names.add(name)
        folder = _golden.folder_of(self._settings.golden_dir, self._test, name)
        if self._settings.update_golden:
            self._store(folder, candidate, self._options(options), digests)
            return
        path = _golden.choose(folder, self._hardware(options))
        if not path.exists():
            raise NoVerdict(
                f"there is no stored baseline at {path}; record one with --parity-update-golden"
            )
        options.setdefault("ordered", isinstance(candidate, Mapping))
        result = self.compare(path, candidate, **options)
        if not result.passed:
            raise AssertionError(f"{result}\nIf this is meant, run with --parity-update-golden.")

    def _store(self, folder: Path, value: Any, options: dict[str, Any], digests: bool) -> None:
        fresh = set_of(value, "the new baseline")
        itself = judge(fresh, fresh, **options | {"align": None})
        if not itself.passed:  # NaN, a gap or unequal replicas would fail every candidate
            raise NoVerdict(
                f"nothing was stored, because the new baseline fails against itself:\n{itself}"
            )
        changes = _golden.store(folder, fresh, options["hardware"], itself, digests)
        self._records.append(Record(options["test"], None, changes))

    def _keep(self, test: str, result: Result) -> None:
        result._kept_flag = "verbose"
        self._records.append(Record(test, result))

    def _hardware(self, options: Mapping[str, Any]) -> dict[str, object]:
        return {
            **torch_facts(),
            **self._settings.facts,
            **flat_facts(options.get("hardware") or {}),
        }

    def _next_id(self) -> str:
        self._count += 1
        return self._test if self._count == 1 else f"{self._test}#{self._count}"

    def _options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        options = {"policy_file": self._settings.policy_file, **given}
        options["test"] = given.get("test") or self._next_id()
        options["hardware"] = self._hardware(given)
        if _names_file(options.get("policy")):
            options["policy_file"] = options.pop("policy")
        if options.get("rule"):
            if options.get("policy") is not None:
                raise NoVerdict("give the test's own rules as `rule` or as `policy`, not as both")
            options["policy"] = _as_policy(options.pop("rule"))
        return options

    def _take_records(self) -> list[Record]:
        records, self._records = self._records, []
        return records
