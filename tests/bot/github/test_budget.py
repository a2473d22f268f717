import time

import pytest

from fixbook.hosting.github.limits import Pause
from fixbook.hosting.github.problems import RateLimited
from fixbook.settings.github import GitHubSettings


def test_an_import_pauses_while_a_tenth_of_the_budget_is_left():
    pause, hour = Pause(), {"x-ratelimit-limit": "1000", "x-ratelimit-reset": str(time.time() + 900)}
    pause.spare({**hour, "x-ratelimit-remaining": "101"})
    pause.check()
    pause.spare({**hour, "x-ratelimit-remaining": "100"})
    with pytest.raises(RateLimited) as limit:
        pause.check()
    assert 600 < limit.value.seconds <= 900


def test_only_the_cloud_has_an_hourly_cap_on_writes():
    assert GitHubSettings().hourly_pace < 500
    assert GitHubSettings(api_url="https://git.example/api/v3").hourly_pace is None
