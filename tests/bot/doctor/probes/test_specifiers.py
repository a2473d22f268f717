"""Ranges of versions, against the `packaging` library's verdicts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from fixbook.doctor.probes.specifiers import exclude_each_other, satisfies

releases = st.lists(st.sampled_from("012"), min_size=2, max_size=3).map(".".join)
public = st.builds(str.__add__, releases, st.sampled_from(["", "", "rc1", ".post1", ".dev0"]))
versions = st.builds(str.__add__, public, st.sampled_from(["", "+cu124"]))
clauses = st.builds(str.__add__, st.sampled_from(["==", "!=", "<", "<=", ">", ">=", "~="]), releases)
clauses |= st.builds("{}{}.*".format, st.sampled_from(["==", "!="]), releases)
clauses |= st.builds(str.__add__, st.sampled_from(["==", ">=", "~="]), public)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(versions, clauses)
def test_a_version_gets_pips_verdict(version, clause):
    assert satisfies(version, clause) == SpecifierSet(clause).contains(version, prereleases=True)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(releases, clauses, clauses)
def test_pins_that_a_release_meets_together_do_not_fight(version, one, other):
    assert not (satisfies(version, f"{one},{other}") and exclude_each_other(one, other))


@pytest.mark.parametrize(("one", "other"), [("<2", ">=2"), ("==1.2", "==1.3"), ("~=4.39.0", ">=4.50.3")])
def test_pins_that_fight(one, other):
    assert exclude_each_other(one, other)


def test_an_unreadable_version_gets_no_verdict():
    assert satisfies("nightly", ">=1") is None
    assert not exclude_each_other("==nightly", "==1")
