from fixbook.hosting.pace import Pace


def test_a_turn_is_freed_when_the_oldest_is_past():
    pace = Pace(2, 60)
    assert [pace.take("a", now) for now in (0, 30, 59, 60, 61)] == [True, True, False, True, False]
    assert pace.wait("a", 61) == 29


def test_each_key_has_its_own_turns_and_may_take_them_at_once():
    pace = Pace(2, 60)
    assert [pace.take(key, 0) for key in "aabbab"] == [True] * 4 + [False] * 2


def test_a_count_of_zero_is_no_limit():
    pace = Pace(0, 60)
    assert all(pace.take("a", 0) for _ in range(3))
